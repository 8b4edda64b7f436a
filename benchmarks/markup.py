"""The time to read HTML, Markdown, Word, OpenDocument, RTF and mail, beside that of `events`.

    WHODID_DATA=... python benchmarks/markup.py

The documents of the English Web Treebank's dev set are saved in each format, with two sentences to
a paragraph and a word of each in bold. In the mailbox, each document is a message. "Parsing" ends
with passages of text. "Reading" also splits those into sentences and words, as any format must.
"""

import html
import logging
import sys
import time
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryDirectory

from common import data_folder
from splitting import documents

import whodid
from whodid.formats.base import Input
from whodid.formats.documents.mail.mailbox import read_mail
from whodid.formats.documents.office.opendocument import read_opendocument
from whodid.formats.documents.office.rtf import read_rtf
from whodid.formats.documents.office.word import read_word
from whodid.formats.documents.web.markdown import read_markdown
from whodid.formats.documents.web.page import read_webpage

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from office import docx, odt, paragraph, rtf, run


def marked_up(corpus, template, escape=html.escape):
    """Fill a template with each paragraph's first word and the rest of it."""
    halves = (text.partition(" ") for paragraphs in corpus for text in paragraphs)
    return "".join(template.format(escape(first), escape(rest)) for first, _, rest in halves)


def rtf_escape(text):
    return "".join(c if c.isascii() and c not in "\\{}" else rf"\u{ord(c)}?" for c in text)


def mailbox(corpus):
    for paragraphs in corpus:
        message = EmailMessage()
        message["From"], message["Date"] = "a@example.org", "Tue, 05 Mar 2024 09:30:00 +0100"
        message.set_content("\n\n".join(paragraphs))
        yield b"From a@example.org Tue Mar  5 09:30:00 2024\n" + bytes(message) + b"\n"


WORD = paragraph(run("{}", "<w:b/>"), " {}")
ODT = "<text:p><text:span>{}</text:span> {}</text:p>"
RTF = r"\pard\plain{{\b {}}} {}\par "
FORMATS = {
    "html": (read_webpage, lambda corpus: marked_up(corpus, "<p><b>{}</b> {}</p>\n").encode()),
    "md": (read_markdown, lambda corpus: marked_up(corpus, "**{}** {}\n\n", str).encode()),
    "docx": (read_word, lambda corpus: docx(marked_up(corpus, WORD))),
    "odt": (read_opendocument, lambda corpus: odt(marked_up(corpus, ODT))),
    "rtf": (read_rtf, lambda corpus: rtf(marked_up(corpus, RTF, rtf_escape))),
    "mbox": (read_mail, lambda corpus: b"".join(mailbox(corpus))),
}


def seconds(stream, *arguments, repeats=3):
    """Return the least CPU time that it takes to exhaust a stream."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        for _ in stream(*arguments):
            pass
        times.append(time.process_time() - start)
    return min(times)


def main():
    logging.disable()
    corpus = [
        [" ".join(text for text, _ in document[at : at + 2]) for at in range(0, len(document), 2)]
        for document in documents(data_folder() / "en/dev.conllu")
    ]
    print("| Format | Parsing | Reading | Ten times the input, to parse |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        (text := Path(folder, "a.txt")).write_text(marked_up(corpus, "{} {}\n\n", str), "utf-8")
        list(whodid.events("Owls hunt mice."))
        events = seconds(whodid.events, whodid.read(text), repeats=1)
        for ending, (parse, save) in FORMATS.items():
            small, large = Path(folder, f"a.{ending}"), Path(folder, f"b.{ending}")
            small.write_bytes(save(corpus))
            large.write_bytes(save(corpus * 10))
            parsing, reading = seconds(parse, Input(small)), seconds(whodid.read, small)
            growth = seconds(parse, Input(large)) / parsing
            print(f"| {ending} | {parsing / events:.1%} | {reading / events:.1%} | {growth:.1f} |")
        words = sum(len(sentence.words) for sentence in whodid.read(text))
    print(f"\nShares of the {events:.1f} CPU seconds that `events` takes for {words:,} words.")


if __name__ == "__main__":
    main()
