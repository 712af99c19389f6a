"""Which settings share the server, and whom it then lets in. `tests/browser/test_shared_server.py` starts real ones."""

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from streamlit import config

from mai_core import InputError
from mai_core.data.text import model_files
from mai_core.data.text.pretrained import Pretrained
from mai_core.ui.common import session
from mai_core.ui.common.navigation import PAGES
from mai_core.ui.data import recent as data_recent
from mai_core.ui.data import text_model as data_text_model
from mai_core.ui.server import access, token_check
from mai_core.ui.server import startup as server
from mai_core.ui.server.access import Access
from mai_core.workspace.server.autosave import Recent
from mai_core.workspace.text_model import choose_text_model

SHARED = Access(is_shared=True)
LOCAL = {
    "server.address": "127.0.0.1",
    "server.allowedHosts": ["localhost", "127.0.0.1", "::1"],
    "browser.serverAddress": "localhost",
}


@pytest.fixture
def settings(monkeypatch):
    def use(changes):
        options = LOCAL | changes
        monkeypatch.setattr("streamlit.get_option", get := lambda key: options.get(key, usual(key)))
        monkeypatch.setattr(config, "get_option", get)

    usual = config.get_option
    return use


@pytest.fixture
def client(monkeypatch):
    def connect(server_access, peer="127.0.0.1"):
        monkeypatch.setattr(token_check, "server_access", lambda: server_access)
        app = token_check.TokenCheck(PlainTextResponse("inside"))
        return TestClient(app, "http://localhost:8501", client=(peer, 50_000))

    return connect


@pytest.fixture
def holding(monkeypatch):
    """Make the server shared, and give the pages' browser this token."""

    def hold(token):
        monkeypatch.setattr(session, "server_access", lambda: SHARED)
        monkeypatch.setattr(session, "_cookie", {"access": token}.get)

    return hold


@pytest.mark.parametrize(
    ("changes", "is_shared"),
    [
        ({}, False),
        *(({"server.address": name}, False) for name in ("localhost", "::1", "127.0.0.2")),
        *(({"server.address": name}, True) for name in (None, "", "0.0.0.0", "::", "192.0.2.7", "localhost.example")),
        *(({"server.allowedHosts": names}, True) for names in ([], ["*"], ["localhost", "proxy.example"])),
        ({"server.corsAllowedOrigins": ["https://proxy.example"]}, True),
        ({"browser.serverAddress": "proxy.example"}, True),
        ({"server.enableCORS": False}, True),
    ],
)
def test_any_setting_that_lets_another_machine_in_shares_the_server(settings, changes, is_shared):
    settings(changes)
    assert access.is_shared() == is_shared


def test_a_fixed_token_must_be_long_and_never_makes_a_host(settings, monkeypatch):
    settings({"server.address": "0.0.0.0"})
    monkeypatch.setenv(access.FIXED_TOKEN, "class")
    with pytest.raises(InputError, match="16 to 200"):
        access.server_access.__wrapped__()
    monkeypatch.setenv(access.FIXED_TOKEN, token := "the-class-of-this-year")
    fixed = access.server_access.__wrapped__()
    assert fixed.is_token(token) and not fixed.is_host_token(token)


def test_the_printed_links_use_names_that_the_server_accepts(settings):
    settings({"server.address": "0.0.0.0", "server.allowedHosts": ["teacher.example"]})
    for token in (SHARED.host_token, SHARED.visitor_token):
        assert f"http://teacher.example:8501/?token={token}" in server.welcome(SHARED)
    settings({"server.address": "0.0.0.0"})
    assert "cannot connect until --server.allowedHosts" in server.welcome(SHARED)


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=é", "?recover={host}"])
def test_without_a_token_nothing_is_served(client, query):
    query = query.format(host=SHARED.host_token)
    for path in ("/", *(f"/{page}" for page in PAGES), "/media/a.csv", "/media/_stcore/health", "/_stcore/metrics"):
        assert client(SHARED).get(path + query).status_code == 403
    assert client(SHARED).put(f"/_stcore/upload_file/a/b{query}").status_code == 403
    assert client(SHARED).get("/_stcore/health").text == "inside"


