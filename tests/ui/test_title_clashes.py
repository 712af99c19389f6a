"""A title that is another column's name or title is refused in the same words everywhere."""

import pytest

import mai_core
from mai_core import InputError
from mai_core.cli import main

PENGUINS = "sample_data/penguins.csv"
REFUSAL = "“sex” cannot be called “Island”, since the column “island” has that name or title"


def test_python_refuses_it():
    with pytest.raises(InputError, match=REFUSAL):
        mai_core.cluster(PENGUINS, 2, method="plain", title={"sex": "Island"})
    with pytest.raises(InputError, match="cannot be called “Size”"):
        mai_core.cluster(PENGUINS, 2, method="plain", title={"body_mass_g": "Size", "bill_length_mm": "Size"})


def test_the_command_line_refuses_it(capsys):
    assert main(["cluster", PENGUINS, "--method", "plain", "--title", "sex=Island"]) != 0
    assert REFUSAL in capsys.readouterr().err


def test_the_page_refuses_it_and_keeps_the_earlier_title(penguins):
    penguins.ws.columns.retitle("sex", "Male or female")
    with pytest.raises(InputError, match=REFUSAL):
        penguins.ws.columns.retitle("sex", "Island")
    assert penguins.ws.dataset.titles["sex"] == "Male or female"
