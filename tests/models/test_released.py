"""Models that a release stored open, label as they did, and train on.

The archives are small models trained on made-up sentences, each with the output that it gave when
it was stored. Never rebuild one. A new format version or kind of stage adds another.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from safetensors.numpy import load

import whodid
from whodid.formats.project.labels import entries
from whodid.runtime.storage import load_folder

STORED = ["joint-1", "supervised-1", "dmv-1", "phrases-1", "kernel-1", "crf-1", "encoder-1"]
STORED += ["particles-1"]  # with joint labels too
STORED += ["encoder-2"]
STORED += ["encoder-3"]  # with its own widths, and a prototype that overrules the network's sense


def decisions(sentences, general=lambda frame, role: None):
    """Everything but the probabilities, whose last digit may differ between processors.

    The stored output does not say which senses were guessed, nor what their roles mean in general.
    """
    return [
        (s.tags, s.lemmas, s.morphology, s.relations, a.role, a.head, description, predicate)
        for s in sentences
        for f in s.frames
        for predicate in [replace(f.predicate, guessed=False)]
        for a in f.arguments
        for description in [a.description or general(f, a.role)]
    ]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_model_gives_its_old_output(name, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"{name}.zip"), tmp_path)
    expected = list(whodid.read(tmp_path / "expected.jsonl"))
    given = [replace(s, frames=None) if s.phrases else s.words for s in expected]
    model = whodid.load(tmp_path / "model")
    found, rolesets = list(model.label(given)), model.rolesets
    describes = any(stage.frame_files is not None for stage in model.stages)

    def general(frame, role):
        is_unlisted = describes and frame.predicate.sense not in rolesets
        return rolesets.description(None, role) if is_unlisted else None

    assert decisions(found) == decisions(expected, general) != []
    assert [(s.heads, s.phrases) for s in found] == [(s.heads, s.phrases) for s in expected]
    assert whodid.score(expected, found, match="span").arguments.f1 == 100
    new, old = (
        [a.probability for s in side for f in s.frames for a in f.arguments]
        for side in (found, expected)
    )
    assert new == pytest.approx(old, abs=0.03 if "encoder" in name else 1e-3)  # int8 kernels vary


def test_a_stored_encoder_trains_on(tmp_path, monkeypatch):
    """It is shown one active clause, so it can only remember the passive ones."""
    for package in ("onnx", "transformers", "torch"):
        pytest.importorskip(package, reason="needs the encoder extra")
    from whodid.families.encoder import widths

    # Users' models of this format have the released widths. The archive's are narrower.
    assert widths.Widths.restore(None) == (192, 128, 64, 32)
    archived = {"pair": 24, "arc": 16, "sense": 8, "boundary": 8}
    monkeypatch.setattr(widths, "BEFORE_FORMAT_3", archived)
    shutil.unpack_archive(Path(__file__).with_name("encoder-1.zip"), tmp_path)
    expected = list(whodid.read(tmp_path / "expected.jsonl"))
    model = whodid.train(expected[:1] * 2, from_model=tmp_path / "model", epochs=1, threads=1)
    model.save(tmp_path / "next")
    found = list(whodid.load(tmp_path / "next").label([s.words for s in expected]))
    for match in ("head", "span"):
        assert whodid.score(expected, found, match=match).arguments.f1 == 100
    old, new = (load_folder(tmp_path / name)["stages"][0]["network"] for name in ("model", "next"))
    before, after = load(old["blueprint"]["weights"]), load(new["weights"]["packed"])
    assert 0 < abs(after["pairs.word.weight"] - before["pairs.word.weight"]).max() < 0.01


def test_an_encoder_of_format_3_trains_on_with_its_widths(tmp_path):
    for package in ("onnx", "transformers", "torch"):
        pytest.importorskip(package, reason="needs the encoder extra")
    shutil.unpack_archive(Path(__file__).with_name("encoder-3.zip"), tmp_path)
    expected = list(whodid.read(tmp_path / "expected.jsonl"))
    model = whodid.train(expected[:1] * 2, from_model=tmp_path / "model", epochs=1, threads=1)
    found = list(model.label([s.words for s in expected]))
    assert whodid.score(expected, found, match="span").arguments.f1 == 100
    assert model.stages[0].network.widths == (28, 12, 10, 6)


def test_a_stored_project_keeps_each_annotators_labels(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("project-1.zip"), tmp_path)
    project = tmp_path / "project.whodid"
    assert list(whodid.read(project)) == list(whodid.read(tmp_path / "expected.jsonl")) != []
    both = {"first", "second"}
    assert [set(entry.done) for entry in entries(project)] == [both, both, {"first"}, set()]