def test_a_token_leaves_the_address_and_the_rest_of_the_link_stays(client):
    browser = client(SHARED)
    response = browser.get(f"/train?sample=penguins&token={SHARED.visitor_token}&k=3")
    assert (response.text, str(response.url)) == ("inside", "http://localhost:8501/train?sample=penguins&k=3")
    assert "HttpOnly" in response.history[0].headers["set-cookie"]
    assert browser.get("/media/a.csv").text == "inside"


def test_the_host_stays_the_host_after_a_shared_link(client):
    browser = client(SHARED)
    for token in (SHARED.visitor_token, SHARED.host_token, SHARED.visitor_token, "outdated"):
        assert browser.get(f"/?token={token}").text == "inside"
    assert browser.cookies["mai_access_8501"] == SHARED.host_token


def test_the_token_page_keeps_a_links_settings_as_text(client):
    assert 'name="sample" value="&#34;&gt;&lt;b&gt;"' in client(SHARED).get('/?sample="><b>').text


def test_an_unshared_server_needs_no_token_and_serves_no_other_machine(client):
    unshared = Access(is_shared=False)
    assert client(unshared).get("/train").text == "inside"
    assert client(unshared, peer="192.0.2.7").get("/").status_code == 403
    for headers in ({"host": "proxy.example"}, {"origin": "https://proxy.example"}, {"origin": "http://["}):
        assert client(unshared).get("/", headers=headers).status_code == 403


@pytest.mark.parametrize("page", PAGES)
def test_a_page_that_is_served_without_the_check_refuses_too(visitor, holding, page):
    holding(None)
    assert "gives out no token" in visitor.open(page, errors=1).error[0].value
    assert not visitor.app.title


@pytest.mark.parametrize(
    ("token", "tries"), [(SHARED.visitor_token, 0), (SHARED.host_token, 1)], ids=["visitor", "host"]
)
def test_only_the_host_starts_a_download(visitor, holding, monkeypatch, token, tries):
    def download(name, *_):
        tried.append(name)
        raise InputError("There is no network.")

    tried, name = [], next(iter(model_files.LISTED))
    monkeypatch.setattr(model_files, "_download", download)
    monkeypatch.setattr(model_files, "_downloaded", lambda *_: None)
    for module in (model_files, data_text_model):
        monkeypatch.setattr(module, "check_extra", lambda: None)
    holding(token)
    visitor.tab.open_sample("penguins").columns.set_role("island", "text")
    visitor.settle()
    visitor.widget("selectbox", data_text_model.LABEL).set_value(name)
    assert ("only the host" in visitor.settle(errors=1).error[0].value) == (not tries)

    visitor.ws.columns.encoding = None
    visitor.ws.columns.set_text_models({"island": Pretrained(name, "0" * 40, 8)})  # as an uploaded project would
    assert [button.label for button in visitor.settle(errors=1).button].count("Download") == tries
    assert len(tried) == tries


def test_a_shared_link_carries_the_visitors_token_even_from_the_host(penguins, holding):
    holding(SHARED.host_token)
    [link] = (box.value for box in penguins.open("train").code if "sample=penguins" in box.value)
    assert link.endswith(f"&token={SHARED.visitor_token}") and SHARED.host_token not in link


def test_a_visitor_cannot_use_or_probe_a_folder_on_the_server(visitor, tmp_path):
    ws = visitor.tab.open_sample("penguins")
    ws.columns.set_role("island", "text")
    for folder in (str(tmp_path), str(tmp_path / "absent")):
        model = Pretrained(folder, model_files._digest(tmp_path), 8)
        ws.columns.set_text_models({"island": model})
        assert "does not offer" in visitor.settle(errors=1).error[0].value
        with pytest.raises(InputError, match="does not offer"):
            choose_text_model(ws, folder, may_download=False)


def test_all_older_work_can_be_reached(visitor, monkeypatch):
    lines = [Recent(str(number), "a.csv", 1, "", []) for number in range(data_recent.FIRST_LINES + 5)]
    monkeypatch.setattr(visitor.tab.visitor, "recent", lambda: lines)
    visitor.settle()
    visitor.widget("toggle", "Show older work").set_value(True)
    assert [button.label for button in visitor.settle().button].count("Open") == len(lines)
