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


STORY = "<p>" + "The tide rose and the crew moved the crates to the shed. " * 12 + "</p>"
STORY_SEEN = ["The tide rose and the crew moved the crates to the shed."] * 12


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ("<p>Fees fell to £<x-sum>3</x-sum> a <o:p>day</o:p>.", ["Fees fell to £3 a day."]),
        ("<ul><li hidden><b>Old<li>It left.</ul><![if x]><p>It sank.", ["It left.", "It sank."]),
        ("<p>It sank in 1999<a href=#n><sup>4</sup></a>.<a href=#m>[5]</a>", ["It sank in 1999."]),
        ("<p>It sank.<sup>1,2</sup> We left<sup>3</sup>.", ["It sank.", "We left."]),
        ("<p>The 2<sup>nd</sup> held 10<sup>3</sup> m<sup>2</sup>.", ["The 2nd held 10³ m²."]),
        ("<p>See part <a href=#s3>3</a> of it.", ["See part 3 of it."]),
        ("<p>Bo <del>sold</del><ins>kept</ins> it.", ["Bo kept it."]),
        ("<p>Bo <i style='text-decoration: line-through'>sold</i> kept it.", ["Bo kept it."]),
        (
            "<style>.a, .b {display: none} .b.open {display: block} "
            "@media print {.c {display: none}} .d {text-decoration: line-through}</style>"
            "<p class=a>No.<p class='b open'>It sank.<p class=c>Bo <i class=d>sold</i> kept it.",
            ["It sank.", "Bo kept it."],
        ),
        ("<header><h1>Ferry sinks</h1><p>Log in</header><p>We left.", ["Ferry sinks", "We left."]),
        ("<pre>It sank at\ndawn.\n\nWe left.</pre>", ["It sank at dawn.", "We left."]),
        ("<pre>for (i = 0; i < n; i++) { go(i); }</pre><p>It sank.", ["It sank."]),
        ("<?xml version='1.0'?><html><head><title/></head><body><p>It sank.</p>", ["It sank."]),
        ("<font size=2>It sank. " * 1500, ["It sank."] * 1500),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_page_reads_as_a_browser_shows_it(page, seen, texts_of):
    assert texts_of("a.html", page) == seen


@pytest.mark.parametrize(
    "furniture",
    [
        "<ul><li><a href=/a>Log in</a><li><a href=/b>Contact the team</a></ul>",
        "<div><a href=/a>Buy tickets</a> | <a href=/b>Find a port</a></div>",
        "<div class=cookie-banner>We use cookies to improve this site. We sell them.</div>",
        "<div role=navigation>Choose a section.</div>",
        "<footer>" + "The company accepts no liability for anything at all. " * 20 + "</footer>",
        "<aside><p>Readers also bought a boat.</aside>",
    ],
    ids=lambda page: page[:20],
)
def test_furniture_is_left_out_and_counted(furniture, texts_of, caplog):
    assert texts_of("a.html", f"{furniture}<p>The ferry left the pier.") == [
        "The ferry left the pier."
    ]
    assert "menus and other parts around a page's content (1)" in caplog.text


@pytest.mark.parametrize(
    "page",
    [
        "<div class=sidebar-layout>{}</div>",
        "<div class=modal><main>{}</main></div><p>Close",
        "<nav><a href=/>Home</a>{}",
        "<section id=related-parties>{}</section>",
        "<article class='tag-cookies'><aside>{}</aside></article>",
        "<noscript>{}</noscript>",
    ],
)
def test_content_that_only_seems_furniture_is_read(page, texts_of):
    assert texts_of("a.html", page.format(STORY)) == STORY_SEEN


