"""Find the sentences that many texts carry whatever they are about, such as "Sent from my phone".

A sentence that is merely common may be the topic. A footer also never stands alone, comes last, and tells nothing of
the words before it.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from mai_core.data.text.prose import LETTERS_IN_AN_UNSPACED_WORD, UNSPACED

MIN_TEXTS = 5  # different ones that have the sentence
MIN_SHARE = 0.02  # of the different texts
MIN_WORDS = 3  # of a footer that is not worded like one
MAX_ALONE_SHARE = 0.1  # of the rows with a footer say nothing else
MAX_WORDS_AFTER = 4  # such as a name under a greeting
MIN_BARE_SHARE = 0.1  # of the texts must lack a repeated ending, to show what a text is like without one
MAX_AUC = 0.75  # with which the rest of a text tells whether it has the footer; chance is 0.5
MAX_TELLING_SHARE = 0.7  # of the texts; beside a commoner footer, any sentence seems to go with it
MAX_TAIL_LENGTH = 100  # characters
NEARLY_ALL = 0.9

SENTENCE_BREAK = re.compile(
    r"(?<=[.!?…|؟।])\s|(?<=[。！？])|[\r\n]|\s[-–—_]{2,}\s"
    r"|\s(?=[A-Z][a-z]+,? [a-z])"  # a short message often lacks its full stop
)
BEFORE_A_CAPITAL = re.compile(r"\s(?=[A-Z])")
WORD = re.compile(r"[^\W\d_]+")  # without digits, which differ from one ticket's footer to the next
MAIL_WORDING = re.compile(
    r"^sent (?:from|with|via) |outlook for |(?:message|mail)\b.* (?:is|are) confidential|intended recipient"
    r"|(?:kind|best|warm) regards|to unsubscribe (?:click|from these)|originated from outside|before printing this"
    r"|do not reply to this|von meinem \w+ gesendet|^envoyé de mon|^enviado desde mi"
    r"|^dear(?: \w+){1,3}$|hope (?:you are|this (?:\w+ )?finds you) well$"
)


def footer_hashes(texts: Sequence[str], rows: np.ndarray) -> tuple[int, ...]:
    """Return the hashes of the footers' sentences, given distinct texts and how many rows have each."""
    sentences = [[key for key in map(_key, SENTENCE_BREAK.split(text)) if key] for text in texts]
    counts = Counter(key for own in sentences for key in set(own))
    repeated = {key for key, count in counts.items() if count >= max(MIN_TEXTS, MIN_SHARE * len(texts))}
    if not repeated:
        return ()
    has = {key: np.array([key in own for own in sentences]) for key in repeated}
    bodies = pd.Series([" ".join(key for key in own if key not in repeated) for own in sentences])
    is_alone = (bodies == "").to_numpy()
    attached = {key for key in repeated if rows[has[key] & is_alone].sum() <= MAX_ALONE_SHARE * rows[has[key]].sum()}

    # For each likely footer, the texts that its own are compared with.
    endings = {key for key in attached if _word_count(key) >= MIN_WORDS and _comes_last(key, sentences, repeated)}
    worded = {key for key in attached if MAIL_WORDING.search(key)}
    is_bare = np.ones(len(texts), dtype=bool)
    for key in endings - worded:
        if has[key].mean() < NEARLY_ALL:
            is_bare &= ~has[key]
    compared = {key: is_bare & ~has[key] for key in endings} if is_bare.mean() >= MIN_BARE_SHARE else {}
    compared |= {key: ~has[key] for key in worded}
    if not compared:
        return ()
    footers = _unrelated_to(bodies, has, compared)

    footers |= {key for key in attached for footer in footers if _goes_with(has[key], has[footer])}
    return tuple(sorted(map(_hash, footers)))


def without_footers(text: str, hashes: Collection[int]) -> str:
    """Return the text without these sentences. One that has no others stays as it is."""
    sentences = SENTENCE_BREAK.split(text)
    kept = [_without_tail(sentence, hashes) for sentence in sentences if _hash(_key(sentence)) not in hashes]
    rest = " ".join(kept).strip()
    return rest if rest and kept != sentences else text


def _without_tail(sentence: str, hashes: Collection[int]) -> str:
    """Cut off the start of a footer that follows a message with no mark between them."""
    for space in BEFORE_A_CAPITAL.finditer(sentence, max(len(sentence) - MAX_TAIL_LENGTH, 0)):
        if _hash(_key(sentence[space.end() :])) in hashes:
            return sentence[: space.start()]
    return sentence


def _key(sentence: str) -> str:
    return " ".join(WORD.findall(sentence.lower()))


def _word_count(key: str) -> int:
    return max(len(key.split()), len(re.findall(UNSPACED, key)) // LETTERS_IN_AN_UNSPACED_WORD)


def _hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=6).digest())


def _goes_with(has_sentence: np.ndarray, has_footer: np.ndarray) -> bool:
    """Tell whether a sentence is part of a footer, as a sender's name is: it stands in that footer's texts alone."""
    if has_footer.mean() > MAX_TELLING_SHARE and has_sentence[has_footer].mean() < MAX_TELLING_SHARE:
        return False
    return bool(has_footer[has_sentence].mean() >= NEARLY_ALL)


def _comes_last(key: str, sentences: list[list[str]], repeated: set[str]) -> bool:
    """Tell whether a sentence nearly always follows another, with only repeated ones or a name after it."""
    are_last = []
    for own in sentences:
        if key in own:
            place = own.index(key)
            words_after = sum(_word_count(later) for later in own[place:] if later not in repeated)
            are_last.append(place > 0 and words_after <= MAX_WORDS_AFTER)
    return bool(np.mean(are_last) >= NEARLY_ALL)


def _unrelated_to(bodies: pd.Series, has: dict[str, np.ndarray], compared: dict[str, np.ndarray]) -> set[str]:
    """Return the sentences whose texts cannot be told from the compared ones by their other words."""
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(bodies)
    similarity = (vectors @ vectors.T).toarray()
    np.fill_diagonal(similarity, 0)
    unrelated = set()
    for key, others in compared.items():
        own = has[key]
        if others.sum() < MIN_TEXTS:
            unrelated.add(key)
            continue
        # A nearest-centroid classifier, in which each text is left out of its own centroid.
        scores = similarity @ own / (own.sum() - own) - similarity @ others / (others.sum() - others)
        if roc_auc_score(own[own | others], scores[own | others]) <= MAX_AUC:
            unrelated.add(key)
    return unrelated
