"""SPSS, Stata and SAS files, with their value labels, declared missing values and questions."""

import codecs
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from mai_core.base.errors import InputError, quote
from mai_core.reading import limits
from mai_core.reading.formats.statistics_times import time_conversion
from mai_core.reading.table import ColumnFormat, Declared
from mai_core.reading.values.columns import as_text
from mai_core.reading.values.missing import ALWAYS, spelling_key, tidy
from mai_core.reading.values.numbers import parse_number

SAS = bytes(12) + b"\xc2\xea\x81\x60"  # the first bytes of a .sas7bdat
OLD_STATA_VERSIONS = range(104, 116)  # their files start with the version, the byte order and a file type, not a tag
PORTABLE_MARK_AT = 456  # in a .por, not counting line ends: after five banners and a table of characters
PORTABLE_HEAD_BYTES = 600
# ReadStat decodes with iconv, which knows these encodings by other names than Python's own.
ICONV_NAMES = {
    "mac-roman": "MACINTOSH",
    "mac-cyrillic": "MACCYRILLIC",
    "mac-latin2": "MAC-CENTRALEUROPE",
    "utf-8-sig": "UTF-8",
    "euc_jp": "EUC-JP",
    "euc_kr": "EUC-KR",
}


def statistics_reader(data: bytes) -> str | None:
    """Return the name of the pyreadstat function that reads this file, if it is one of theirs."""
    if data.startswith((b"$FL2", b"$FL3")):
        return "read_sav"
    if data[:PORTABLE_HEAD_BYTES].translate(None, b"\r\n").startswith(b"SPSSPORT", PORTABLE_MARK_AT):
        return "read_por"
    is_old_stata = len(data) > 4 and data[0] in OLD_STATA_VERSIONS and data[1] in (1, 2) and data[2:4] == b"\x01\x00"
    if data.startswith(b"<stata_dta>") or is_old_stata:
        return "read_dta"
    if data.startswith(b"HEADER RECORD*******LIB"):
        return "read_xport"
    return "read_sas7bdat" if data.startswith(SAS) else None


def read_statistics(
    reader: str, data: bytes, catalog: bytes | None, encoding: str | None, like: Mapping[str, ColumnFormat]
) -> tuple[pd.DataFrame, dict[str, Declared]]:
    """Read a file with the named pyreadstat function; return its table and what it declares about each column.

    `like` holds an earlier table's formats. A column that was read there as plain numbers stays so.
    """
    frame, labels, metadata = _read(reader, data, catalog, encoding)
    known_by_spelling = {spelling_key(name): known for name, known in like.items()}
    declared = {}
    for name in frame:
        known = known_by_spelling.get(spelling_key(name))
        column, declared[name] = _labelled(frame[name], labels.get(name, {}), metadata, known)
        convert = time_conversion(reader, metadata.original_variable_types[name])
        was_plain = known is not None and known.kind == "number"
        if convert and column.dtype != "category" and not was_plain and _holds_numbers(name, metadata):
            column = convert(column.astype(float))
            if column.dtype.kind == "M":  # a duration's missing-value codes stay seconds, as its values will be
                missing_dates = convert(pd.Series(declared[name].gap_codes, dtype=float)).dropna()
                declared[name] = replace(declared[name], gap_codes=as_text(missing_dates).tolist())
        elif metadata.readstat_variable_types[name] == "float" and column.dtype.kind == "f":
            column = column.astype("float32")  # as it was stored, so that 999.9 is not read as 999.900024
        frame[name] = column
    return frame, declared


def _holds_numbers(name: str, metadata: Any) -> bool:
    """Say whether the file stores this column as numbers."""
    return bool(metadata.readstat_variable_types[name] != "string")


