"""Each sentence that is put into a generated document comes out once, or is reported."""

import csv
import html
import json
import random
from email.message import EmailMessage

import pytest
from office import docx, item, odt, paragraph, rtf, run, table, text_box
from workbooks import Sheet, save

import whodid

SUBJECTS = ["The crew", "Zoë", "Smith & Sons", "The café’s owner", "Łukasz"]
DEEDS = ["loaded", "didn't weigh", "sent back", "lost <5 of the nails in"]


def cut(text, rng):
    """Cut text in three at random, as formatting does."""
    first, second = sorted(rng.sample(range(1, len(text)), 2))
    return text[:first], text[first:second], text[second:]


def as_html(text, rng):
    return "{}<x-span>{}</x-span>{}".format(*map(html.escape, cut(text, rng)))


def as_markdown(text, rng):
    words = html.escape(text).split()
    words[1] = rng.choice(["*{}*", "[{}](a.md 'b')", "<b>{}</b>"]).format(words[1])
    return " ".join(words)


def as_runs(text, rng):
    return "".join(run(html.escape(piece), "<w:b/>") for piece in cut(text, rng))


def as_spans(text, rng):
    return "{}<text:span>{}</text:span>{}".format(*map(html.escape, cut(text, rng)))


def as_rtf(text, rng):
    pieces = ("".join(c if c.isascii() else rf"\u{ord(c)}?" for c in p) for p in cut(text, rng))
    return "{}{{\\b {}}}\r\n{}".format(*pieces)


def as_mail(body, rng, subtype="plain"):
    mail = EmailMessage()
    mail.set_content(body, subtype, cte=rng.choice(["base64", "quoted-printable", "8bit"]))
    return bytes(mail)


HTML_SHOWN = [
    "<p>{}",
    "<ul><li>{}</ul>",
    "<table><td>{}</table>",
    "<div><b>{}</div>",
    "<h2>{}</h2>",
]
HTML_UNSEEN = ["<p><del>{}</del></p>", "<div hidden>{}</div>"]
# Each format has a way to write a sentence, places that show it and that do not, and a wrapping.
FORMATS = {
    "a.html": (as_html, HTML_SHOWN, [*HTML_UNSEEN, "<nav>{}</nav>"], lambda body, _: body),
    "a.md": (
        as_markdown,
        ["{}\n\n", "# {}\n", "- {}\n\n", "> 1. {}\n\n", "| {} |\n|-|\n\n", "[^1]: {}\n\n"],
        ["~~{}~~\n\n", "```\n{}\n```\n"],
        lambda body, _: body,
    ),
    "a.docx": (
        as_runs,
        [paragraph("<w:ins>{}</w:ins>"), item("<w:smartTag>{}</w:smartTag>", 1),
         table("<w:p>{}</w:p>"), paragraph(text_box("<w:p>{0}</w:p>"))],
        [paragraph("<w:del>{}</w:del>"), table("<w:p>{}</w:p>", row_properties="<w:del/>")],
        lambda body, _: docx(body),
    ),
    "a.odt": (
        as_spans,
        ["<text:h>{}</text:h>", "<text:list><text:p>{}</text:p></text:list>",
         "<table:table-cell><text:p>{}</text:p></table:table-cell>",
         "<text:p><text:note><text:p>{}</text:p></text:note></text:p>"],
        ['<text:p><text:span text:style-name="hidden">{}</text:span></text:p>'],
        lambda body, _: odt(body),
    ),
    "a.rtf": (
        as_rtf,
        [r"\pard {}\par ", r"\ls1 {}\par ", r"\intbl {}\cell\row ", r"{{\footnote {}}}"],
        [r"{{\strike {}}}\par ", r"{{\footer {}}}"],
        lambda body, _: rtf(body),
    ),
    "plain.eml": (lambda text, _: text, ["{}\n", "{}\n\n", "{} \n"], ["> {}\n"], as_mail),
    "html.eml": (
        as_html,
        HTML_SHOWN,
        [*HTML_UNSEEN, "<blockquote type=cite>{}</blockquote>"],
        lambda body, rng: as_mail(body, rng, "html"),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", FORMATS)
def test_each_sentence_comes_out_once_or_is_reported(name, sentences_of, caplog):
    write, shown_places, unseen_places, wrap = FORMATS[name]
    for seed in range(25):
        rng, body, shown, has_unseen = random.Random(seed), "", [], False
        for number in range(rng.randint(1, 15)):
            text = f"{rng.choice(SUBJECTS)} {rng.choice(DEEDS)} crate {number} today."
            is_shown = not number or rng.random() < 0.85
            body += rng.choice(shown_places if is_shown else unseen_places).format(write(text, rng))
            shown += [text] * is_shown
            has_unseen |= not is_shown
        caplog.clear()
        sentences = sentences_of(name, wrap(body, rng))
        assert sorted(sentence.text for sentence in sentences) == sorted(shown), seed
        assert ("Left out" in caplog.text) == has_unseen, seed
        if name in ("a.html", "a.md"):
            assert all(body[s.start] == s.text[0] and body[s.end - 1] == "." for s in sentences)


def save_table(path, grid, rng):
    names, rows = grid[0], [dict(zip(grid[0], cells, strict=True)) for cells in grid[1:]]
    if path.suffix == ".json":
        whole = rng.choice([rows, {"results": rows}, {n: [row[n] for row in rows] for n in names}])
        path.write_text(json.dumps(whole, indent=rng.choice([None, 1])))
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, rows)))
    elif path.suffix == ".parquet":
        parquet = pytest.importorskip("pyarrow.parquet")
        parquet.write_table(pytest.importorskip("pyarrow").Table.from_pylist(rows), path)
    else:
        grid = rng.choice([[], [["Harbour log"], []]]) + grid
        grid.insert(rng.randint(len(grid) - len(rows), len(grid)), [])
        if path.suffix not in (".csv", ".tsv"):
            return save(path, Sheet("Log", grid))
        with path.open("w", encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]), newline="") as f:
            separator = "\t" if path.suffix == ".tsv" else rng.choice(",;|")
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            csv.writer(f, delimiter=separator, quoting=quoting).writerows(grid)


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "xls", "ods"])
def test_each_sentence_of_a_table_comes_out_once_with_its_id(ending, tmp_path):
    for seed in range(20):
        rng, expected = random.Random(seed), []
        order = rng.sample(range(3), 3)
        grid = [["id", rng.choice(["text", "Comment", "story"]), "crates"]]
        for row in range(rng.randint(1, 8)):
            ends = rng.choices(["today.", 'in the "Ada", at last.', "today; it rained."], k=3)
            texts = [f"{rng.choice(SUBJECTS)} {rng.choice(DEEDS)} it {end}" for end in ends]
            del texts[rng.randint(1, 3) :]
            grid.append([f"k{row}", rng.choice([" ", "\n"]).join(texts), rng.randint(0, 99)])
            expected += [(f"k{row}", text) for text in texts]
        path = tmp_path / f"{seed}.{ending}"
        save_table(path, [[cells[at] for at in order] for cells in grid], rng)
        assert [(s.document, s.text) for s in whodid.read(path)] == expected, seed


def test_each_sentence_of_plain_text_comes_out_once(texts_of):
    for seed in range(25):
        rng = random.Random(seed)
        texts = [f"{rng.choice(SUBJECTS)} {rng.choice(DEEDS)} crate {n} today." for n in range(12)]
        body = "".join(text + rng.choice([" ", "  ", "\n", "\r\n", "\n\n"]) for text in texts)
        assert texts_of("a.txt", body.encode(rng.choice(["utf-8", "utf-16"]))) == texts, seed
