"""Each sentence that is put into a generated document comes out once, or is reported."""

import html
import random
from email.message import EmailMessage

import pytest
from office import docx, item, odt, paragraph, rtf, run, table, text_box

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
