"""An incomplete download never passes for the model. The caches here are made up, and nothing uses the network."""

import json

import pytest

from mai_core import InputError
from mai_core.base.progress import silent
from mai_core.data.text import model_files

constants = pytest.importorskip("huggingface_hub.constants")

NAME, REVISION = "someone/model", "a" * 40
MODULES = [
    {"path": "", "type": "sentence_transformers.models.Transformer"},
    {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
    {"path": "2_Normalize", "type": "sentence_transformers.models.Normalize"},
]
FILES = {
    "modules.json": json.dumps(MODULES),
    "1_Pooling/config.json": "{}",
    "config.json": "{}",
    "sentence_bert_config.json": "{}",
    "tokenizer_config.json": "{}",
    "tokenizer.json": "{}",
    "model.safetensors": "weights",
    "config_sentence_transformers.json": "{}",
}


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(model_files, "check_extra", lambda: None)
    monkeypatch.setattr(model_files, "_allowed", {NAME})
    repository = tmp_path / "models--someone--model"
    contents = {f"snapshots/{REVISION}/{name}": text for name, text in FILES.items()} | {"refs/main": REVISION}
    for name, text in contents.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    return repository / "snapshots" / REVISION


def add_listing(snapshot, names=FILES):
    files = {name: {"size": len(FILES[name]), "blob_id": "0"} for name in names}
    files["pytorch_model.bin"] = {"size": 9, "blob_id": "0"}  # which is never downloaded
    (trees := snapshot.parents[1] / "trees").mkdir()
    (trees / f"{REVISION}.json").write_text(json.dumps({"format_version": 1, "files": files}))


@pytest.mark.parametrize("is_listed", [False, True])
@pytest.mark.parametrize("lost", FILES)
def test_a_cache_that_lacks_any_one_file_is_not_the_model(snapshot, lost, is_listed):
    if is_listed:
        add_listing(snapshot)
    assert model_files.obtain(NAME, silent) == (NAME, REVISION)
    (snapshot / lost).unlink()
    assert not model_files.is_here(NAME)
    with pytest.raises(InputError, match="not on this machine"):
        model_files.folder_of(NAME, REVISION)
    with pytest.raises(InputError, match=r"is incomplete|could not be downloaded"):
        model_files.obtain(NAME, silent)


def test_a_file_that_is_cut_short_is_named(snapshot):
    add_listing(snapshot)
    (snapshot / "model.safetensors").write_text("wei")
    with pytest.raises(InputError, match=r"incomplete.*model\.safetensors"):
        model_files.obtain(NAME, silent)


def test_a_model_that_never_had_modules_is_whole_without_them(snapshot):
    plain = ["config.json", "tokenizer.json", "model.safetensors"]
    add_listing(snapshot, plain)
    for name in FILES.keys() - plain:
        (snapshot / name).unlink()
    assert model_files.is_here(NAME)


def test_every_shard_of_the_weights_is_needed(snapshot):
    shards = [f"model-{number}-of-2.safetensors" for number in (1, 2)]
    (snapshot / "model.safetensors").rename(snapshot / shards[0])
    (snapshot / "model.safetensors.index.json").write_text(json.dumps({"weight_map": dict(enumerate(shards))}))
    assert not model_files.is_here(NAME)
    (snapshot / shards[1]).write_text("weights")
    assert model_files.is_here(NAME)


@pytest.mark.parametrize("lost", list(FILES)[:6])
def test_a_partial_copy_in_a_folder_is_refused(snapshot, lost):
    assert model_files.obtain(str(snapshot), silent)[0] == str(snapshot)
    (snapshot / lost).unlink()
    with pytest.raises(InputError, match=f"incomplete: it lacks .{lost}"):
        model_files.obtain(str(snapshot), silent)
