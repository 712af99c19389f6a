"""Bytes to lines of text."""

import io
import re
from collections.abc import Iterator

import chardet

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress
from mai_core.reading import limits

IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC  # with DOS and mainframes it guesses worse
HEAD_CHARACTERS = 300_000  # enough to judge the format and the separator by
LINES_PER_REPORT = 20_000  # of progress
NOT_A_TABLE = re.compile(
    r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*<(\?xml|!doctype|!--|html|table|svg)'
    r"|%!PS|\{\\rtf|/\* XPM|P[123]\s+(#.*\s+)?\d+ \d+\s",
    re.IGNORECASE,
)
JSON_VALUE = r'\s*+(?:"(?:[^"\\]|\\.)*+"|-?\d[-+.\deE]*+|null|true|false|NaN)\s*+'
# A list of lists, or a list that has its line to itself. Names such as [Age] and bands such as [20,30) are neither.
JSON_LIST = re.compile(
    rf"\s*\[(?:\s*\[)+{JSON_VALUE}[,\]]|\s*\[(?:{JSON_VALUE},)++(?:{JSON_VALUE}\] *(?:[\r\n]|$)|\s*$)"
)


class TextFile:
    """A text file with its `encoding` and its first lines, the `head`. JSON, markup and pictures are refused."""

    def __init__(self, data: bytes, asked: str | None, notes: list[str]) -> None:
        encoding = asked or chardet.detect(data, encoding_era=IN_USE, max_bytes=max(len(data), 1))["encoding"]
        if encoding is None:
            raise InputError("The file is damaged, or is not a table. Save the table as CSV, .xlsx or Parquet.")
        if not asked and not encoding.lower().startswith(("utf", "ascii")):
            notes.append(
                f"The file does not name its encoding, and was read as {encoding}. If letters look wrong, choose "
                "another encoding."
            )
        self.encoding = encoding
        self._data = data
        self.head = "".join(self.lines(most=HEAD_CHARACTERS))
        tag = re.match(r"\s*<([a-zA-Z][\w:-]*)[\s>]", self.head)
        is_one_element = tag and data.rstrip().endswith(f"</{tag[1]}>".encode())
        if NOT_A_TABLE.match(self.head) or JSON_LIST.match(self.head) or is_one_element:
            raise InputError(
                "The file is not a table but JSON, markup or a picture. Save the table as CSV, .xlsx or Parquet."
            )

    def most_lines(self) -> int:
        """Return a number that the lines cannot exceed, without decoding them."""
        return self._data.count(b"\n") + self._data.count(b"\r") - self._data.count(b"\r\n") + 1

    def unchecked_lines(self) -> Iterator[str]:
        """Return the lines at the library's own speed, with no cleaning, limit or progress."""
        return io.TextIOWrapper(io.BytesIO(self._data), encoding=self.encoding, errors="replace", newline="")

    def lines(self, progress: Progress | None = None, most: int | None = None) -> Iterator[str]:
        """Yield the lines with their endings. With `most`, stop after the line that passes that many characters."""
        buffer = io.BytesIO(self._data)
        number = 0
        characters = 0
        try:
            stream = io.TextIOWrapper(buffer, encoding=self.encoding, newline="")
            while (most is None or characters < most) and (line := stream.readline(limits.MAX_LINE + 1)):
                if progress and number % LINES_PER_REPORT == 0:
                    progress(buffer.tell() / len(self._data), "Reading the file")
                number += 1
                characters += len(line)
                limits.check_line(number, len(line))
                if number == 1:
                    line = line.lstrip("\ufeff")  # a byte order mark
                yield line.replace("\x00", "").rstrip("\x1a")  # padding, and the mark with which DOS ends a file
        except LookupError:
            raise InputError(f"{quote(self.encoding)} is not a text encoding. Try utf-8 or cp1252.") from None
        except UnicodeError:
            raise InputError(
                f"The file is not valid {quote(self.encoding)} text. Choose another encoding, or save it as UTF-8."
            ) from None
