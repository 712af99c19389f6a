"""What the reader has to say about a file."""

from dataclasses import dataclass, field

MAX_EXAMPLES = 5  # quoted in one note about a column's cells


@dataclass
class Doubt:
    """A note about one column that needs the user's decision."""

    column: str
    text: str
    gap_codes: list[str] = field(default_factory=list)  # if the remedy is to accept these
    may_be_dates: bool = False  # if the question is whether its numbers are dates
    is_evident: bool = False  # its codes are beyond doubt, and are accepted unless the user says otherwise


class Notes(list[str]):
    """Every repair and doubt as a sentence, with the doubts also kept apart."""

    def __init__(self) -> None:
        super().__init__()
        self.doubts: list[Doubt] = []

    def doubt(
        self,
        column: str,
        text: str,
        gap_codes: list[str] | None = None,
        may_be_dates: bool = False,
        is_evident: bool = False,
    ) -> None:
        """Add a note that needs the user's decision about a column."""
        self.append(text)
        self.doubts.append(Doubt(column, text, gap_codes or [], may_be_dates, is_evident))
