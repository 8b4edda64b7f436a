"""What all readers of documents share: passages, places, documents within a file, attachments."""

import json
import zipfile

import pytest

import whodid
from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats import FORMATS, registry
from whodid.formats.base import Input
from whodid.formats.documents.archives import open_zip, zip_names
from whodid.formats.documents.passages import Attachment, Document, Passage, with_lines
from whodid.runtime.omissions import summing_omissions


def places(passage):
    return [(s.text, s.place.page, s.place.line) for s in passage.sentences("a")]


def test_each_sentence_has_the_page_and_line_where_it_begins():
    passage = Passage("The ferry left. It crossed ", page=3)
    passage.move_to(page=4)
    passage.add("the bay. It docked.")
    assert [page for _, page, _ in places(passage)] == [3, 3, 4]
    passage = Passage(line=7)
    passage.add_lines("The ferry left and\r\ncrossed the bay. It docked.\rIt rusted.")
    assert [line for _, _, line in places(passage)] == [7, 8, 9]


def test_offsets_and_lines_follow_the_source():
    source = "<p>\n  Bo &amp; Al\n   left.\nThey <b>sa</b>ng.[1]"
    passage = Passage()
    for start, end in (3, 9), (9, 14), (14, 32), (35, 37), (41, 47):
        if source[start] == "&":
            passage.add("&", start, end)
        else:
            passage.add_collapsed(source[start:end], start)
    passage.truncate(len(passage) - 3)
    (passage,) = with_lines([passage], source)
    assert places(passage) == [("Bo & Al left.", None, 2), ("They sang.", None, 4)]
    written = [source[a:b] for sentence in passage.sentences("a") for a, b in sentence.offsets]
    assert written == ["Bo", "&amp;", "Al", "left", ".", "They", "sa</b>ng", "."]


def read_box(file):
    """A toy mailbox: a line of JSON for each message."""
    for line in file.text().splitlines()[1:]:
        name, text, attached = json.loads(line)
        yield Document(name, {"date": "2020-01-02"})
        yield Passage(text, page=2)
        file.leave_out("signatures")
        yield from (Attachment(key, value.encode()) for key, value in attached.items())


def box(*messages):
    return "\n".join(["BOX", *map(json.dumps, messages)])


@pytest.fixture
def mailbox(monkeypatch, tmp_path):
    format = registry._document(read_box, accepts=lambda file: file.head.startswith(b"BOX\n"))
    monkeypatch.setitem(FORMATS, "box", format)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "a.txt"


def test_documents_and_attachments_have_their_ids_and_fields(mailbox, caplog):
    attached = {"n.csv": "id,text\n7,The pump leaked.\n", "p.bin": "\0\0\1"}
    mailbox.write_text(box(["m1", "Bo wrote.", attached], ["m2", "Al replied.", {}]))
    with summing_omissions():
        sentences = [*whodid.read("a.txt"), *whodid.read("a.txt")][:3]
    assert [(s.document, s.place, s.extra["date"]) for s in sentences] == [
        ("m1", Place("a.txt", page=2), "2020-01-02"),
        ("m1/n.csv/7", Place("a.txt/n.csv", 2), "2020-01-02"),
        ("m2", Place("a.txt", page=2), "2020-01-02"),
    ]
    assert [r.message for r in caplog.records if r.levelname == "WARNING"] == [
        "Left out: signatures (4); attachments that cannot be read (2)."
    ]


def test_attachments_nest_only_to_the_limit(mailbox, monkeypatch):
    monkeypatch.setattr(limits, "DEEPEST_ATTACHMENT", 1)
    inner = box(["m2", "Al replied.", {"b.txt": "Cy sang."}])
    mailbox.write_text(box(["m1", "Bo wrote.", {"inner": inner}]))
    with pytest.raises(WhodidError, match="nested past the limit"):
        list(whodid.read("a.txt"))


def test_a_place_survives_json_lines(mailbox):
    mailbox.write_text(box(["m1", "Bo wrote.", {"b.txt": "\nCy sang."}]))
    whodid.write(whodid.read("a.txt"), "b.jsonl")
    whodid.write(whodid.read("b.jsonl"), "c.jsonl")
    found = [sentence.place for sentence in whodid.read("c.jsonl")]
    assert found == [Place("a.txt", page=2), Place("a.txt/b.txt", line=2)]


def test_an_archive_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", " " * 5000)
    file = Input("a.zip", data=(tmp_path / "a.zip").read_bytes())
    assert zip_names(file) == ["a.xml"]
    monkeypatch.setattr(limits, "LARGEST_UNPACKED", 4999)
    with pytest.raises(WhodidError, match="unpacked"), open_zip(file, "an archive"):
        pass
