import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mai_core import InputError, read_table
from mai_core.export.rows import rows_as_bytes


def workbook(values, number_format="General", change=lambda name, xml: xml):
    book = openpyxl.Workbook()
    book.active.append(["x", "other"])
    for row, value in enumerate(values):
        book.active.append([value, row + 0.5])
        book.active.cell(row + 2, 1).number_format = number_format
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(changed := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, change(name, source.read(name)))
    return changed.getvalue()


def strict(name, xml):
    xml = xml.replace(b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main")
    return xml.replace(b"schemas.openxmlformats.org/officeDocument/2006/", b"purl.oclc.org/ooxml/officeDocument/")


def without_places(name, xml):
    return re.sub(rb' r="\w+"', b"", xml) if "sheet1" in name else xml


@pytest.mark.parametrize("change", [lambda name, xml: xml, strict, without_places])
@pytest.mark.parametrize(
    ("number_format", "value", "read"),
    [("0\\%", 5, 5), ('0"%"', 5, 5), ("0.0%_);(0.0%)", 0.05, 5), ("0%", 0.05, 5), ("00000", 501, "00501")],
)
def test_number_formats(number_format, value, read, change):
    assert read_table(workbook([value, 2 * value] * 2, number_format, change)).frame["x"][0] == read


def test_a_number_cell_is_not_parsed_again_beside_text_in_its_own_column():
    assert read_table(workbook([1.701, "2,5", "1.701", 3])).frame["x"].tolist() == [1.701, 2.5, 1701, 3]


def test_one_long_number_leaves_its_column_numbers():
    assert read_table(workbook([1234567890123456, 2, 3, 4])).frame["x"].tolist() == [1234567890123456, 2, 3, 4]


def test_an_escaped_carriage_return_makes_no_second_category():
    assert read_table(workbook(["plus", "plus_x000D_", "basic", "basic"])).frame["x"].nunique() == 2


def test_formulas_with_no_saved_value_get_a_note():
    assert "2 formulas had no saved value" in read_table(workbook([1.5, "=1+1", "=2+2", 4])).notes[0]


def test_one_far_cell_is_refused_before_room_is_made_for_it():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(saved := io.BytesIO())
    with pytest.raises(InputError, match="columns; the limit"):
        read_table(saved.getvalue())


def test_the_excel_export_keeps_awkward_values():
    frame = pd.DataFrame(
        {
            "text": ["a\uffffb", "_x0041_"],
            "day": pd.to_datetime(["1850-01-02", "2020-01-02"]),
            "share": ["12.5%", "50%"],
            "single": np.float32([1.1, 2]),
        }
    )
    data = rows_as_bytes("xlsx", read_table(frame), {}, None)
    first = openpyxl.load_workbook(io.BytesIO(data)).active[2]
    assert [cell.value for cell in first[1:]] == ["1850-01-02", 0.125, 1.1]
    assert first[2].number_format == "0.00%"
    assert read_table(data).cells["text"][1] == "_x0041_"


def test_the_excel_export_refuses_a_cell_that_it_would_cut():
    with pytest.raises(InputError, match="row 2 of “x”"):
        rows_as_bytes("xlsx", read_table(pd.DataFrame({"x": ["a", "b" * 40_000]})), {}, None)
