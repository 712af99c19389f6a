"""Clusters are described by what their writers said."""

import pandas as pd
import pytest

from mai_core.explain.kinds.mentions import Mentions

BODIES = [f"{thing} is {state}" for thing in ("boiler", "window", "roof", "door", "tap") for state in "abcdefg"]


@pytest.mark.parametrize(
    "form", ['<div class="note">{}</div>', "{} https://example.org/track?id=7", "{}. Sent from my tablet"]
)
def test_markup_links_and_footers_give_no_terms(form):
    plain = Mentions.of(pd.Series(BODIES * 2))
    wrapped = Mentions.of(pd.Series(BODIES + [form.format(body) for body in BODIES]))
    assert " boiler " in wrapped.terms
    assert set(wrapped.terms) <= set(plain.terms)