def _read(
    reader: str, data: bytes, catalog: bytes | None, encoding: str | None
) -> tuple[pd.DataFrame, dict[str, dict[Any, str]], Any]:
    """Return the file's stored values, each column's value labels, and pyreadstat's metadata."""
    import pyreadstat

    read = getattr(pyreadstat, reader)
    # pyreadstat would wrap a duration at 24 hours, and knows only some formats of dates.
    options: dict[str, Any] = {"disable_datetime_conversion": True}
    if encoding and reader != "read_por":  # which carries its own table of characters
        options["encoding"] = _iconv_name(encoding)
    if reader == "read_sav":
        # SPSS's missing-value codes are numbers, and stay in the cells. Stata's and SAS's are missing values already.
        options["user_missing"] = True
    try:
        _, metadata = read(io.BytesIO(data), metadataonly=True, **options)
        limits.check_shape(metadata.number_rows or 0, metadata.number_columns)
        frame, metadata = read(io.BytesIO(data), **options)
        labels = metadata.variable_value_labels
        if catalog:
            formats = pyreadstat.read_sas7bcat(io.BytesIO(catalog), encoding=options.get("encoding"))[1].value_labels
            labels = {name: formats[used] for name, used in metadata.variable_to_label.items() if used in formats}
    except InputError:
        raise
    except Exception as error:  # ReadStat's own errors, and those of decoding
        raise InputError(_fault(error, encoding)) from error
    return frame, labels, metadata


def _iconv_name(encoding: str) -> str:
    """Return iconv's name for an encoding. A name that Python does not know may be iconv's already."""
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        return encoding
    return ICONV_NAMES.get(name, name)


def _fault(error: Exception, encoding: str | None) -> str:
    """Say why a file could not be read, and what to do about it."""
    is_of_encoding = isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error)
    if not is_of_encoding:
        return "The SPSS, Stata or SAS file is damaged. Export it again."
    tried = f"as {quote(encoding)}" if encoding else "without its encoding"
    return (
        f"The text in the SPSS, Stata or SAS file cannot be read {tried}. "
        "Choose the encoding that it was saved in, such as cp1252 or mac_roman."
    )


def _labelled(
    column: pd.Series, labels: dict[Any, str], metadata: Any, known: ColumnFormat | None
) -> tuple[pd.Series, Declared]:
    """Return a column with its value labels, and its question and missing-value codes."""
    values = column.dropna().unique().tolist()
    missing_ranges = metadata.missing_ranges.get(column.name, [])
    missing = [value for value in values if any(span["lo"] <= value <= span["hi"] for span in missing_ranges)]
    answers = sorted(value for value in values if value not in missing and value != "")
    description = metadata.column_names_to_labels.get(column.name) or ""
    codes = dict(zip(missing, as_text(pd.Series(missing, dtype=object)), strict=True))
    if not _labels_replace(answers, labels, known):
        return column, Declared(description, list(codes.values()))
    titles = {value: labels[value] for value in answers} | {value: labels.get(value, codes[value]) for value in missing}
    is_ordinal = metadata.variable_measure.get(column.name) == "ordinal"
    levels = pd.CategoricalDtype(list(dict.fromkeys(titles.values())), ordered=is_ordinal)
    value_labels = dict(zip(as_text(pd.Series(list(titles), dtype=object)), map(str, titles.values()), strict=True))
    declared = Declared(description, [str(titles[value]) for value in missing], value_labels)
    return column.map(titles).astype(levels), declared


def _labels_replace(answers: list[Any], labels: dict[Any, str], known: ColumnFormat | None) -> bool:
    """Say whether labels take the codes' place. Every answer needs one, and a scale often labels just its ends."""
    if not answers or not all(value in labels for value in answers):
        return False
    titles = [tidy(str(labels[value])) for value in answers]
    # New rows may hold only the ends of a scale, so they follow the earlier table.
    if known and known.kind == "text":
        return True
    if known and known.kind == "number" and not known.value_labels and not any(map(parse_number, titles)):
        return False
    return not any(_is_placeholder(title, uses) for title, uses in Counter(titles).items())


def _is_placeholder(label: str, uses: int) -> bool:
    """Say whether a label only fills a place, as a blank does, or a dash that several answers share."""
    return not any(map(str.isalnum, label)) and (uses > 1 or label in ALWAYS)
