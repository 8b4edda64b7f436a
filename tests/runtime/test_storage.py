import io
import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from whodid import WhodidError
from whodid.runtime.storage import FORMAT_VERSION, load_folder, save_folder


@pytest.fixture
def folder(tmp_path):
    save_folder(tmp_path / "model", {"name": "old", "stages": [{"weights": np.arange(50)}]})
    return tmp_path / "model"


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_newer_format_is_refused(folder):
    edit_manifest(folder, lambda manifest: manifest.update(version=manifest["version"] + 1))
    with pytest.raises(WhodidError, match=rf"format version {FORMAT_VERSION + 1}.*Upgrade"):
        load_folder(folder)


def test_a_missing_or_short_array_is_named(folder):
    array = folder / "stages.0.weights.npy"
    array.write_bytes(array.read_bytes()[:-8])
    with pytest.raises(WhodidError, match=r"weights\.npy is cut short"):
        load_folder(folder)
    array.unlink()
    with pytest.raises(WhodidError, match=r"weights\.npy is missing"):
        load_folder(folder)


def test_a_pickled_array_is_never_unpickled(folder):
    np.save(buffer := io.BytesIO(), np.array([{}], object))
    (folder / "stages.0.weights.npy").write_bytes(buffer.getvalue())
    checksum = {"stages.0.weights.npy": sha256(buffer.getvalue()).hexdigest()}
    edit_manifest(folder, lambda manifest: manifest["files"].update(checksum))
    with pytest.raises(WhodidError, match="allow_pickle"):
        load_folder(folder)


def test_nothing_outside_the_folder_is_read(folder):
    (folder.parent / "outside").write_bytes(b"")
    edit_manifest(folder, lambda m: m["files"].update({"../outside": sha256(b"").hexdigest()}))
    with pytest.raises(WhodidError, match="damaged"):
        load_folder(folder)


def test_a_failed_save_keeps_the_old_model(folder, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full_disk)
        with pytest.raises(WhodidError, match="No space left"):
            save_folder(folder, {"name": "new"})
    assert load_folder(folder)["stages"][0]["weights"].tolist() == list(range(50))
    save_folder(folder, {"name": "new"})
    assert load_folder(folder) == {"name": "new"}
    assert list(folder.parent.iterdir()) == [folder]


def test_saving_never_deletes_a_users_files(folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(WhodidError, match=r"notes\.txt"):
        save_folder(folder, {})
    with pytest.raises(WhodidError, match="not a whodid model"):
        save_folder(folder.parent, {})
    assert (folder / "notes.txt").read_text() == "mine"
