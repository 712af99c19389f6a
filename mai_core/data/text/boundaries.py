"""Where words end: at Unicode's default word boundaries (UAX #29), as the `regex` package finds them.

The standard asks to be tailored, and is here in three ways. A point, a colon or a semicolon ends a word, unless it is
a decimal point. An invisible mark belongs to a word only inside it. A run of a script without spaces is left whole,
since only a dictionary could split it.
"""

from typing import NamedTuple

import regex

# Sets of characters, by their Unicode properties.
UNSPACED = r"[[\p{Ideographic}\p{Han}\p{Hiragana}\p{WB=Katakana}\p{Line_Break=SA}ﾞﾟ]&&[\p{L}\p{M}\p{Nl}]]"
INVISIBLE = r"[[\p{WB=Format}\p{WB=Extend}\p{WB=ZWJ}]&&\p{Cf}]"  # such as the Persian non-joiner
ACCENT = rf"[\p{{WB=Extend}}--{INVISIBLE}--{UNSPACED}--\p{{Variation_Selector}}--\p{{Emoji_Component}}]"
LETTER = rf"[[\p{{WB=ALetter}}\p{{WB=Hebrew_Letter}}{ACCENT}]--{UNSPACED}]"
HEBREW = r"\p{WB=Hebrew_Letter}"
DIGIT = r"\p{WB=Numeric}"
IN_A_WORD = rf"[{LETTER}{DIGIT}\p{{Pc}}]"
STOP = "[.:;．：；]"


class Joiner(NamedTuple):
    """Marks that are part of a word when they stand between certain characters."""

    before: str
    marks: str
    after: str


WORD_JOINS = (
    Joiner(LETTER, rf"[[\p{{WB=MidLetter}}\p{{WB=MidNumLet}}']--{STOP}]", LETTER),  # don't
    Joiner(DIGIT, rf"[[[\p{{WB=MidNum}}\p{{WB=MidNumLet}}']--{STOP}--[，،]].]", DIGIT),  # 3,000 and E11.2
    Joiner(HEBREW, '"', HEBREW),
    Joiner(IN_A_WORD, INVISIBLE, IN_A_WORD),
)
CODE_JOINS = (Joiner(IN_A_WORD, r"[.\-]", IN_A_WORD),)  # C50.x and AB-12, but 250.1,401.9 is two codes


def joins(are_codes: bool) -> tuple[Joiner, ...]:
    """Return the ways in which a mark can be part of a word, or of a code."""
    return CODE_JOINS if are_codes else WORD_JOINS


def _joined(are_codes: bool) -> str:
    return "|".join(f"(?<={before}){marks}(?={after})" for before, marks, after in joins(are_codes))


UNSPACED_RUN = regex.compile(f"({UNSPACED}+)", regex.V1)
CODE = regex.compile(f"(?:{IN_A_WORD}|{_joined(are_codes=True)})+", regex.V1)
LOOSE_MARK = regex.compile(f"(?!{IN_A_WORD}|{_joined(are_codes=False)}).", regex.V1 | regex.DOTALL)
BOUNDARY = regex.compile(r"\b", regex.V1 | regex.WORD)


def words_in(text: str, are_codes: bool = False) -> list[str]:
    """List a text's words in their order.

    >>> words_in("Firefighter/Rescuer isn't E11.2.Next 新しいiPhoneを")
    ['Firefighter', 'Rescuer', "isn't", 'E11.2', 'Next', '新しい', 'iPhone', 'を']
    """
    if text.isascii() and text.isalnum():  # most are, and this is many times as quick
        return [text]
    words = []
    for at, part in enumerate(UNSPACED_RUN.split(text)):
        if at % 2:
            words.append(part)
        elif are_codes:
            words += CODE.findall(part)
        elif part:
            words += filter(str.strip, BOUNDARY.split(LOOSE_MARK.sub(" ", part)))
    return words


def among(characters: str, wanted: str) -> str:
    """Return those of the characters that are in one of this module's sets."""
    return "".join(regex.findall(wanted, characters, regex.V1))
