"""What a column's name says about its cells."""

import re


def name_words(name: str) -> str:
    """Return a name as lower-case words with spaces between them.

    >>> name_words("startTime_2 (UTC)"), name_words("DOB")
    ('start time 2 utc', 'dob')
    """
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced)).lower()
