"""Tell sentences from categories, in a column that is described and so has no kind of its own."""

import pandas as pd

from mai_core.base.sampling import sample_rows

GLANCED_ROWS = 1_000
MAX_SET_ANSWERS = 20  # so few different cells are categories, however long they are
SPACES_IN_A_SENTENCE = 5
SPACES_IN_A_REMARK = 2  # which must also be mostly different from the others
MOSTLY = 0.6
# A letter of a script that puts no spaces between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese.
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
LETTERS_IN_AN_UNSPACED_WORD = 2


def is_prose(cells: pd.Series) -> bool:
    """Tell whether the cells look like free text."""
    if cells.dtype.kind != "O":
        return False
    filled = cells.dropna()
    texts = filled.iloc[sample_rows(len(filled), GLANCED_ROWS)].astype("str")
    distinct = texts.nunique()
    if distinct <= MAX_SET_ANSWERS:
        return False
    spaces = texts.str.count(" ").mean() + texts.str.count(UNSPACED).mean() / LETTERS_IN_AN_UNSPACED_WORD
    return bool(spaces >= (SPACES_IN_A_REMARK if distinct > MOSTLY * len(texts) else SPACES_IN_A_SENTENCE))
