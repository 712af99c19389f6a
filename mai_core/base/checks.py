"""Checks of arguments, with messages that quote the bad value."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from mai_core.base.errors import InputError, quote


def check_whole(name: str, value: object, minimum: int = 1, maximum: int = 10**9) -> None:
    """Raise `InputError` unless `value` is a whole number within the bounds."""
    if not isinstance(value, Integral) or not minimum <= int(value) <= maximum:
        raise InputError(f"{name} must be a whole number from {minimum} to {maximum:,}, not {quote(value)}.")


def check_number(name: str, value: object, minimum: float, maximum: float = math.inf) -> None:
    """Raise `InputError` unless `value` is a finite number within the bounds."""
    if not isinstance(value, Real) or not minimum <= float(value) <= maximum or math.isinf(value):
        bounds = f"of at least {minimum:g}" if math.isinf(maximum) else f"from {minimum:g} to {maximum:g}"
        raise InputError(f"{name} must be a number {bounds}, not {quote(value)}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise `InputError` unless `value` is one of the choices."""
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {quote(value)}.")


def make_generator(random_state: Any) -> np.random.Generator:
    """Return a private generator, since global seeds are shared between threads."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_whole("The seed", random_state, 0, 2**32 - 1)
    return np.random.default_rng(random_state)
