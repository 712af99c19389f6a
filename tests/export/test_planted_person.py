"""A person who stands out in every way is planted in a table, and sought in all six outputs for other people."""

import io
import json
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

import mai_core
from mai_core.cli import main

OUTPUTS = {
    "--html": "r.html",
    "--profile": "p.xlsx",
    "--report": "r.json",
    "--sql": "q.sql",
    "--save": "m.mai",
    "--typing-tool": "tool.xlsx",
}
WORDS = {"job": "Lighthousekeeper", "town": "Zzyzx", "remark": "my ferret bites", "tools": "Theremin"}
NEAR = 0.02  # a salary that is known this closely has been given away
WAYS = [
    "--method mai-f -k 3",
    "--method plain -k 3",
    "--method famd -k 4 --algorithm ward",
    "--method gower -k 3",
    "--method k-prototypes -k 3",
    "--method latent-class -k 3",
    "--method famd --algorithm hdbscan",
    "--method plain --algorithm dbscan",
    "--method category-distance -k 2",
    "--method plain -k 3 --min-size 10",
]


def planted_table(seed):
    """Two groups, and in the last row the one person. Returns the table, and that person's salary."""
    rng = np.random.default_rng(seed)
    rows = rng.integers(70, 140)
    group = rng.integers(2, size=rows)
    table = pd.DataFrame(
        {
            "salary": rng.normal(30_000 + 25_000 * group, 3_000).round(),
            "age": rng.normal(30 + 20 * group, 4).round(1),
            "job": np.where(group, "Manager", rng.choice(["Clerk", "Driver"], rows)),
            "town": rng.choice(["Leeds", "York"], rows),
            "tools": [";".join(rng.choice(["Web", "Phone", "Post"], rng.integers(1, 4), False)) for _ in group],
            "bonus": rng.normal(2_000, 300, rows).round(),
            "remark": rng.choice(["fine", "good", "poor"], rows),
        }
    )
    salary = float(rng.integers(612_345, 887_654))
    table.loc[rows] = WORDS | {"salary": salary, "age": 44.0, "bonus": salary, "tools": f"Web;{WORDS['tools']}"}
    return table, salary


def contents(path):
    """All of a file's text, and every number in that text, in its cells and in its arrays."""
    arrays = []
    if path.suffix == ".xlsx":
        text = " ".join(str(cell) for sheet in openpyxl.load_workbook(path) for line in sheet.values for cell in line)
        text = re.sub(r"(?<=[(,])[A-Z]{1,2}\d{1,3}(?=,)", "", text)  # in a formula, MAX(X264,26000) has no 264,260
    elif path.suffix == ".mai":
        with zipfile.ZipFile(path) as archive:
            text = archive.read("project.json").decode()
            arrays = [np.load(io.BytesIO(archive.read(name))) for name in archive.namelist() if name.endswith(".npy")]
    else:
        text = path.read_text(encoding="utf-8").replace(get_plotlyjs(), "")
        text = re.sub(r'#[0-9a-fA-F]{6}|"bdata":"[^"]*"|[0-9a-f-]{36}', "", text)  # colours, the map's places, and ids
    numbers = [float(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)]
    return text, np.concatenate([numbers, *(array.ravel().astype(float) for array in arrays)])


def estimates_from_profile(path, column):
    """What a reader can work out for one large value from the published sizes, means and medians."""
    lines = list(openpyxl.load_workbook(path)["Profile"].values)
    at = next(at for at, line in enumerate(lines) if line[0] == column)
    sizes = next(line for line in lines if line[0] == "Size")
    sizes, medians, means = (
        pd.to_numeric(pd.Series(line[2:]), errors="coerce").to_numpy(float) for line in (sizes, *lines[at : at + 2])
    )
    # The rows whose mean is not published, if the whole table's is: their sum, less usual values for all but one.
    is_shown = ~np.isnan(means[1:])
    hidden_rows = sizes[0] - sizes[1:][is_shown].sum()
    hidden_sum = sizes[0] * means[0] - (sizes * means)[1:][is_shown].sum()
    return np.concatenate([sizes * means - (sizes - 1) * medians, hidden_sum - (hidden_rows - 1) * medians])


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "way"), list(enumerate(WAYS)))
def test_no_output_for_others_gives_the_planted_person_back(seed, way, tmp_path, quick_imitation):
    table, salary = planted_table(seed)
    table.to_csv(tmp_path / "t.csv", index=False)
    files = [part for flag, name in OUTPUTS.items() for part in (flag, str(tmp_path / name))]
    roles = [
        "--describe",
        "remark",
        "--outcome",
        "bonus",
        "--sql-min-agreement",
        "0",
        "--without-rows",
        "--questions",
        "5",
    ]
    assert main(["cluster", str(tmp_path / "t.csv"), *way.split(), *roles, *files]) == 0

    for name in OUTPUTS.values():
        text, numbers = contents(tmp_path / name)
        assert not [word for word in WORDS.values() if word.lower() in text.lower()], name
        # Nobody else earns a tenth as much, so even a midpoint or a rounded extreme would be theirs.
        assert not numbers[(numbers > salary / 3) & (numbers < 2 * salary)].tolist(), name
    assert not (np.abs(estimates_from_profile(tmp_path / "p.xlsx", "bonus") / salary - 1) < NEAR).any()
    assert "Manager" in contents(tmp_path / "p.xlsx")[0]  # and yet the segments are described
    assert json.loads((tmp_path / "r.json").read_text())["clusters"][0]["size"] > 20


def test_the_search_finds_the_person_in_a_full_project_and_in_true_means(tmp_path):
    table, salary = planted_table(0)
    result = mai_core.cluster(table, 2, method="plain", describe=["bonus", "salary"])
    result.save(tmp_path / "whole.mai")
    text, numbers = contents(tmp_path / "whole.mai")
    assert salary in numbers and WORDS["job"] in text

    book = openpyxl.Workbook()
    book.active.title = "Profile"
    book.active.append(["Size", "Rows", len(table), *result.summary()["rows"].tolist()])
    for figure in ("Median", "Mean"):
        book.active.append(["bonus", figure, *result.profile().loc["bonus", figure]])
    book.save(tmp_path / "open.xlsx")
    assert (np.abs(estimates_from_profile(tmp_path / "open.xlsx", "bonus") / salary - 1) < NEAR).any()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_model_alone_hardly_depends_on_how_extreme_one_person_is(seed, tmp_path, quick_imitation):
    """Its scales, ranges and counts are the same for any salary, so none of them can give the salary back."""
    table, _ = planted_table(seed)
    encodings = []
    for salary in (400_000, 9_000_000):
        table.loc[len(table) - 1, ["salary", "bonus"]] = salary
        mai_core.cluster(table, 2, method="gower", ignore=["remark"]).save(tmp_path / "m.mai", without_rows=True)
        model = mai_core.load(tmp_path / "m.mai")._model
        scaling = model.partition.predictor.standardiser
        encodings.append([*vars(scaling.symmetriser).values(), scaling.schema.low, scaling.schema.high])
        encodings[-1] += [*model.baseline.edges.values(), *model.baseline.counts.values()]
    for first, second in zip(*encodings, strict=True):
        assert np.array_equal(first, second)
