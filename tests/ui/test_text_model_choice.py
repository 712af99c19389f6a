import pytest

from mai_core.data.text.pretrained import Pretrained
from mai_core.ui.data import text_model as data_text_model


@pytest.fixture
def with_text(visitor, monkeypatch):
    monkeypatch.setattr(data_text_model, "check_extra", lambda: None)
    monkeypatch.setattr(data_text_model, "is_here", lambda name, revision=None: False)
    visitor.tab.open_sample("penguins")
    return visitor


def test_the_choice_shows_its_download_sizes_once_a_column_is_text(with_text):
    with_text.settle()
    assert data_text_model.LABEL not in [box.label for box in with_text.app.selectbox]
    with_text.ws.columns.set_role("island", "text")
    with_text.settle()
    assert "Pretrained, 50 languages (downloads 490 MB)" in with_text.widget("selectbox", data_text_model.LABEL).options


def test_a_projects_model_that_is_not_offered_is_named_and_not_loaded(with_text):
    with_text.ws.columns.set_role("island", "text")
    with_text.ws.columns.set_text_models({"island": Pretrained("someone/else", "0" * 40, 8)})
    with_text.settle(errors=1)
    assert "does not offer" in with_text.app.error[0].value
    assert "Download" not in [button.label for button in with_text.app.button]