def test_teasers_go_but_links_that_say_something_stay(texts_of):
    page = (
        f"{STORY}<p><a href=/a>The port fined the owner.</a><p>The port now bans:"
        "<ul><li><a href=/b>open fires</a></ul>"
        + "<h3><a href=/c>Storm hits coast</a></h3><p>Winds tore off roofs." * 3
        + "<h3><a href=/d>More</a></h3>"
    )
    stays = ["The port fined the owner.", "The port now bans:", "open fires"]
    assert texts_of("a.html", page) == STORY_SEEN + stays


def test_offsets_and_lines_follow_text_that_the_parser_moves(sentences_of):
    page = (
        "<p title='a > It sank'>\r\nIt left.<table><tr><td>It sank.</td></tr>\r\nIt sank.</table>"
    )
    found = [(s.start, s.place.line) for s in sentences_of("a.html", page)]
    in_cell, moved = page.index("<td>") + 4, page.rindex("It")
    assert sorted(found) == [(page.index("It left"), 2), (in_cell, 2), (moved, 3)]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ("<meta charset=windows-1251>", "cp1251", "Паром ушёл."),
        ('<meta content="text/html; charset=ISO-8859-1">', "cp1252", "Zoë’s boat left."),
        ("<?xml version='1.0' encoding='Shift_JIS'?>", "shift_jis", "船が出た。"),
        ("<!-- <meta charset=koi8-r> --><meta charset=cp1250>", "cp1250", "Łódź płynie."),
        ("<meta charset=windows-1252>", "utf-8", "Zoë’s boat left."),
        ("<meta charset=windows-1252>", "utf-8-sig", "Zoë’s boat left."),
        ("<meta charset=utf-16>", "utf-8", "Zoë’s boat left."),
    ],
)
def test_a_page_declares_its_encoding(declaration, encoding, text, texts_of):
    assert texts_of("a.html", f"{declaration}<p>{text}".encode(encoding)) == [text]


def test_the_users_encoding_outranks_the_declaration(texts_of):
    page = "<meta charset=windows-1252><p>Паром ушёл.".encode("cp1251")
    assert texts_of("a.html", page, encoding="cp1251") == ["Паром ушёл."]


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        (
            "".join(f"{'  ' * n}- It sank.\n" for n in range(40)) + "\nWe left.",
            [*["It sank."] * 40, "We left."],
        ),
        ("---\ntags:\n- a\nname: b\n...\nIt sank.\n\n---\n\nWe left.", ["It sank.", "We left."]),
        ('+++\ntitle = "Log"\n[extra]\nx = [\n 1,\n]\n+++\nIt sank.', ["It sank."]),
        ("---\nAlert: it sank.\n\nWe left.\n\n---\n", ["Alert: it sank.", "We left."]),
        ("It sank.[^a]\n\n[^a]: Twice.\n\n    We left.", ["It sank.", "Twice.", "We left."]),
        ("Bo ~~sold~~ kept <i hidden>all</i> it<style>p {}</style>.", ["Bo kept it."]),
        (
            "Put List<String> in a <title> tag.\n\nWe left.",
            ["Put List<String> in a <title> tag.", "We left."],
        ),
        ("<iframe src='a.html' />\n\nIt sank.", ["It sank."]),
        ("> <div>It sank\n> at dawn.</div>", ["It sank at dawn."]),
        ("> [!NOTE]\n> It sank.\n\n!!! tip\n    We left.", ["Note", "It sank.", "Tip", "We left."]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_markdown_reads_as_it_is_rendered(source, seen, texts_of):
    assert texts_of("a.md", source) == seen


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<div>" * 6000),
        ("a.html", "<ul><li>" * 3000),
        ("a.html", "".join(f"<p><b id={n}>x" for n in range(3000))),
        ("a.md", "> " * 200 + "It sank."),
        ("a.md", "".join(f"{'  ' * n}- It sank.\n" for n in range(60))),
    ],
    ids=["div", "list", "formatting", "quotation", "items"],
)
def test_nesting_past_the_limit_is_refused(name, source, texts_of):
    with pytest.raises(whodid.WhodidError, match=rf"{name}.* the limit of"):
        texts_of(name, source)
