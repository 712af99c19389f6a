"""Free text, and codes with families, each cell as a few dozen numbers that count as one column."""

import threading
from dataclasses import dataclass, field
from typing import ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mai_core.base.errors import InputError, quote
from mai_core.base.linear import principal_axes
from mai_core.base.records import ARRAY, FLAG, Field, Fields, OneOf
from mai_core.base.sampling import chunks, sample_rows
from mai_core.data.kinds.base import AddedEncoding, KindOptions, Offer, counts_in_bins
from mai_core.data.kinds.text_offers import text_offer
from mai_core.data.text.cleaning import Cleaner, answers
from mai_core.data.text.pieces import PIECES, Pieces
from mai_core.data.text.pretrained import PRETRAINED, Pretrained
from mai_core.data.text.unspaced import with_spaces, without_spaces
from mai_core.data.text.words import LONGEST_TEXT, Words, distinct_texts
from mai_core.reading.table import ColumnFormat

FIT_ROWS = 5_000
DIMENSIONS = 30
MIN_VARIANCE = 1e-6  # along an axis; less is rounding, which z-scores would blow up
REMEMBERED_COLUMNS = 3
MIN_NON_ANSWERS = 0.05  # of the filled rows, for them to be set apart


class Encoder(Protocol):
    """What turns texts into vectors: the built-in pieces, or a pretrained model."""

    @property
    def cleaner(self) -> Cleaner | None:
        """What texts go through before they are encoded."""

    def vectors(self, texts: pd.Index) -> np.ndarray:
        """Return a vector of length 1 for each text, or of zeros for one that says nothing to it."""


ENCODER = OneOf(lambda: {Pieces: PIECES, Pretrained: PRETRAINED})


