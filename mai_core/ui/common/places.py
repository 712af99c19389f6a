"""Keeping each element in the same place from one run of a page to the next.

The browser knows an element by its position, and clears what an earlier run drew only when a run reaches its end. Runs
are cut short whenever a job finishes, so whatever a message has pushed down would then stand on the page twice.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import streamlit as st

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def one_place(draw: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a function take exactly one place on the page, however much or little it draws."""

    @wraps(draw)
    def in_container(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        with st.container():
            return draw(*args, **kwargs)

    return in_container
