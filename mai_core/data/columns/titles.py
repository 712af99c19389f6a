"""The rule that a column's title points to that column alone."""

from collections.abc import Iterable, Mapping

from mai_core.base.errors import InputError, quote


def check_titles(titles: Mapping[str, str], retitled: Iterable[str]) -> None:
    """Refuse a new title that is another column's name or title. Case is ignored, since cards capitalise titles.

    `titles` has every column, as it would be called after the change.
    """
    for column in retitled:
        title = titles[column]
        if title == column:
            continue
        for other, other_title in titles.items():
            if other != column and title.casefold() in (other.casefold(), other_title.casefold()):
                raise InputError(
                    f"{quote(column)} cannot be called {quote(title)}, since the column {quote(other)} has that name "
                    "or title. Choose another title."
                )
