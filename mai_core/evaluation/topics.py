"""How far the clusters of a text stand apart as topics, in nats a row."""

import numpy as np
import pandas as pd

from mai_core.data.features import Features
from mai_core.data.kinds.text import Text
from mai_core.data.text.cleaning import answers
from mai_core.data.text.unspaced import with_spaces
from mai_core.data.text.words import Words, distinct_texts
from mai_core.evaluation.information import entropy, gaussian_gain

PRIOR_TEXTS = 4  # spread over the clusters and added to each word's own, so that a rare word tells little


def is_text_alone(features: Features) -> bool:
    return features.frame.shape[1] == 1 and bool(features.texts)


def topic_separation(features: Features, labels: np.ndarray) -> float:
    """Return the lesser of two gains, since topics have both a vocabulary of their own and a gap between them.

    The texts that share one common word have only the gap, and slices of a blend of two topics only the vocabulary.
    """
    cells = features.frame.iloc[:, 0]
    text = features.preparation.added[cells.name]
    assert isinstance(text, Text)
    codes, texts = distinct_texts(cells)
    read = pd.Series(answers(texts[codes[codes >= 0]], text.encoder.cleaner), np.flatnonzero(codes >= 0))
    # A repeated text is no evidence that its words belong together.
    read = read[read != ""].drop_duplicates()
    rows = read.index.to_numpy()
    if len(rows) < 2:
        return 0.0
    labels = np.unique(labels[rows], return_inverse=True)[1]

    # The axes keep their proportions. At equal variances, the many that hold only noise would hide the topics.
    points = text.numbers(cells)[rows]
    points = (points - points.mean(axis=0)) / (points.var(axis=0).mean() ** 0.5 or 1)
    gain = min(gaussian_gain(points, labels), _vocabulary_gain(Words.of(with_spaces(pd.Index(read))), labels))
    return gain - entropy(np.bincount(labels))


def _vocabulary_gain(words: Words, labels: np.ndarray) -> float:
    """Return how much better a text's words are predicted by the other texts of its cluster than by all the others."""
    texts = np.repeat(np.arange(len(labels)), np.diff(words.starts))
    uses = pd.DataFrame({"text": texts, "word": words.codes, "cluster": labels[texts]}).drop_duplicates()
    share = uses.groupby("cluster")["text"].transform("size") / len(uses)

    # Each use is left out of its own counts. By Bayes, P(word | cluster) / P(word) = P(cluster | word) / P(cluster).
    in_cluster = uses.groupby(["word", "cluster"])["text"].transform("size") - 1
    in_all = uses.groupby("word")["text"].transform("size") - 1
    given_word = (in_cluster + PRIOR_TEXTS * share) / (in_all + PRIOR_TEXTS)
    return float(np.log(given_word / share).sum()) / len(labels)
