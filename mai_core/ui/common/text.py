"""Users' text in Markdown. Only a code span keeps it from being read as markup."""

import re
from collections.abc import Iterable

from mai_core.base.errors import quote


def safe(message: str) -> str:
    """One of our messages, with each part that `quote` marked turned into a code span.

    >>> safe("No column “![x](y)” or “a`b”.")
    'No column ` ![x](y) ` or `` a`b ``.'
    """

    def span(match: re.Match[str]) -> str:
        fence = "`" * (1 + max(map(len, re.findall("`+", match[1])), default=0))
        return f"{fence} {match[1]} {fence}"

    # Outside a span, two dollar signs would open a formula.
    return re.sub(r"“([^”]*)”|\$", lambda match: r"\$" if match[1] is None else span(match), message)


def bullets(messages: Iterable[str]) -> str:
    """Our messages as a list."""
    return "\n".join(f"- {safe(message)}" for message in messages)


def code(value: object) -> str:
    return safe(quote(value))
