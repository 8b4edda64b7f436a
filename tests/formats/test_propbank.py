import json
import tarfile

import pytest

from whodid.core.errors import WhodidError
from whodid.formats.propbank import Alias, Role, Roleset, read_rolesets

POUR = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE frameset SYSTEM "frameset.dtd">
<frameset><predicate lemma="pour">
  <roleset id="pour.01" name="make flow">
    <aliases><alias pos="v">pour</alias><alias pos="v"> pour out </alias><alias pos="n"/></aliases>
    <roles><role n="0" f="pag " descr="the  pourer"/><role n="m" f="" descr="whither"/></roles>
    <example><text>She poured the tea.</text></example>
  </roleset>
  <roleset id="pour.LV" name="light"/>
</predicate></frameset>
"""
EXPECTED = [
    Roleset(
        "pour.01",
        "make flow",
        (Alias("pour", "v"), Alias("pour_out", "v")),
        (Role("0", "PAG", "the pourer"), Role("M", "", "whither")),
    ),
    Roleset("pour.LV", "light", (Alias("pour", ""),), ()),
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "pour.xml").write_text(POUR)
    (tmp_path / "frames" / "frameset.dtd").write_text("reading this would fail <")
    return tmp_path / "frames"


@pytest.fixture
def archive(folder):
    with tarfile.open(folder.with_suffix(".tar.gz"), "w:gz") as archive:
        archive.add(folder, "frames")
    return folder.with_suffix(".tar.gz")


def test_a_folder_an_archive_and_a_file_read_alike(folder, archive, caplog):
    for path in (folder, folder.parent, archive, folder / "pour.xml"):
        assert read_rolesets(path) == EXPECTED
    assert not caplog.messages


def test_a_byte_order_mark_and_crlf_change_nothing(folder):
    (folder / "pour.xml").write_text(POUR, encoding="utf-8-sig", newline="\r\n")
    assert read_rolesets(folder) == EXPECTED


def test_malformed_files_and_repeated_ids_are_reported_and_skipped(folder, caplog):
    (folder / "broken.xml").write_text("<frameset>\n<predicate></frameset>")
    (folder / "spill.xml").write_text(POUR.replace("make flow", "other"))
    assert read_rolesets(folder) == EXPECTED
    assert "broken.xml: skipped" in caplog.messages[0]
    assert "line 2" in caplog.messages[0]
    assert "spill.xml: pour.01 is defined again" in caplog.messages[1]


@pytest.mark.parametrize(
    "example",
    [
        "<example src=a diary>\n<text>Tea & milk</text></example>",
        '<example name="one"><arg n="1">the tea</rel>\n</example><example/>',
        '<example name="empty"/>',
    ],
)
def test_bad_xml_inside_an_example_costs_nothing(folder, example, caplog):
    (folder / "pour.xml").write_text(POUR.replace("<roles>", example + "<roles>"))
    assert read_rolesets(folder) == EXPECTED
    assert not caplog.messages


def test_what_holds_no_frames_is_refused(tmp_path, archive):
    (tmp_path / "empty").mkdir()
    archive.write_bytes(archive.read_bytes()[:200])
    causes = {"empty": "no rolesets", "absent": "cannot be read", archive.name: "not a whole tar"}
    for name, cause in causes.items():
        with pytest.raises(WhodidError, match=f"{name}: .*{cause}"):
            read_rolesets(tmp_path / name)


def test_public_frame_files_have_their_known_counts(shared):
    folder = shared / "conformance" / "formats"
    counts = json.loads((folder / "counts.json").read_text())
    groups = [counts, *(group for group in counts.values() if isinstance(group, dict))]
    files = {name: c for g in groups for name, c in g.items() if name.startswith("frames/")}
    assert len(files) == 8
    for name, expected in files.items():
        rolesets = read_rolesets(folder / name)
        assert len(rolesets) == (folder / name).read_text("utf-8").count("<roleset ")
        if expected["well_formed"]:
            assert len(rolesets) == expected["rolesets"]
            assert sum(len(roleset.roles) for roleset in rolesets) == expected["roles"]
