"""Downloading and merging a base encoder, through the real client and a Hub in this process."""

import errno
import hashlib
import socket
import subprocess
import sys
from dataclasses import dataclass, field

import huggingface_hub
import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save, save_file

import whodid
from whodid.families.encoder.weights import MATRIX_LEVELS, TABLE_LEVELS, Weights, floats
from whodid.learn.encoders.hub import Base

REVISION = "0123456789" * 4
RANDOM = np.random.default_rng(0)
BASE = {
    "table": RANDOM.normal(size=(5000, 8)).astype(np.float32),  # more rows than one block
    "layer": RANDOM.normal(size=(8, 8)).astype(np.float32),
    "bias": RANDOM.normal(size=8).astype(np.float32),
}
DELTA = {"layer.up": np.ones((8, 1), np.float16), "layer.down": np.ones((1, 8), np.float16)}
TOKENIZER = b'{"version": "1.0"}'


@dataclass
class Hub:
    files: dict
    failure: object = None  # a status, or an error to raise
    fetched: list = field(default_factory=list)

    def weights(self):
        sums = (hashlib.sha256(data).hexdigest() for data in self.files.values())
        wanted = [("table", TABLE_LEVELS), ("layer.weight", MATRIX_LEVELS), ("bias", 0)]
        names = {"table": "table", "layer.weight": "layer", "bias": "bias"}
        return Weights(save(DELTA), "{}", wanted, [], Base(f"some/base@{REVISION}", *sums), names)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Answer the client's requests in this process, and fail the test if a socket is opened."""
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a name was looked up"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket was opened"))
    monkeypatch.setattr("time.sleep", lambda _: None)  # between the client's retries
    monkeypatch.setenv("WHODID_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    http = sys.modules[type(huggingface_hub.get_session()).__module__.partition(".")[0]]
    hub = Hub({"model.safetensors": save(BASE), "tokenizer.json": TOKENIZER})

    def answer(_, request):
        if isinstance(hub.failure, int):
            return http.Response(hub.failure)
        if hub.failure:
            raise http.ConnectError(hub.failure) if isinstance(hub.failure, str) else hub.failure
        name = request.url.path.rpartition("/")[2]
        hub.fetched += [name] if request.method == "GET" else []
        headers = {"X-Repo-Commit": REVISION, "ETag": hashlib.sha256(hub.files[name]).hexdigest()}
        return http.Response(200, headers=headers, content=hub.files[name])

    monkeypatch.setattr(http.HTTPTransport, "handle_request", answer)
    return hub


def damage(file, position=-100):
    data = bytearray(file.read_bytes())
    data[position] ^= 0x40
    file.write_bytes(data)


def kept_files(tmp_path):
    return {file: file.read_bytes() for file in (tmp_path / "home").glob("*/*")}


def assert_merged(weights, tolerance=0.04):
    merged = weights.for_graphs()[0]
    expected = {"table": BASE["table"], "layer.weight": BASE["layer"] + 1, "bias": BASE["bias"]}
    for name, values in expected.items():
        np.testing.assert_allclose(floats(merged, name), values, atol=tolerance)


def test_a_download_is_merged_and_is_not_fetched_twice(hub, caplog):
    hub.weights().download()
    hub.weights().download()
    assert sorted(hub.fetched) == ["model.safetensors", "tokenizer.json"]
    assert_merged(hub.weights())
    assert "damaged" not in caplog.text


@pytest.mark.parametrize("pattern", ["encoders/*.safetensors", "encoders/*.json", "merged/*"])
def test_downloading_again_repairs_a_damaged_file(hub, tmp_path, pattern):
    hub.weights().download()
    whole = kept_files(tmp_path)
    for file in (tmp_path / "home").glob(pattern):
        damage(file, -10)
    assert kept_files(tmp_path) != whole
    hub.weights().download()
    assert kept_files(tmp_path) == whole


@pytest.mark.parametrize(
    "change",
    [
        lambda file: damage(file, -10),
        lambda file: damage(file, 20),
        lambda file: file.write_bytes(file.read_bytes().replace(b'"I8"', b'"U8"')),
        lambda file: file.write_bytes(file.read_bytes()[:-1]),
        lambda file: save_file(load_file(file), file),
    ],
    ids=["a value", "the header", "a type", "cut short", "saved with no checksum"],
)
def test_loading_never_uses_damaged_merged_weights(hub, tmp_path, caplog, change):
    hub.weights().download()
    for file in (tmp_path / "home/merged").iterdir():
        change(file)
    assert_merged(hub.weights())
    assert caplog.text.count("whodid download") == 2


def test_loading_refuses_a_damaged_base_or_tokenizer(hub, tmp_path):
    weights = hub.weights()
    weights.download()
    for file in kept_files(tmp_path):
        damage(file, -10)
    for load in weights.for_graphs, weights.base.tokenizer_on_disk:
        with pytest.raises(whodid.WhodidError, match=r"some/base is damaged.*whodid download"):
            load()


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_whole_copy_in_the_hugging_face_cache_is_used(hub, tmp_path, is_damaged):
    for name in hub.files:
        huggingface_hub.hf_hub_download("some/base", name, revision=REVISION)
    if is_damaged:
        damage(next((tmp_path / "cache").rglob("model.safetensors")))
    hub.fetched.clear()
    hub.weights().download()
    assert hub.fetched == ["model.safetensors"] * is_damaged
    assert_merged(hub.weights())


def test_what_a_killed_download_left_is_deleted_even_if_the_next_fails(hub, tmp_path):
    left = tmp_path / "home/unfinished/blobs/weights.1234abcd.incomplete"
    left.parent.mkdir(parents=True)
    left.write_bytes(b"half")
    hub.failure = 403
    with pytest.raises(whodid.WhodidError):
        hub.weights().download()
    assert not (tmp_path / "home/unfinished").exists()


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (401, "access was refused.*HF_TOKEN"),
        (403, "access was refused.*proxy"),
        (404, "no such model.*HF_ENDPOINT"),
        (503, "status 503.*later"),
        ("no route to host", "no route to host.*Check the network"),
        (OSError(errno.ENOSPC, "No space left on device"), "No space left.*WHODID_HOME"),
    ],
)
def test_a_failed_download_names_its_cause(hub, failure, message):
    hub.failure = failure
    with pytest.raises(whodid.WhodidError, match=message):
        hub.weights().download()


def test_offline_mode_is_named(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(whodid.WhodidError, match=r"offline mode is on.*HF_HUB_OFFLINE"):
        hub.weights().download()


def test_a_bfloat16_base_merges_in_a_process_that_has_imported_nothing_else(hub, tmp_path):
    halves = {name: values.astype(ml_dtypes.bfloat16) for name, values in BASE.items()}
    hub.files["model.safetensors"] = save(halves)
    weights = hub.weights()
    weights.base.fetch()
    script = "import ast, sys; from whodid.families.encoder.weights import Weights; "
    script += "Weights.restore(ast.literal_eval(sys.argv[1])).for_graphs()"
    subprocess.run([sys.executable, "-c", script, repr(weights.store())], check=True)
    assert_merged(weights, tolerance=0.06)
