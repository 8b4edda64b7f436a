"""HTML and Markdown: their prose alone, with offsets in the untouched file."""

import html

import pytest

import whodid

PAGES = {
    "a.html": (
        "<!DOCTYPE html><html><head><title>Log</title><style>p { color: red }</style></head>\r\n"
        "<nav><a>Home</a></nav><h1>Log</h1><p>The skipper <b>lo</b>st\r\n   the caf&eacute;'s "
        "<a href='key.html'>key</a> &amp; map.<script>if (a<b) go()</script> "
        "It&nbsp;sank<!-- x -->."
        "<p hidden>Not this<p>Nor <span style='display: none'><i>any</i></span>that<pre>go()</pre>"
        "<ul><li>One<li>Two</ul>"
    ),
    "a.md": (
        "---\r\ntitle: Log\r\n---\r\n# Log\r\n\r\n> The *skipper* **lost**\r\n> the caf&eacute;'s "
        '[key](key.html "key") \\& map. It![a boat](boat.png) <b>sank</b>.\n\n```\ngo()\n```\n\n'
        "- [x] Nor `that`\n\n| One | Two |\n|---|---|\n\n[key]: key.html\n"
    ),
}
SEEN = ["Log", "The skipper lost the café's key & map.", "It sank.", "Nor that", "One", "Two"]


@pytest.mark.parametrize("name", PAGES)
def test_only_prose_is_read_and_each_word_knows_its_place(name, tmp_path):
    (tmp_path / name).write_bytes(PAGES[name].encode())
    sentences = list(whodid.read(tmp_path / name))
    assert [sentence.text for sentence in sentences] == SEEN
    for sentence in sentences:
        written = [html.unescape(PAGES[name][start:end]) for start, end in sentence.offsets]
        assert [w.replace("</b>", "").lstrip("\\") for w in written] == list(sentence.words)
        assert (sentence.start, sentence.end) == (sentence.offsets[0][0], sentence.offsets[-1][1])


@pytest.mark.parametrize("ending", ["jsonl", "sheet"])
def test_text_and_offsets_survive_a_corpus(ending, tmp_path):
    page = "<p>The driver <b>lost</b> the <i>old</i> key.</p>"
    (tmp_path / "a.txt").write_text(page)
    (sentence,) = whodid.label(whodid.read(tmp_path / "a.txt"), verbs_only=True)
    thing = sentence.frames[0].arguments[-1]
    assert (thing.text, page[thing.start : thing.end]) == ("the old key", "the <i>old</i> key")
    whodid.write(whodid.read(tmp_path / "a.txt"), tmp_path / f"b.{ending}")
    (again,) = whodid.read(tmp_path / f"b.{ending}")
    assert (again.offsets, again.text_of((3, 6))) == (sentence.offsets, "the old key")


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("a.html", "<header><nav><a>Home</a></header><p>It left.<p>It sank."),
        ("a.html", "<div><span hidden>x</div><p hidden>y<div>It left.</div><h2>It sank.</h2>"),
        ("a.html", "<p>It left.<sup>[2]</sup> It sank.<sup><a href=#n>3</a></sup></p>"),
        ("a.md", "It left.[^1]<br>It sank[^note]."),
    ],
)
def test_unclosed_elements_and_footnote_marks_cost_no_prose(name, page, tmp_path):
    (tmp_path / name).write_text(page)
    assert [" ".join(s.words) for s in whodid.read(tmp_path / name)] == ["It left .", "It sank ."]
