"""Fuzz one of whodid's own parsers with atheris (`pip install atheris`).

    python fuzz/parsers.py PARSER [-max_total_time=60] [other libFuzzer flags]

Any input must give a result or a WhodidError. A corpus that reads must also be written, and what
is written must read back with the same words and frames. A failing input is saved as `crash-*`.
"""

import datetime
import logging
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from xml.parsers.expat import ExpatError

import atheris

with atheris.instrument_imports(include=["whodid"]):
    import whodid
    from whodid.families.constituents import templates as phrase_templates
    from whodid.formats import FORMATS, open_corpus
    from whodid.formats.base import Input
    from whodid.formats.documents.office.opendocument import read_opendocument
    from whodid.formats.documents.office.rtf import read_rtf
    from whodid.formats.documents.office.word import read_word
    from whodid.formats.documents.web.snippets import snippet_passages
    from whodid.formats.documents.workbooks.number_formats import formatted
    from whodid.learn.clusters import read_paths
    from whodid.learn.features.template_files import read_templates
    from whodid.learn.features.voice import Voice
    from whodid.metrics.role_maps import read_role_map
    from whodid.roles.head_rules import head_rules
    from whodid.runtime.omissions import Omissions
    from whodid.tasks.crosslingual.links import read_links

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/formats"))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from office import docx, item, odt, paragraph, rtf, run, table, text_box
from pdfs import handwritten
from samples import DIALECTS, OTHERS, SAMPLES

LAYERS = frozenset({"lemma", "pos", "morph", "tree", "label", "clusters", "predicates"})
PAIRS = [(whodid.Sentence(tuple("abc")),) * 2] * 2


def outline(sentences):
    return [
        (len(s.words), s.frames and [len(f.arguments) for f in s.frames])
        for s in sentences
        if s.words
    ]


def corpus(format, path):
    opened = open_corpus(path, format)
    sentences = list(opened)
    for target in dict.fromkeys([opened.format, "jsonl"]):
        # A page that whodid writes is for people to read, and holds more than the sentences.
        if FORMATS[target].write and target != "html":
            whodid.write(sentences, copy := path.with_name("copy"), target)
            try:
                again = list(open_corpus(copy, target).with_unchecked())
            except whodid.WhodidError as error:
                raise AssertionError(f"our own {target} does not read back: {error}") from None
            assert outline(again) == outline(sentences), target


def document_body(read, wrap, path):
    """Fuzz the markup within a file, since a changed byte in a zip archive only fails its check."""
    try:
        list(read(Input("input", data=wrap(path.read_bytes().decode("latin-1")))))
    except whodid.WhodidError as error:
        # A reader reports any exception as damage, but only a parser's or a codec's is that.
        assert isinstance(error.__context__, ExpatError | LookupError | None), error
        assert not isinstance(error.__context__, KeyError | IndexError), error


def snippet(path):
    text = path.read_bytes().decode(errors="replace")
    for passage in snippet_passages(text, Omissions()) or ():
        assert all(sentence.end <= len(text) for sentence in passage.sentences("input"))


def pdf_page(path):
    """Fuzz what a page draws, and so the layout, which is ours. PDFium parses the file."""
    path.write_bytes(handwritten(path.read_bytes(), pages=2))
    list(open_corpus(path, "pdf"))


def number_format(path):
    for value in 0, -1234.5, 42, 1e300, datetime.datetime(2024, 5, 1, 13), datetime.time(1):
        formatted(value, path.read_bytes().decode(errors="replace"))


