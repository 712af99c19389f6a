"""What a person calls the report and its rows. Neither changes any result."""

from dataclasses import dataclass

from mai_core.base.errors import InputError, quote
from mai_core.reading.values.missing import tidy

MAX_TITLE_CHARACTERS = 200
MAX_NOUN_CHARACTERS = 40


@dataclass(frozen=True)
class ReportWords:
    """None leaves the choice to the report."""

    report_title: str | None = None
    rows_are: str | None = None  # in the plural, as "customers"

    @classmethod
    def typed(cls, report_title: object = None, rows_are: object = None) -> "ReportWords":
        """Return the words as a person gave them, tidied. A blank counts as none."""
        return cls(
            _checked(report_title, "The report's title", MAX_TITLE_CHARACTERS),
            _checked(rows_are, "The word for the rows", MAX_NOUN_CHARACTERS),
        )


NO_WORDS = ReportWords()


def _checked(text: object, what: str, max_characters: int) -> str | None:
    if text is None:
        return None
    if not isinstance(text, str) or len(tidy(text)) > max_characters:
        raise InputError(f"{what} must be a text of at most {max_characters} characters, not {quote(text)}.")
    return tidy(text) or None
