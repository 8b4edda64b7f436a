"""A model folder from anyone: it runs no code, takes in no private file, and overruns no array.

Each change here has its checksum put right, as a stranger's would.
"""

import hashlib
import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import whodid
from whodid.runtime.storage import load_folder, save_folder

WORDS = [["The", "owl", "opened", "the", "jar", "today", "."]]


def unpacked(name, folder):
    shutil.unpack_archive(Path(__file__).with_name(f"{name}.zip"), folder)
    return folder / "model"


def put(model, name, data):
    (model / name).write_bytes(data)
    manifest = json.loads((model / "manifest.json").read_text())
    manifest["files"][name] = hashlib.sha256(data).hexdigest()
    (model / "manifest.json").write_text(json.dumps(manifest))


class Payload:
    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return Path.touch, (self.mark,)


def test_a_pickled_array_is_not_run(tmp_path):
    model, held = unpacked("joint-1", tmp_path), io.BytesIO()
    np.save(held, np.array([Payload(tmp_path / "ran")]), allow_pickle=True)
    put(model, next(model.glob("*.npy")).name, held.getvalue())
    with pytest.raises(whodid.WhodidError, match="damaged"):
        whodid.load(model)
    assert not (tmp_path / "ran").exists()


def test_an_array_that_claims_a_vast_size(tmp_path):
    model, held = unpacked("joint-1", tmp_path), io.BytesIO()
    header = {"descr": "<i2", "fortran_order": False, "shape": (10**15,)}
    np.lib.format.write_array_header_1_0(held, header)
    put(model, next(model.glob("*.npy")).name, held.getvalue())
    with pytest.raises(whodid.WhodidError, match="damaged"):
        whodid.load(model)


def as_links(model, cache):
    """As a download cache keeps it: each file a link to a blob that is named by its hash."""
    cache.mkdir()
    for file in list(model.iterdir()):
        blob = file.replace(cache / hashlib.sha256(file.read_bytes()).hexdigest())
        file.symlink_to(os.path.relpath(blob, model))


def test_a_folder_of_links_loads_and_its_checksums_are_verified(tmp_path):
    model = unpacked("joint-1", tmp_path)
    expected = list(whodid.load(model).label(WORDS, predicates="find"))
    as_links(model, tmp_path / "blobs")
    assert list(whodid.load(model).label(WORDS, predicates="find")) == expected
    (model / "model.json").resolve().write_text("{}")
    with pytest.raises(whodid.WhodidError, match="checksum differs"):
        whodid.load(model)


@pytest.mark.parametrize("name", ["model.json", "manifest.json"])
@pytest.mark.parametrize("kind", ["file", "pipe"])
def test_a_link_brings_in_nothing_that_the_models_maker_did_not_have(tmp_path, name, kind):
    model, private = unpacked("joint-1", tmp_path), tmp_path / "private"
    private.write_text('{"diary": "hidden"}') if kind == "file" else os.mkfifo(private)
    (model / name).unlink()
    (model / name).symlink_to(private)
    with pytest.raises(whodid.WhodidError, match="damaged") as refusal:
        whodid.load(model)
    assert "hidden" not in str(refusal.value)


def test_a_manifest_cannot_name_a_file_outside_the_folder(tmp_path):
    model = unpacked("joint-1", tmp_path / "second")
    put(model, "../outside", b"")
    with pytest.raises(whodid.WhodidError, match="outside is missing"):
        whodid.load(model)


def stage(stored, kind):
    return next(stage for stage in stored["stages"] if stage["kind"] == kind)


def shorter(holder, key):
    holder[key] = holder[key][:-1]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("joint-1", lambda m: shorter(stage(m, "roles")["weights"], "vector")),
        ("joint-1", lambda m: stage(m, "roles")["weights"].update(bits=30)),
        ("joint-1", lambda m: stage(m, "roles")["decoder"]["roles"].__setitem__(0, 7)),
        (
            "joint-1",
            lambda m: stage(m, "roles").update(
                prior=[float("nan")] * len(stage(m, "roles")["prior"])
            ),
        ),
        ("dmv-1", lambda m: shorter(stage(m, "grammar"), "root")),
        ("supervised-1", lambda m: stage(m, "parser").update(head_classes=[1] * 600)),
        (
            "kernel-1",
            lambda m: stage(m, "phrases")["classifier"]["labeller"]["trees"]["children"].fill(
                10**9
            ),
        ),
        ("encoder-1", lambda m: stage(m, "encoder")["network"]["splitter"].update(window=10**9)),
        ("encoder-1", lambda m: shorter(stage(m, "encoder")["network"]["splitter"], "definition")),
    ],
)
def test_values_that_would_mislead_a_kernel_are_refused(tmp_path, name, change):
    stored = load_folder(model := unpacked(name, tmp_path))
    change(stored)
    save_folder(model, stored)
    with pytest.raises(whodid.WhodidError, match="damaged"):
        whodid.load(model)


@pytest.fixture
def onnx():
    return pytest.importorskip("onnx", reason="needs the encoder extra")


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_graph_cannot_take_weights_from_another_file(onnx, tmp_path, monkeypatch, is_absolute):
    monkeypatch.chdir(tmp_path)
    model, name = unpacked("encoder-1", tmp_path), "stages.0.network.scorer.bin"
    graph = onnx.load_from_string((model / name).read_bytes())
    tensor = max(graph.graph.initializer, key=lambda initializer: len(initializer.raw_data))
    Path("private").write_bytes(tensor.raw_data)
    location = str(tmp_path / "private") if is_absolute else "private"
    onnx.external_data_helper.set_external_data(tensor, location)
    tensor.ClearField("raw_data")
    put(model, name, graph.SerializeToString())
    with pytest.raises(whodid.WhodidError, match="damaged"):
        whodid.load(model)


def test_a_graph_whose_outputs_do_not_fit_never_reaches_a_kernel(onnx, tmp_path):
    model, name = unpacked("encoder-1", tmp_path), "stages.0.network.scorer.bin"
    graph = onnx.load_from_string((model / name).read_bytes())
    graph.graph.output[-1].CopyFrom(graph.graph.output[0])  # a few sense scores, in place of arcs
    put(model, name, graph.SerializeToString())
    with pytest.raises(whodid.WhodidError, match="has the shape"):
        list(whodid.load(model).label(WORDS, predicates="find"))