class _EncodedTexts:
    """The numbers of texts that were encoded already. Each stage of a clustering asks for some rows of one column."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._columns: list[tuple[pd.Index, np.ndarray]] = []

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _EncodedTexts, ()

    def of(self, texts: pd.Index, width: int) -> np.ndarray:
        """Return the table to fill for these texts, which starts as NaN. It has a last row for missing values."""
        with self._lock:
            if not any(known is texts for known, _ in self._columns):
                self._columns.append((texts, np.full((len(texts) + 1, width), np.nan, dtype=np.float32)))
            self._columns.sort(key=lambda column: column[0] is texts)  # the latest goes last
            del self._columns[:-REMEMBERED_COLUMNS]
            return self._columns[-1][1]


@dataclass(eq=False)
class Text(AddedEncoding):
    """An encoder's vectors, on the principal axes of the column's own texts.

    A non-answer counts as a missing value, which leaves its row to the other columns. Where there are none, it would
    lie in the middle and gather the vaguest texts, so there a last axis can set both apart.
    """

    encoder: Encoder
    centre: np.ndarray
    axes: np.ndarray
    sets_blanks_apart: bool
    _remembered: _EncodedTexts = field(default_factory=_EncodedTexts, init=False, repr=False)

    role = "text"
    counts_as = 3
    is_scored_whole = True
    title = "Text"
    flag_help = "free text, or codes with families"
    offered_to = ("categorical", "ignore")
    saved_fields: ClassVar[Fields] = {
        "encoder": ENCODER,
        "centre": ARRAY,
        "axes": ARRAY,
        "sets_blanks_apart": Field(FLAG, default=False),
    }

    @classmethod
    def fit(cls, cells: pd.Series, options: KindOptions) -> Self:
        codes, texts = distinct_texts(cells)
        codes = codes[codes >= 0]
        used, place, rows = np.unique(codes[sample_rows(len(codes), FIT_ROWS)], return_inverse=True, return_counts=True)
        encoder: Encoder
        if options.text_model:
            encoder = options.text_model
            read = answers(texts[used], encoder.cleaner)
        else:
            cleaner = Cleaner.fit(cells)
            read = answers(texts[used], cleaner)
            encoder = Pieces.fit(read, rows, cleaner)
        is_blank = (read == "")[place]
        sets_blanks_apart = options.is_alone and bool(is_blank.sum() > MIN_NON_ANSWERS * len(place))
        place = place[~is_blank]
        vectors = encoder.vectors(read)[place] if len(place) else encoder.vectors(pd.Index([""]))
        centre = vectors.mean(axis=0)
        axes, variances = principal_axes(vectors - centre, DIMENSIONS)
        width = max(int((variances > MIN_VARIANCE).sum()), 1)
        return cls(encoder, centre, (axes * (variances > MIN_VARIANCE))[:, :width], sets_blanks_apart)

    @classmethod
    def offer(cls, cells: pd.Series, written: ColumnFormat) -> Offer | None:
        return text_offer(cells, written)

    @classmethod
    def checked_parameter(cls, cells: pd.Series, written: ColumnFormat, asked: float | None) -> None:
        """Refuse a column that has no words of its own. Text takes no parameter."""
        if written.kind == "tick":
            raise InputError(
                f"{quote(cells.name)} cannot be text: it is a box that is ticked or not. Leave it categorical."
            )
        if cells.isna().all():
            raise InputError(f"{quote(cells.name)} cannot be text: it is empty. Ignore it, or choose another column.")

    @property
    def width(self) -> int:
        return self.axes.shape[1] + self.sets_blanks_apart

    def numbers(self, cells: pd.Series) -> np.ndarray:
        numbers = self._on_axes(cells)
        if self.sets_blanks_apart:
            return np.column_stack([np.nan_to_num(numbers), np.isnan(numbers[:, 0])])
        return numbers

    def _on_axes(self, cells: pd.Series) -> np.ndarray:
        """Return each text's place on the principal axes, or NaN for a missing value or a non-answer."""
        codes, texts = distinct_texts(cells)
        known = self._remembered.of(texts, self.axes.shape[1])
        wanted = np.unique(codes[codes >= 0])
        wanted = wanted[np.isnan(known[wanted]).any(axis=1)]
        for part in chunks(len(wanted), len(self.centre) + LONGEST_TEXT // 10):
            read = answers(texts[wanted[part]], self.encoder.cleaner)
            numbers = (self.encoder.vectors(read) - self.centre) @ self.axes
            numbers[read == ""] = np.nan
            known[wanted[part]] = numbers
        return known[codes].astype(float)

    def drift_counts(self, cells: pd.Series, edges: np.ndarray | None) -> np.ndarray:
        assert edges is not None
        return counts_in_bins(self._on_axes(cells)[:, 0], edges)

    def reference_numbers(self, cells: pd.Series) -> np.ndarray:
        """Lay the texts out along their first axis, so that a null reference draws whole cells, like categories."""
        return rankdata(self._on_axes(cells)[:, :1], "ordinal", axis=0, nan_policy="omit")

    def cells_near(self, numbers: np.ndarray, cells: pd.Series) -> np.ndarray:
        along = self._on_axes(cells)[:, 0]
        in_order = np.argsort(along, kind="stable")  # missing values go last
        last = max(int(np.isfinite(along).sum()) - 1, 0)
        places = np.clip(np.rint(np.nan_to_num(numbers[:, 0])) - 1, 0, last).astype(int)
        return cells.array[in_order[places]]

    def scrambled(self, cells: pd.Series, rng: np.random.Generator) -> pd.Series:
        """Deal the words out again, so that each cell keeps its length and no two words belong together."""
        codes, texts = distinct_texts(cells)
        read = answers(texts[codes[codes >= 0]], self.encoder.cleaner)
        words = Words.of(with_spaces(read))
        dealt = np.array(words.vocabulary, dtype=object)[rng.permutation(words.codes)]
        scrambled = np.full(len(cells), None)
        scrambled[codes >= 0] = [" ".join(own) or None for own in np.split(dealt, words.starts[1:-1])]
        return without_spaces(pd.Series(scrambled, dtype="str")).astype("category")

    def unusual(self, cells: pd.Series) -> dict[str, np.ndarray]:
        # Such a text has no vector, and so lands where the origin does.
        from_origin = np.abs(self._on_axes(cells) + self.centre @ self.axes).max(axis=1)
        return {"text with no familiar word": from_origin < MIN_VARIANCE}
