"""The records of format version 2. README.md, beside this file, describes each field.

Models and clusterers declare their own fields beside their code, and are found through the registry.
"""

from collections.abc import Callable
from typing import Any

from mai_core.base.records import (
    ARRAY,
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    Arrays,
    Field,
    Fields,
    Keyed,
    Many,
    Maybe,
    OneOf,
    Record,
)
from mai_core.clustering.algorithms.density import Hdbscan
from mai_core.clustering.base import Grouping, Partition
from mai_core.clustering.edited import Edited, Move
from mai_core.clustering.resized import Resized, SmallAsNoise
from mai_core.data.automatic.choices import AUTOMATIC
from mai_core.data.automatic.reshaping import RESHAPING, Reshaping
from mai_core.data.columns.specs import COLUMN_SPEC
from mai_core.data.estimator import estimator_record
from mai_core.data.examples import EXAMPLE
from mai_core.data.filters import ROW_FILTER, RowFilter
from mai_core.data.kinds.categorical import CATEGORIES
from mai_core.data.logs.steps import STEPS, Prepared
from mai_core.evaluation.choose_k import KAdvice
from mai_core.maps.tsne import Map
from mai_core.pipeline.model import Model
from mai_core.pipeline.names import NamedRows, TypedNames
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import predictors, representations
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.verdict import Standing, Verdict
from mai_core.project.contents import Entry, Findings, Project
from mai_core.project.frames import FrameForm
from mai_core.project.migrations.version_2 import migrated_baseline, migrated_hdbscan
from mai_core.reading.notes import Doubt
from mai_core.reading.table import COLUMN_FORMAT, Dialect, Table
from mai_core.representations.embedding import Embedding
from mai_core.request.options import record_of
from mai_core.request.report_words import NO_WORDS, ReportWords


def _fitted_predictors() -> dict[type, Record]:
    builders: dict[type, Callable[..., Any]] = {Hdbscan: migrated_hdbscan}
    return {kind: Record(kind.saved_as, builders.get(kind, kind), kind.saved_fields) for kind in predictors()}


MODEL = OneOf(lambda: {kind: estimator_record(kind) for kind in representations()})
FITTED_PREDICTOR = OneOf(_fitted_predictors)
RESIZINGS: dict[type, Record] = {
    Resized: Record(
        "resized",
        Resized,
        {"base": FITTED_PREDICTOR, "sources": ARRAY, "leans": Field(ARRAY, "biases"), "clusters": ARRAY},
    ),
    SmallAsNoise: Record("small as noise", SmallAsNoise, {"base": FITTED_PREDICTOR, "clusters": ARRAY}),
}
UNEDITED = OneOf(lambda: _fitted_predictors() | RESIZINGS)
MOVE = Record(
    "move",
    Move,
    {
        "source": WHOLE,
        "target": WHOLE,
        "centres": Maybe(ARRAY),
        "staying": Field(WHOLE, default=1),
        "lean": Field(NUMBER, "bias", default=0.0),
    },
)
EDITED = Record("edited", Edited, {"base": UNEDITED, "moves": Many(MOVE)})
PREDICTOR = OneOf(lambda: {**UNEDITED.records(), Edited: EDITED})

DIALECT = record_of("dialect", Dialect)
DOUBT = Record(
    "doubt",
    Doubt,
    {
        "column": TEXT,
        "text": TEXT,
        "gap_codes": Many(TEXT),
        "may_be_dates": Field(FLAG, default=False),
        "is_evident": Field(FLAG, default=False),
    },
)
_TABLE_FIELDS: Fields = {
    "typed": Field(FrameForm(), "frame"),
    "cells": FrameForm(),
    "formats": Keyed(COLUMN_FORMAT),
    "notes": Many(TEXT),
    "dialect": DIALECT,
    "overrides": DIALECT,
    "sheets": Many(TEXT),
    "doubts": Field(Many(DOUBT), default=[]),
    "recipe": Field(TEXT, default=""),
}
READ_TABLE = Record("table", Table, _TABLE_FIELDS)


class _AnyTable:
    """A table that was only read, or one that has `steps`. One that the file has already is written as its number."""

    def write(self, value: Table, arrays: Arrays) -> Any:
        if value in arrays.shared:
            return arrays.shared.index(value)
        data = (PREPARED_TABLE if isinstance(value, Prepared) else READ_TABLE).write(value, arrays)
        arrays.shared.append(value)
        return data

    def read(self, data: Any, arrays: Arrays) -> Table:
        if isinstance(data, int):
            return arrays.shared[data]
        arrays.shared.append((PREPARED_TABLE if "steps" in data else READ_TABLE).read(data, arrays))
        return arrays.shared[-1]


