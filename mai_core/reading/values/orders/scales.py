"""Worded scales and bands, and the order of their answers."""

import re
from collections.abc import Iterator, Sequence

from mai_core.reading.values.missing import spelling_key, unaccented
from mai_core.reading.values.orders.bands import band_places, interval_places
from mai_core.reading.values.orders.scale_words import LANGUAGES, Language

OFF_SCALE = re.compile("|".join(language.off_scale for language in LANGUAGES))
GENDER_ENDING = re.compile(r"(?<=\w)(?:\([ae]\)|/a\b|·e\b)")  # as in "satisfait(e)" and "satisfecho/a"
MIN_ANSWERS = 3  # two have no order worth keeping
MAX_ANSWERS = 30


def recognised_order(levels: Sequence[str]) -> list[str] | None:
    """Return the levels lowest first, without answers such as "Don't know"; None if they have no known order.

    >>> recognised_order(["Agree", "Don't know", "Strongly disagree", "Neutral"])
    ['Strongly disagree', 'Neutral', 'Agree']
    """
    answers = {level: _plain_words(level).replace("_", " ") for level in on_scale(levels)}
    if not MIN_ANSWERS <= len(answers) <= MAX_ANSWERS:
        return None
    words = list(answers.values())
    # The first reading that gives every answer a place of its own wins.
    for places in _readings(words):
        known = [place for place in places if place is not None]
        if len(set(known)) == len(words):
            return [level for _, level in sorted(zip(known, answers, strict=True))]
    return None


def on_scale(levels: Sequence[str]) -> list[str]:
    """Return the levels without answers such as "Don't know"."""
    return [level for level in levels if not OFF_SCALE.fullmatch(_plain_words(level))]


def _plain_words(level: str) -> str:
    """Spell an answer as the lists of words do."""
    return GENDER_ENDING.sub("", unaccented(spelling_key(level)).replace("’", "'"))


def _readings(words: list[str]) -> Iterator[list[float | None]]:
    """Yield the answers' places on each kind of scale in turn."""
    yield _numbered(words)
    yield band_places(words)
    yield interval_places(words)
    for language in LANGUAGES:
        bare_words = [" ".join(re.sub(rf"\b(?:{language.filler})\b", "", word).split()) for word in words]
        for poles in language.poles:
            yield [_on_poles(word, poles, language) for word in bare_words]
        for ladder in language.ladders:
            yield _on_ladder(words, ladder.split(", "))


def _on_ladder(words: list[str], rungs: list[str]) -> list[float | None]:
    """Return each answer's rung, or None for one that is not on this ladder."""
    return [rungs.index(word) if word in rungs else None for word in words]


def _on_poles(word: str, poles: str, language: Language) -> float | None:
    """Return an answer's signed distance from the middle, or None if it does not lie between these poles."""
    if re.fullmatch(language.middle, word):
        return 0
    high, low = poles.split("/")
    for pole, sign in ((high, 1), (low, -1)):
        match = pole in word and re.fullmatch(rf"(.*?) ?\b{pole}\b ?(.*)", word)
        if match and (strength := _strength(" ".join(filter(None, match.groups())), language)):
            return sign * strength
    return None


def _strength(qualifier: str, language: Language) -> float | None:
    """Return how far from the middle a qualifier puts its pole; None if the language has no such qualifier."""
    if not qualifier:
        return 1
    return next((strength for strength, words in language.qualifiers.items() if qualifier in words.split(", ")), None)


def _numbered(words: list[str]) -> list[float | None]:
    """Return the numbers of answers such as "1 - Not at all", "2", "3 - Very"; nothing for any others.

    Towns are numbered like that too, so some answer must be bare, or the words must be a scale themselves.
    """
    matches = [re.fullmatch(r"(\d{1,2})(?: ?[-=:.)] ?| \(?)?([a-z].*?)?\)?", word) for word in words]
    if not all(matches):
        return []
    texts = [match[2] for match in matches if match and match[2]]
    if len(texts) == len(words) and recognised_order(texts) is None:
        return []
    return [int(match[1]) for match in matches if match] if texts else []
