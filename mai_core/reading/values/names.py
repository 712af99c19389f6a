"""What a column's name says about its cells."""

import re

# Things that are numbered. A database may run their names together with what follows, as in STOCKCODE.
_NUMBERED = (
    "patient|subject|customer|cust|client|participant|household|account|order|record|invoice|receipt|transaction"
    "|payment|product|item|article|stock|store|shop|branch|user|member|staff|employee|supplier|vendor|ticket|booking"
)
ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|key|index|idx|no|nr|number|phone|unnamed: 0)\.?$|^id[\W_]|^#$"
    rf"|(?:{_NUMBERED})(?:id|key|no|nr|num|number)$)|[a-z]I[dD]$"
)
# Unlike a "number" or an "index", these are never amounts, however often their values recur.
CODE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|mrn|zip|zipcode|postcode|postal|plz|fips|code)(?:[\W_]?\d*|[\W_]code)$|^id[\W_]"
    rf"|(?:{_NUMBERED})[\W_]?(?:no|nr|number|id|code)\.?$|(?:^|[\W_])(?:sku|ean|upc|isbn|barcode)$)"
    r"|[a-z](?:I[dD]|Zip|Code)$"
)
KIND_NAME = re.compile(
    r"(?:^|[\W_])(?:region|type|code|id|site|country|state|race|category|origin|group)(?:$|[\W_])", re.IGNORECASE
)


def name_words(name: str) -> str:
    """Return a name as lower-case words with spaces between them.

    >>> name_words("startTime_2 (UTC)"), name_words("DOB")
    ('start time 2 utc', 'dob')
    """
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced)).lower()
