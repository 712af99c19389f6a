"""What the Data page says of each sample's groups is true of the clusters that its button gives."""

import pytest
from sklearn.metrics import adjusted_mutual_info_score

from mai_core import cluster
from mai_core.data.samples import SAMPLE_FOLDER, file_of, manifest

FOLLOWS = 0.25  # AMI


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("sample", "column"),
    [
        ("crx", "approved"),
        ("aca", "approved"),
        ("heart", "disease"),
        ("cmc", "wife_education"),
        ("echo", "still_alive"),
        ("mpg", "cylinders"),
        ("vote", "party"),
        ("promoters", "class"),
    ],
)
def test_the_groups_follow_the_column_that_the_card_names(sample, column):
    roles = {role: manifest()[sample][role] for role in ("label", "categorical", "continuous")}
    rows = cluster(SAMPLE_FOLDER / f"{sample}.csv", **roles).rows()
    assert adjusted_mutual_info_score(rows[column].astype(str), rows["cluster"]) > FOLLOWS


def test_saved_work_finds_its_file_by_the_samples_title_or_its_short_name():
    assert file_of("Credit card applications") == file_of("CRX")
    assert file_of("CRX").endswith("sample_data/crx.csv")
