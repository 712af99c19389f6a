"""Which text encoding a file is in."""

import codecs
import re

import charset_normalizer

from mai_core.base.errors import InputError, quote

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
NON_WESTERN = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "gb18030", "big5", "cp949", "koi8_r"]
BLOCK = 2**22


def decodes(data: bytes, encoding: str) -> bool:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for start in range(0, len(data), BLOCK):
            decoder.decode(data[start : start + BLOCK])
        decoder.decode(b"", final=True)
    except UnicodeError:
        return False
    return True


def check_encoding(data: bytes, encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"{quote(encoding)} is not a text encoding. Try utf-8 or cp1252.") from None
    if not decodes(data, encoding):
        raise InputError(
            f"The file is not valid {quote(encoding)} text. Choose another encoding, or save it again as UTF-8."
        )


def detect_encoding(data: bytes, notes: list[str]) -> str:
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            check_encoding(data, encoding)
            return encoding
    head = data[:4000]
    for encoding, zeros in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if zeros.count(0) > len(head) / 8 and decodes(data, encoding):
            return encoding
    if decodes(data, "utf-8"):
        return "utf-8"
    encoding = _legacy_encoding(data)
    notes.append(
        f"The file is not UTF-8 and does not name its encoding, so it was read as {encoding}. "
        "If letters look wrong, choose another encoding."
    )
    return encoding


def _legacy_encoding(data: bytes) -> str:
    first = re.search(rb"[\x80-\xff]", data)
    start = data.rfind(b"\n", 0, first.start()) + 1 if first else 0
    sample = data[start : start + 200_000].rsplit(b"\n", 1)[0]
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    # Western text has lone accents among ASCII letters, which statistical detectors often misjudge.
    if runs and sum(runs) / len(runs) >= 1.8:
        words = b" ".join(re.findall(rb"[\x80-\xff][\x40-\xff]*", sample))
        best = charset_normalizer.from_bytes(words, cp_isolation=NON_WESTERN).best()
        if best is not None and decodes(data, best.encoding):
            return best.encoding
    # Inside words, these bytes are accents on a Mac but stray symbols on Windows.
    if len(re.findall(rb"[A-Za-z][\x80-\x89\x8d-\x90\x98\x9d\x9f][a-z]", sample)) > len(runs) / 4:
        return "mac_roman"
    return "cp1252" if decodes(data, "cp1252") else "latin-1"
