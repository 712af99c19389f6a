"""What calamine does not tell of an .xlsx sheet: percent and zero-padded formats, and formulas with no saved value."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, coordinate_to_tuple

from mai_core.reading import limits

PERCENT = -1  # in place of a number of digits to pad to
TAG = rb"<(?:\w+:)?"
UNSAVED_FORMULA = re.compile(rb"(?:f>|f [^>]*/>)\s*(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</(?:\w+:)?c>")


class SheetXml:
    def __init__(self, archive: zipfile.ZipFile, sheet: str) -> None:
        book = next(path for kind, path in _relations(archive, "").values() if kind == "officeDocument")
        parts = _relations(archive, book)
        entry = next(tag for tag in _parsed(archive, book).iterfind(".//{*}sheet") if tag.get("name") == sheet)
        self._xml = archive.read(parts[next(value for key, value in entry.items() if key.endswith("}id"))][1])
        styles = next((path for kind, path in parts.values() if kind == "styles"), None)
        self._styles = _special_styles(_parsed(archive, styles)) if styles else {}

    def check_size(self) -> None:
        """calamine makes room for the whole rectangle, so one far cell could take all memory."""
        letters = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', self._xml))
        last = re.match(rb' r="[A-Z]*(\d+)"', self._xml[self._xml.rfind(b' r="', 0, self._xml.rfind(b"v>")) :][:30])
        columns = max((column_index_from_string(name.decode()) for name in letters), default=1)
        limits.check_shape(int(last[1]) if last else 0, columns)

    def unsaved_formulas(self) -> int:
        if not re.search(rb"[<:]f[ >]", self._xml):
            return 0
        starts = (self._xml.rfind(b"c ", 0, match.start()) for match in UNSAVED_FORMULA.finditer(self._xml))
        return sum(b't="str"' not in self._xml[start : self._xml.find(b">", start)] for start in starts)

    def special_cells(self) -> Iterator[tuple[int, int, int]]:
        """Row and column, from 0, and `PERCENT` or the digits to pad to."""
        if not self._styles:
            return
        if not re.search(TAG + rb"c [^>]*\br=", self._xml[:100_000]):
            yield from self._counted_cells()
            return
        for match in re.finditer(rb' s="(%s)"' % b"|".join(self._styles), self._xml):
            tag = self._xml[self._xml.rfind(b"<", 0, match.start()) : self._xml.find(b">", match.end())]
            if place := re.search(rb' r="([A-Z]+\d+)"', tag):
                row, column = coordinate_to_tuple(place[1].decode())
                yield row - 1, column - 1, self._styles[match[1]]

    def _counted_cells(self) -> Iterator[tuple[int, int, int]]:
        """Cells need not say where they are, and then each follows the last."""
        row = column = -1
        for match in re.finditer(TAG + rb"(row|c)\b([^>]*)>", self._xml):
            attributes = dict(re.findall(rb'(\w+)="([^"]*)"', match[2]))
            if match[1] == b"row":
                row, column = int(attributes.get(b"r", row + 2)) - 1, -1
                continue
            column += 1
            if (style := attributes.get(b"s", b"0")) in self._styles:
                yield row, column, self._styles[style]


def _parsed(archive: zipfile.ZipFile, path: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(path))


def _relations(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """By id, the kind and the path of each part that this one points to."""
    folder, name = posixpath.split(part)
    found = {}
    for tag in _parsed(archive, posixpath.join(folder, "_rels", f"{name}.rels")):
        path = posixpath.normpath(posixpath.join(folder, tag.attrib["Target"])).lstrip("/")
        found[tag.attrib["Id"]] = tag.attrib["Type"].rpartition("/")[2], path
    return found


def _special_styles(styles: ElementTree.Element) -> dict[bytes, int]:
    own = {int(tag.attrib["numFmtId"]): tag.get("formatCode", "") for tag in styles.iterfind("{*}numFmts/{*}numFmt")}
    found = {}
    for number, tag in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = (BUILTIN_FORMATS | own).get(int(tag.get("numFmtId", 0)), "")
        # Quoted text, bracketed conditions and the character after \, _ or * are shown as they are.
        for_positives = re.sub(r'"[^"]*"|\[[^]]*\]|[\\_*].', "", code).split(";")[0]
        if "%" in for_positives:
            found[str(number).encode()] = PERCENT
        elif re.fullmatch("00+", code.split(";")[0]):
            found[str(number).encode()] = len(for_positives)
    return found
