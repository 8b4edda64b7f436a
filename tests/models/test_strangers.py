"""A model folder from anyone: it runs no code, reads nothing outside itself, and overruns no array.

Each change here has its checksum put right, as a stranger's would.
"""

import hashlib
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import whodid
from whodid.core.storage import load_folder, save_folder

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


def test_files_outside_the_folder_are_not_read(tmp_path):
    model = unpacked("joint-1", tmp_path)
    (model / "model.json").rename(tmp_path / "outside")
    (model / "model.json").symlink_to(tmp_path / "outside")
    with pytest.raises(whodid.WhodidError, match="link to outside"):
        whodid.load(model)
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
    tensor = max(graph.graph.initializer, key=lambda own: len(own.raw_data))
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
