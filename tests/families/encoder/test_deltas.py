"""Low-rank models: stored without their base, and fetched, merged and run without PyTorch."""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from commands import run

import whodid
from whodid.models.ready import NAMES
from whodid.runtime.storage import load_folder, save_folder

REVISION = "0123456789" * 4


@pytest.fixture(scope="module")
def trained(encoder, corpus, tmp_path_factory):
    """A delta's folder, and its labels on the machine that trained it."""
    folder = tmp_path_factory.mktemp("delta")
    snapshot = shutil.copytree(encoder, folder / REVISION)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHODID_HOME", str(folder / "home"))
        patch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: snapshot)
        model = whodid.train(
            corpus, dev=corpus, encoder="some/base", low_rank=4, syntax="none", threads=1
        )
        model.save(folder / "model")
        return folder / "model", list(model.label(corpus))


@pytest.fixture
def hub(encoder, tmp_path, monkeypatch):
    """Another machine, with nothing downloaded. Gives the requests that its Hub got."""
    requests = []

    def download(name, file, revision, cache_dir):
        requests.append((name, revision))
        time.sleep(0.2)
        Path(cache_dir).mkdir(exist_ok=True)
        return shutil.copy(Path(encoder, file), cache_dir)

    monkeypatch.setenv("WHODID_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return requests


def test_a_delta_learns_and_holds_none_of_its_base(trained, corpus, encoder):
    from safetensors.numpy import load

    folder, found = trained
    assert whodid.score(corpus, found).arguments.f1 > 90
    held = load(load_folder(folder)["stages"][0]["network"]["weights"]["packed"])
    of_encoder = {name.split(".")[-2] for name in held if name.startswith("words.transformer.")}
    assert {"up", "down"} <= of_encoder <= {"up", "down", "weight"}
    assert not any(name.endswith("dense.weight.values") for name in held)


def test_loading_fetches_nothing_and_gives_the_command(trained, hub):
    with pytest.raises(whodid.WhodidError, match=f"whodid download {trained[0]}"):
        whodid.load(trained[0])
    assert hub == []


def test_two_downloads_at_once_fetch_once_and_label_as_in_training(trained, hub, corpus):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(whodid.download, [trained[0]] * 2))
    assert hub == [("some/base", REVISION)]
    assert list(whodid.load(trained[0]).label(corpus)) == trained[1]


def test_merging_and_labelling_need_no_pytorch(trained, hub, tmp_path):
    whodid.download(trained[0])
    shutil.rmtree(tmp_path / "home/merged")
    script = """
import sys, whodid
whodid.download(sys.argv[1])
assert next(whodid.load(sys.argv[1]).label("The owl opened the jar today.")).frames
print(*{"torch", "transformers", "onnx"} & set(sys.modules))
"""
    assert not subprocess.check_output([sys.executable, "-c", script, trained[0]]).strip()
    assert len(list((tmp_path / "home/merged").iterdir())) == 2


@pytest.mark.parametrize(
    ("mishap", "message"),
    [(ConnectionError("no route"), "cannot be fetched.*no route"), (None, "checksum differs")],
)
def test_a_failed_download_leaves_nothing_in_the_way(trained, hub, tmp_path, mishap, message):
    def download(*_, cache_dir, **__):
        if mishap:
            raise mishap
        Path(cache_dir).mkdir()
        Path(cache_dir, "other").write_bytes(b"not the weights")
        return Path(cache_dir, "other")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(whodid.WhodidError, match=message):
        patch.setattr("huggingface_hub.hf_hub_download", download)
        whodid.download(trained[0])
    assert not list((tmp_path / "home").rglob("*.safetensors"))
    whodid.download(trained[0])
    assert whodid.load(trained[0]).roles


@pytest.mark.parametrize("change", [{"sha256": "../../secret"}, {"name": "some/base@main"}])
def test_a_base_must_be_named_by_revision_and_checksum(trained, hub, tmp_path, change):
    stored = load_folder(trained[0])
    stored["stages"][0]["network"]["weights"]["base"] |= change
    save_folder(tmp_path / "model", stored)
    with pytest.raises(whodid.WhodidError, match="damaged"):
        whodid.download(tmp_path / "model")
    assert hub == []


def test_training_goes_on_from_a_delta_and_gives_one(trained, hub, corpus):
    whodid.download(trained[0])
    model = whodid.train(corpus[:4], from_model=trained[0], syntax="none", epochs=1, threads=1)
    assert whodid.score(corpus[4:36], model.label(corpus[4:36])).arguments.f1 > 90
    assert model.stages[0].network.weights.rank == 4


def test_a_delta_over_a_local_folder_is_stored_whole(train, corpus, hub):
    labeller = train(corpus, low_rank=2, epochs=20)
    assert labeller.network.weights.base is None
    assert whodid.score(corpus, labeller.annotate(corpus)).arguments.f1 > 90


def test_the_ready_models_are_listed_and_a_missing_one_says_how_to_get_it(hub):
    listed = {entry["name"]: entry for entry in json.loads(run("models", "--json").stdout)}
    is_here = {name: entry["downloaded"] for name, entry in listed.items()}
    assert is_here == {name: name in ("english", "english-fast") for name in NAMES}
    for name, entry in listed.items():
        folder = Path(whodid.__file__).parent / "ready" / name
        assert entry["megabytes"] == round(sum(f.stat().st_size for f in folder.iterdir()) / 1e6)
    with pytest.raises(whodid.WhodidError, match="whodid download english-large"):
        whodid.load("english-large")
    with pytest.raises(whodid.WhodidError, match="Choose from english, english-fast, "):
        whodid.download("englsh")


def test_a_folder_wins_over_a_ready_models_name(trained, hub, tmp_path, monkeypatch):
    whodid.download(trained[0])
    monkeypatch.chdir(tmp_path)
    assert whodid.load("english").language == "en"
    shutil.copytree(trained[0], "english")
    assert whodid.load("english").language is None
