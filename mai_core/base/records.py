"""Declared forms for saved values: JSON, with arrays kept beside it.

A `Record` names each key of the file and the attribute that it stands for, so a class can be renamed or reshaped
without changing the format. Reading checks every value's type, and builds nothing that is not declared.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

REQUIRED: Any = object()  # stands for no default, since None can be one


class NewerFormat(Exception):
    """The file holds something that only a later version knows."""


class Arrays(Protocol):
    """Where a file keeps its arrays, by name."""

    shared: list[Any]  # large values that the file holds once, and refers to again by their place here

    def store(self, array: np.ndarray) -> str: ...

    def fetch(self, name: str) -> np.ndarray: ...


class Form(Protocol):
    """How one type of value is written as JSON data, and read back."""

    def write(self, value: Any, arrays: Arrays) -> Any: ...

    def read(self, data: Any, arrays: Arrays) -> Any: ...


def _checked(data: Any, *kinds: type) -> Any:
    """Return `data` if it is of exactly one of these types, so that True does not pass for 1."""
    if type(data) not in kinds:
        raise TypeError(f"expected {kinds[0].__name__}, found {type(data).__name__}")
    return data


@dataclass(frozen=True)
class _Plain:
    kind: type

    def write(self, value: Any, arrays: Arrays) -> Any:
        return self.kind(value)

    def read(self, data: Any, arrays: Arrays) -> Any:
        return _checked(data, self.kind)


class _Number:
    """JSON has no NaN or infinity, so those are written as text."""

    def write(self, value: float, arrays: Arrays) -> float | str:
        return float(value) if math.isfinite(value) else str(float(value))

    def read(self, data: Any, arrays: Arrays) -> float:
        return float(_checked(data, float, int, str))


class _Array:
    def write(self, value: np.ndarray, arrays: Arrays) -> str:
        return arrays.store(value)

    def read(self, data: Any, arrays: Arrays) -> np.ndarray:
        return arrays.fetch(_checked(data, str))


TEXT = _Plain(str)
WHOLE = _Plain(int)
FLAG = _Plain(bool)
NUMBER = _Number()
ARRAY = _Array()


@dataclass(frozen=True)
class Maybe:
    """A value of this form, or None."""

    form: Form

    def write(self, value: Any, arrays: Arrays) -> Any:
        return None if value is None else self.form.write(value, arrays)

    def read(self, data: Any, arrays: Arrays) -> Any:
        return None if data is None else self.form.read(data, arrays)


@dataclass(frozen=True)
class Many:
    """A list of values of this form. `build` makes the collection that is read back."""

    form: Form
    build: Callable[[Iterable[Any]], Any] = list

    def write(self, value: Iterable[Any], arrays: Arrays) -> list[Any]:
        return [self.form.write(item, arrays) for item in value]

    def read(self, data: Any, arrays: Arrays) -> Any:
        return self.build(self.form.read(item, arrays) for item in _checked(data, list))


@dataclass(frozen=True)
class Keyed:
    """A dictionary, in its order. Its keys are text, or whole numbers written as text."""

    form: Form
    key: type = str

    def write(self, value: Mapping[Any, Any], arrays: Arrays) -> dict[str, Any]:
        return {str(key): self.form.write(item, arrays) for key, item in value.items()}

    def read(self, data: Any, arrays: Arrays) -> dict[Any, Any]:
        return {self.key(key): self.form.read(item, arrays) for key, item in _checked(data, dict).items()}


@dataclass(frozen=True)
class Field:
    """A record's key that is not named like its attribute, or that older files lack and then has a `default`."""

    form: Form
    attribute: str = ""
    default: Any = REQUIRED


Fields = Mapping[str, Form | Field]


class Record:
    """An object, saved as its declared fields. `build` makes it again, and takes the attributes as keywords."""

    def __init__(self, name: str, build: Callable[..., Any], fields: Fields) -> None:
        self.name = name
        self.build = build
        self.fields = {key: field if isinstance(field, Field) else Field(field) for key, field in fields.items()}

    def write(self, value: Any, arrays: Arrays) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for key, field in self.fields.items():
            data[key] = field.form.write(getattr(value, field.attribute or key), arrays)
        return data

    def read(self, data: Any, arrays: Arrays) -> Any:
        attributes = {}
        for key, field in self.fields.items():
            absent = key not in _checked(data, dict) and field.default is not REQUIRED
            attributes[field.attribute or key] = field.default if absent else field.form.read(data[key], arrays)
        # Passing over an unknown key could give other answers than the program that wrote it.
        if data.keys() - self.fields.keys():
            raise NewerFormat(self.name)
        return self.build(**attributes)


@dataclass(frozen=True)
class OneOf:
    """One of several records, told apart by the key `kind`. `records` gives them by the class that each saves."""

    records: Callable[[], Mapping[type, Record]]

    def write(self, value: Any, arrays: Arrays) -> dict[str, Any]:
        record = self.records()[type(value)]
        return {"kind": record.name} | record.write(value, arrays)

    def read(self, data: Any, arrays: Arrays) -> Any:
        fields = dict(_checked(data, dict))
        by_name = {record.name: record for record in self.records().values()}
        return by_name[fields.pop("kind")].read(fields, arrays)
