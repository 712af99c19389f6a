"""The named blocks of Markdown that hold the measured figures."""

import re
from collections.abc import Sequence
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
DOCUMENTS = (FOLDER / "README.md", FOLDER / "paper.md", FOLDER.parent / "README.md")
OPENING = "<!-- figures: {} -->"
END = "<!-- end -->"
Cells = dict[str, dict[str, str]]  # by the titles of their line and their column


def _parts(name: str, documents: Sequence[Path]) -> tuple[Path, str, str, str]:
    """Return the document that holds the block, and its text before, inside and after the block."""
    opening = OPENING.format(name)
    texts = {path: path.read_text(encoding="utf-8") for path in documents}
    holders = [path for path, text in texts.items() for _ in range(text.count(opening))]
    if len(holders) != 1:
        raise LookupError(f"The documents must have one {opening}, and they have {len(holders)}.")
    path = holders[0]
    before, _, rest = texts[path].partition(opening)
    inside, end, after = rest.partition(END)
    if not end or re.search(OPENING.format(".*"), inside):
        raise LookupError(f"{opening} in {path.name} is not closed by {END}.")
    return path, before + opening, inside, end + after


def read(name: str, documents: Sequence[Path] = DOCUMENTS) -> str:
    return _parts(name, documents)[2].strip()


def write(name: str, text: str, documents: Sequence[Path] = DOCUMENTS) -> None:
    """Replace what the block holds, and leave the rest of its document as it is."""
    path, before, _, after = _parts(name, documents)
    path.write_text(f"{before}\n\n{text.strip()}\n\n{after}", encoding="utf-8", newline="\n")


def tables(text: str) -> list[Cells]:
    """Return the cells of each Markdown table in the text, without their emphasis."""
    found = []
    for table in re.findall(r"(?:^\|.*\n?)+", text, re.MULTILINE):
        header, _, *lines = ([cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.splitlines())
        found.append({title: dict(zip(header[1:], cells, strict=True)) for title, *cells in lines})
    return found
