import tomllib
from pathlib import Path

from mai_core.data.samples import manifest

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def test_the_samples_and_no_other_tables_ship():
    targets = PROJECT["tool"]["hatch"]["build"]["targets"]
    for listed in (targets["wheel"]["force-include"], targets["sdist"]["include"]):
        shipped = {Path(name).name for name in listed if "sample_data" in name}
        assert shipped == {"manifest.json", *(f"{name}.csv" for name in manifest())}


def test_every_dependency_has_a_pinned_version():
    pinned = {line.split("==")[0] for line in (ROOT / "requirements.txt").read_text().split()}
    assert pinned == {entry.split(">=")[0] for entry in PROJECT["project"]["dependencies"]}


def test_samples_are_read_whole(sample):
    assert {name: len(sample(name)) for name in manifest()} == {
        name: entry["rows"] for name, entry in manifest().items()
    }
