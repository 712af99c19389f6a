import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mai_core import InputError, read_table
from mai_core.data.columns.roles import guess_roles

WORDS = ["Zürich", "a, b", 'say "hi"', "x;y", "two words", "<b>", "=1+1", "None"]
ROWS = st.lists(
    st.tuples(st.integers(-(10**8), 10**8), st.sampled_from(WORDS), st.integers(11, 999)), min_size=4, max_size=25
)


@pytest.mark.slow
@given(
    rows=ROWS,
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")]),
    currency=st.sampled_from(["{}", "${}", "{} €"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.booleans(),
)
@settings(max_examples=150)
def test_any_dialect_reads_back_the_same(rows, separator, encoding, line_end, marks, currency, quoting, title):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([["Customer export"], []] * title + [["spend", "city", "visits"]])
    spelled = dict(zip(map(ord, ",."), marks, strict=True))
    writer.writerows(
        (currency.format(f"{cents / 100:,.2f}".translate(spelled)), word, visits) for cents, word, visits in rows
    )
    data = text.getvalue().encode(encoding)
    table = read_table(data)
    if encoding == "cp1252" and "Zürich" in text.getvalue() and "Zürich" not in set(table.frame["city"]):
        # One accented word can fit several encodings. The guess must be owned up to, and open to correction.
        assert any("choose another encoding" in note for note in table.notes)
        table = read_table(data, encoding=encoding)
    frame = table.frame
    assert list(frame) == ["spend", "city", "visits"]
    np.testing.assert_allclose(frame["spend"], [row[0] / 100 for row in rows])
    assert list(zip(frame["city"], frame["visits"], strict=True)) == [row[1:] for row in rows]


PIECES = [*',;\t"\n\n\r 1.-$%/é\x00', "NA", "Total", "2024-13-01", "1/2/03", "1e999", "٣", "²", "sep=", "a", "07"]


@pytest.mark.slow
@given(
    st.binary(max_size=200)
    | st.lists(st.sampled_from(PIECES), max_size=60).map(lambda pieces: "".join(pieces).encode())
    | st.builds(bytes.__add__, st.sampled_from([b"PK\x03\x04", b"PAR1\x00", b"\xff\xfe", b"\xef\xbb\xbf"]), st.binary())
)
@settings(max_examples=500)
def test_arbitrary_bytes_give_a_table_or_our_error(data):
    try:
        table = read_table(data)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(table.frame) == len(table.cells) and set(table.cells) <= set(table.frame)
        assert list(guess_roles(table)) == list(table.frame)