PAGE = """<meta charset=latin1><nav><a href="#a">Up</a></nav><main><h1>Owls</h1>
<ul><li>Owls <s>eat</s> hunt&nbsp;10<sup>3</sup> mice.<br></ul>
<table><td hidden>a</table><pre>They\r\nhide.</pre>"""
MARKDOWN = "---\na: b\n---\n> - [x] *Owls* [hunt](a)[^1] \\& ~~a~~ <b>`b`\n\n|a|\n|-|\n[^1]: A"
MAIL = """From a Tue Mar  5 09:30:00 2024
Subject: =?utf-8?q?Fw:_a?=
Date: 5 Mar 2024 09:30 +0100
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain; format=flowed; charset=utf-8

Owls \nhunt.\nBo wrote:\n> Do they?\n-- \nA\nFrom: Bo\nSent: 3 May 2020\nTo: A\n\nNo.
--b
Content-Type: text/html
Content-Transfer-Encoding: base64
Content-Disposition: attachment; filename*=utf-8''a.html

PHA+YQ==
--b
Content-Type: message/rfc822

Subject: A\n\nOwls hunt.
--b--"""
DRAWING = """BT /F 10 Tf 12 TL 72 700 Td (1. Owls hunt mice in the long grass of the mea-) Tj
(dow at night:) ' (\\267 they hide) ' /F 6 Tf 4 Ts (2) Tj 0 Ts /F 10 Tf 220 24 Td
[(Table 1:) -900 (ferry) -125 (left)] TJ (Owls . . . . . 3) ' 0 1 -1 0 40 40 Tm (Draft) Tj ET"""
DOCUMENTS = {
    "csv": 'Log\n\nid;text;Date of birth\n1;"Owls\nhunt<br>mice.";2020\n2;"They hide.;\n',
    "tsv": 'ResponseId\tQ1\nResponse ID\tWhy?\nR_1\t"Owls hunt mice."\n',
    "json": '{"id": 1, "a": {"b": [{"text": "Owls hunt.", "c": NaN}, [1], null]}}',
    "text": "Owls shall not: (a) hunt;\n(b) hide (see Sect. 3. Or 4).\n- a:\n  1. pre-\nwar",
    "pdf-page": DRAWING,
    "number-format": '[$-409]#,##0.00_);[Red](0%);"a"00-000;d mmm yy h:mm AM/PM',
    "html": PAGE,
    "snippet": PAGE,
    "markdown": MARKDOWN,
    "mail": MAIL,
    "docx-body": table(item("Owls hunt:", 1), paragraph(run("a", "<w:vanish/>"), text_box(""))),
    "odt-body": "<text:list><text:p>Owls<text:s/><text:note>a</text:note></text:p></text:list>",
    "rtf-body": r"\ls1 Owls {\f1\'e9\u-3?\super 2}{\footnote a}{\field{\*\fldinst TOC}\fldrslt b}",
}

PARSERS = {
    "snippet": snippet,
    "pdf-page": pdf_page,
    "number-format": number_format,
    "docx-body": partial(document_body, read_word, docx),
    "odt-body": partial(document_body, read_opendocument, odt),
    "rtf-body": partial(document_body, read_rtf, rtf),
    **{name: partial(corpus, name) for name, format in FORMATS.items() if format.open},
    "detect": partial(corpus, None),
    "paths": read_paths,
    "links": lambda path: read_links(path, PAIRS),
    "templates": lambda path: read_templates(path, LAYERS, ["role", "link"]),
    "phrase-templates": phrase_templates.read_templates,
    "head-rules": head_rules,
    "voice": Voice.read,
    "role-map": read_role_map,
}


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in PARSERS:
        sys.exit(f"{__doc__}\nParsers: {' '.join(PARSERS)}")
    name = sys.argv[1]
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        (seeds := Path(scratch, "seeds")).mkdir()
        for file, (kind, text) in (SAMPLES | DIALECTS | OTHERS).items():
            if name in (kind, "detect"):
                (seeds / file).write_text(text, "utf-8")
        if name in DOCUMENTS:
            (seeds / name).write_text(DOCUMENTS[name], "utf-8")

        def attempt(data):
            (path := Path(scratch, "input")).write_bytes(data)
            with suppress(whodid.WhodidError):
                PARSERS[name](path)

        atheris.Setup([sys.argv[0], str(seeds), "-timeout=5", *sys.argv[2:]], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
