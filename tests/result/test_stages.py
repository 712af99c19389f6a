"""A stage is worked out once for each value of what it reads, inline or as a job."""

from dataclasses import fields, replace

import pytest

from mai_core import cluster
from mai_core.clustering.base import Grouping
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.reading.table import Table
from mai_core.request.request import Request
from mai_core.result.graph import BoundStage, Stage
from mai_core.result.stages import Stages
from mai_core.workspace.cache import Results
from mai_core.workspace.scheduler import Scheduler

BASE = Pipeline("mai-f", Settings(steps=3, embedding_size=4), Grouping(k=2))
WATCHED = ("embedding", "automatic_map", "refits", "partition", "verdict", "named", "profiles")


def keys(dataset, pipeline=BASE):
    stages = Stages(Request.about(dataset, pipeline=pipeline), dataset)
    return {name: getattr(stages, name).key for name in WATCHED}


def respecified(dataset, column, **changes):
    return replace(dataset, specs=dataset.specs | {column: replace(dataset.specs[column], **changes)})


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        (lambda data: (data, replace(BASE, settings=replace(BASE.settings, tau=1.0))), WATCHED),
        (lambda data: (respecified(data, "sex", role="ignore"), BASE), WATCHED),
        (lambda data: (data, BASE.with_k(3)), ("partition", "verdict", "named", "profiles")),
        (lambda data: (respecified(data, "sex", title="Gender"), BASE), ("named", "profiles")),
        (lambda data: (respecified(data, "species", role="describe"), BASE), ("profiles",)),
        (lambda data: (data, replace(BASE, grouping=Grouping(k=2, eps=0.5))), ()),
    ],
)
def test_a_change_redoes_the_stages_that_read_it_and_no_others(sample, change, redone):
    before, after = keys(sample("penguins")), keys(*change(sample("penguins")))
    assert tuple(name for name in WATCHED if before[name] != after[name]) == redone


def test_jobs_and_inline_work_share_one_cache(sample):
    dataset = sample("penguins")
    stages = Stages(Request.about(dataset, pipeline=BASE), dataset, Results(Scheduler()))
    embedding = stages.embedding.get()
    assert stages.profiles().wait(120)
    assert stages.embedding().result is embedding is stages.clusters.embedding
    assert stages.profiles.get() is stages.profiles().result


def test_every_stage_reads_and_takes_only_what_exists(sample):
    dataset = sample("penguins")
    stages = Stages(Request.about(dataset, pipeline=BASE, edits=((0,),)), dataset)
    declared = [each for each in vars(Stages).values() if isinstance(each, Stage)]
    assert len({hash(BoundStage(each, stages).key) for each in declared}) == len(declared) > 10


def test_a_request_holds_no_table_and_equals_one_that_is_made_again(two_periods):
    ages = two_periods[["customer_id"]].drop_duplicates().assign(age=lambda rows: rows.index / 7)
    results = [cluster(two_periods, 2, method="plain", per="customer_id", join=ages, name={0: "A"}) for _ in range(2)]
    first, second = (result._stages.request for result in results)
    assert first == second != replace(second, edits=((0,),))

    def parts(value):
        yield value
        for each in fields(value) if hasattr(value, "__dataclass_fields__") else ():
            yield from parts(getattr(value, each.name))

    assert first.plan.join and not [part for part in parts(first) if isinstance(part, Table)]