TABLE = _AnyTable()
PREPARED_TABLE = Record(
    "prepared table", Prepared, {**_TABLE_FIELDS, "steps": STEPS, "file": TABLE, "details": Maybe(TABLE)}
)
SETTINGS = record_of("settings", Settings)
GROUPING = record_of("grouping", Grouping)
PIPELINE = Record("pipeline", Pipeline, {"method": TEXT, "settings": SETTINGS, "grouping": GROUPING})
EMBEDDING = Record("embedding", Embedding, {"model": MODEL, "mean": ARRAY, "axes": Maybe(ARRAY), "points": ARRAY})
PARTITION = Record(
    "partition",
    Partition,
    {"grouping": GROUPING, "count": WHOLE, "labels": ARRAY, "rule": Field(PREDICTOR, "predictor")},
)
ADVICE = Record(
    "advice",
    KAdvice,
    {
        "ks": Many(WHOLE),
        "silhouette": Many(NUMBER),
        "separation": Many(NUMBER),
        "score": Many(NUMBER),
        "bic": Field(Many(NUMBER), default=[]),
    },
)
VERDICT = Record(
    "verdict",
    Verdict,
    {
        "word": TEXT,
        "reasons": Many(TEXT),
        "stability": NUMBER,
        "cluster_stability": Many(NUMBER, tuple),
        "shared": NUMBER,
        "shuffled_shared": NUMBER,
        "separation": NUMBER,
        "blob_separation": NUMBER,
        "only_column": Maybe(TEXT),
        "rows": WHOLE,
        "clear_k": Field(Maybe(WHOLE), default=None),
        "of_numbers_alone": Field(FLAG, default=False),
        "separation_needed": Field(Maybe(NUMBER), default=None),
        "repeats": Field(WHOLE, default=0),
    },
)
BASELINE = Record(
    "baseline",
    migrated_baseline,
    {
        "sizes": ARRAY,
        "edges": Keyed(ARRAY),
        "counts": Keyed(ARRAY),
        "weighted_sizes": Field(Maybe(ARRAY), default=None),
        "described": Field(Maybe(Many(TEXT)), default=None),
        "categories": Field(Keyed(CATEGORIES), default={}),
        "left_out": Field(WHOLE, default=0),
        "only_clustered": Field(FLAG, default=False),
    },
)
SEGMENTATION = Record(
    "segmentation",
    Model,
    {
        "columns": Field(Keyed(COLUMN_SPEC), "specs"),
        "formats": Keyed(COLUMN_FORMAT),
        "pipeline": PIPELINE,
        "embedding": EMBEDDING,
        "partition": PARTITION,
        "labels": ARRAY,
        "advice": Maybe(ADVICE),
        "verdict": Maybe(VERDICT),
        "names": Keyed(TEXT, int),
        "row_filter": Field(ROW_FILTER, default=RowFilter()),
        "examples": Field(Many(EXAMPLE, tuple), default=()),
        "edits": Field(Many(Many(WHOLE, tuple), tuple), default=()),
        "baseline": Field(Maybe(BASELINE), "saved_baseline", default=None),
        "suggested_names": Field(Maybe(Keyed(TEXT, int)), default=None),
        "k_from_range": Field(FLAG, default=False),
        "automatic": AUTOMATIC,
        "reshaping": Field(RESHAPING, default=Reshaping()),
        "steps": STEPS,
    },
)
MAP = Record("map", Map, {"positions": ARRAY, "fidelity": NUMBER, "distances_kept": Field(Maybe(NUMBER), default=None)})
FINDINGS = Record(
    "findings",
    Findings,
    {
        "embedding": Maybe(EMBEDDING),
        "map": Maybe(MAP),
        "advice": Maybe(ADVICE),
        "partition": Maybe(PARTITION),
        "standing": Maybe(Record("standing", Standing, {"stability": NUMBER, "gain": NUMBER})),
    },
)
ENTRY = Record(
    "entry",
    Entry,
    {
        "segmentation": Field(SEGMENTATION, "model"),
        "findings": Keyed(FINDINGS),
        "snapshots": Keyed(ARRAY, int),
        "taught_map": Field(Maybe(MAP), default=None),
        "title": Field(TEXT, default=""),
        "table": Field(Maybe(TABLE), default=None),
    },
)
NAMED_ROWS = Record("named rows", NamedRows, {"name": TEXT, "rows": ARRAY})
REPORT_WORDS = Field(record_of("report words", ReportWords), default=NO_WORDS)
PROJECT = Record(
    "project",
    Project,
    {
        "name": TEXT,
        "table": Maybe(TABLE),
        "entries": Many(ENTRY),
        "names": Field(Many(NAMED_ROWS, lambda groups: TypedNames(tuple(groups))), default=TypedNames()),
        "report_words": REPORT_WORDS,
    },
)
