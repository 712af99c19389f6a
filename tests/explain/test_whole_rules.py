"""The tree's questions are whole, list only answers that can occur, and stay text in its outline."""

from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
import pytest

from mai_core import read_table
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.explain.rules.tree import grow_trees
from mai_core.figures.tree import tree_html
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment

TITLE = "Which <b>kind</b> of work did you do " + "for the most part " * 6 + "last year"
JOBS = [f"Private household service & related work, grade {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]
SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
ROWS = 1_500


def tree_for(frame, labels):
    dataset = chosen_dataset("t.csv", read_table(frame), Choices({"categorical": [TITLE]}))
    segmentation = segment(dataset, Pipeline("plain").with_k(2))
    return grow_trees(replace(segmentation, partition=replace(segmentation.partition, labels=labels)))[8]


@pytest.fixture(scope="module")
def tree():
    """A tree that must ask about each of its columns more than once. Some cells are gaps."""
    rng = np.random.default_rng(0)
    jobs = rng.integers(len(JOBS), size=ROWS)
    opinions = rng.integers(len(SCALE), size=ROWS)
    frame = pd.DataFrame({TITLE: np.take(JOBS, jobs), "opinion": np.take(SCALE, opinions)})
    labels = np.where(jobs % 3 == 0, 2 + opinions, jobs % 3 - 1)
    return tree_for(frame.mask(rng.random(frame.shape) < 0.05), labels)


def test_a_question_names_its_column_and_all_of_its_answers(tree):
    about_jobs = [question for question in tree.questions if question.column.name == TITLE]
    assert max(len(question.levels) for question in about_jobs) > 6
    for question in about_jobs:
        assert TITLE in question.text
        assert all(question.column.levels[at] in question.text for at in question.levels)


def test_a_question_lists_only_answers_that_can_reach_it(tree):
    rows = np.arange(ROWS)
    for path, leaf in tree.root.paths():
        here = rows
        for question, answer in path:
            assert set(question.levels) <= set(question.column.codes[here])
            here = here[question.holds(here) == answer]
        assert len(here) == leaf.rows
    assert tree.agreement > 0.85


def test_the_outline_has_every_question_and_keeps_users_words_as_text(tree):
    outline = tree_html(tree, {0: "<script>VIP"}, lambda leaf: True)
    assert all(f"{escape(question.text)}?" in outline for question in tree.questions)
    assert "&lt;script&gt;VIP" in outline
    assert "<script>" not in outline and "<b>kind" not in outline


def test_the_outline_gives_counts_only_where_it_may(tree):
    largest = max((leaf for _, leaf in tree.root.paths()), key=lambda leaf: leaf.rows)
    outline = tree_html(tree, {}, lambda leaf: leaf is largest)
    assert outline.count("right for") == 1
    assert f"{largest.rows / ROWS:.0%} of the rows" in outline
