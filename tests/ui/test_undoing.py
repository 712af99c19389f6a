"""Nothing that the user did goes away unannounced."""

import pytest

from mai_core.workspace import steering


@pytest.fixture
def plain(visitor):
    visitor.tab.open_sample("penguins")
    visitor.ws.set_grouping("plain", k=3)
    visitor.open("clusters")
    return visitor


def on_show(visitor):
    visitor.settle()
    return visitor.ws.analysis().segmentation().result


@pytest.mark.slow
def test_opening_a_kept_segmentation_keeps_a_later_name_and_says_what_it_put_back(plain):
    ws = plain.ws
    steering.keep(ws, ws.analysis(), "First")
    steering.rename(ws, on_show(plain), 0, "Typed later")
    ws.columns.set_role("sex", "ignore")
    steering.open_kept(ws, "First")
    assert ws.names_of(on_show(plain))[0] == "Typed later"
    assert "how it was then: the choices about ` sex `" in plain.words()
    plain.press("Undo")
    plain.settle()
    assert ws.dataset.roles["sex"] == "ignore" and "how it was then" not in plain.words()
    assert "Undone: opening" in " ".join(element.proto.body for element in plain.app.get("html"))


@pytest.mark.slow
def test_a_name_that_fits_no_cluster_on_show_is_listed_until_it_returns(plain):
    ws = plain.ws
    steering.rename(ws, on_show(plain), 0, "Mine")
    for k, is_listed in ((12, True), (3, False)):
        ws.set_grouping(k=k)
        assert ("Mine" in ws.names_of(on_show(plain)).values()) != is_listed
        assert ("kept for when those return: ` Mine `" in plain.words()) == is_listed


@pytest.mark.slow
def test_undo_takes_back_the_last_change_alone(plain):
    ws = plain.ws
    steering.edit(ws, ws.analysis(), (0,))
    ws.columns.set_role("sex", "describe")
    ws.set_grouping(algorithm="dbscan")
    plain.settle()
    plain.press("Undo")
    plain.settle()
    assert (ws.grouping.algorithm, ws.dataset.specs["sex"].role) == ("k-means", "describe")


@pytest.mark.slow
def test_edits_that_another_k_sets_aside_are_announced_and_offered_back(plain):
    ws = plain.ws
    steering.edit(ws, ws.analysis(), (0,))
    assert on_show(plain).edits == ((0,),)
    assert "Set aside" not in plain.words()
    ws.set_grouping(k=2)
    assert on_show(plain).edits == ()
    assert "Set aside: 1 edit" in plain.words()
    plain.press("Go back to those clusters")
    assert (on_show(plain).edits, ws.grouping.k) == (((0,),), 3)
    plain.press("Undo")
    plain.settle()
    assert ws.grouping.k == 2


@pytest.mark.slow
def test_a_split_can_be_repeated_after_one_more_answer(plain):
    ws = plain.ws
    ws.set_grouping(k=5)
    for name, rows in {"Adelie": [0, 1, 2], "Gentoo": [200, 201, 202], "Chinstrap": [300, 301, 302]}.items():
        steering.teach(ws, rows, name)
    assert len(on_show(plain).partition.clusters) == 3
    steering.edit(ws, ws.analysis(), (0,))
    plain.settle()
    steering.teach(ws, [210], "Gentoo")
    plain.settle()
    plain.press("Do the same here")
    assert (on_show(plain).edits, len(ws.examples)) == (((0,),), 10)


def test_a_refused_rename_says_why(plain):
    steering.teach(plain.ws, [0, 1], "One")
    steering.teach(plain.ws, [200, 201], "Other")
    plain.settle()
    plain.widget("text_input", "Name of cluster 0").set_value("Other")
    plain.app.run()
    assert "Other" in plain.app.error[0].value


@pytest.mark.slow
def test_the_learned_distances_outlast_a_merge(visitor):
    visitor.tab.open_sample("vote")
    visitor.ws.set_grouping("category-distance", k=3)
    visitor.open("clusters")
    steering.edit(visitor.ws, visitor.ws.analysis(), (1, 2))
    visitor.section("Learned distances")
    assert "before your splits and merges" in visitor.words()


def test_a_run_of_another_length_is_shared_with_its_real_steps(penguins):
    penguins.open("train")
    penguins.press("Continue")
    assert "steps=12" in penguins.settle().code[0].value


@pytest.mark.slow
def test_a_half_trained_run_is_called_so_and_can_be_finished(visitor):
    visitor.sample("echo", steps=100_000)
    while not visitor.ws.run.step and visitor.ws.history.is_training:
        visitor.ws.history.training.wait(0.05)
    visitor.ws.history.stop()
    visitor.ws.set_grouping(k=2)
    visitor.open("handover")
    assert "of 100,000, so this is a half-trained model" in visitor.words()
    assert "Finish training" in [button.label for button in visitor.app.button]


def test_a_stopped_sweep_offers_to_resume(penguins):
    penguins.open("tune")
    penguins.ws.training.start_sweep(penguins.ws.of_mai().k, "tau", "lam", 5)
    penguins.ws.training.stop_sweep()
    assert "Resume the sweep" in [button.label for button in penguins.settle().button]
