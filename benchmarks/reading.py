"""Reading the same prose in every format: its share of the time of `events`, and how it grows.

    WHODID_DATA=... python benchmarks/reading.py [ENDING...]

The prose is that of the English Web Treebank's dev set, with two sentences to a paragraph or a row.
Reading ends with sentences that are split into words. `events` is timed once, on sentences
that have been read. A format's share is its time over the sum of the two.
"""

import csv
import html
import json
import logging
import sys
import textwrap
import time
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import data_folder
from splitting import documents

import whodid

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import pdfs
import workbooks
from office import docx, odt, paragraph, rtf, run

LINES_A_PAGE = 55


def paragraphs_of(corpus):
    return [text for paragraphs in corpus for text in paragraphs]


def rows_of(corpus):
    return [{"id": number, "text": text} for number, text in enumerate(paragraphs_of(corpus))]


def grid_of(corpus):
    return [["id", "text"], *(list(row.values()) for row in rows_of(corpus))]


def save_text(path, corpus):
    path.write_text("\n\n".join(paragraphs_of(corpus)), "utf-8")


def save_csv(path, corpus):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(grid_of(corpus))


def save_json(path, corpus):
    path.write_text(json.dumps(rows_of(corpus), indent=2))


def save_json_lines(path, corpus):
    path.write_text("\n".join(map(json.dumps, rows_of(corpus))))


def save_workbook(path, corpus):
    workbooks.save(path, workbooks.Sheet("Prose", grid_of(corpus)))


def save_parquet(path, corpus):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows_of(corpus)), path)


def save_pdf(path, corpus):
    lines = [line for text in paragraphs_of(corpus) for line in [*textwrap.wrap(text, 90), ""]]
    pages = (lines[at : at + LINES_A_PAGE] for at in range(0, len(lines), LINES_A_PAGE))
    path.write_bytes(pdfs.drawn(*(pdfs.column(60, 60, *page) for page in pages)))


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
MARKUP = {
    "html": lambda corpus: marked_up(corpus, "<p><b>{}</b> {}</p>\n").encode(),
    "md": lambda corpus: marked_up(corpus, "**{}** {}\n\n", str).encode(),
    "docx": lambda corpus: docx(marked_up(corpus, WORD)),
    "odt": lambda corpus: odt(marked_up(corpus, ODT)),
    "rtf": lambda corpus: rtf(marked_up(corpus, RTF, rtf_escape)),
    "mbox": lambda corpus: b"".join(mailbox(corpus)),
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


def save_markup(path, corpus):
    path.write_bytes(MARKUP[path.suffix[1:]](corpus))


SAVERS = {
    "txt": save_text,
    "csv": save_csv,
    "json": save_json,
    "jsonl": save_json_lines,
    **dict.fromkeys(("xlsx", "xls", "ods"), save_workbook),
    "parquet": save_parquet,
    "pdf": save_pdf,
    **dict.fromkeys(MARKUP, save_markup),
}


def main():
    logging.disable()
    corpus = [
        [" ".join(text for text, _ in document[at : at + 2]) for at in range(0, len(document), 2)]
        for document in documents(data_folder() / "en/dev.conllu")
    ]
    with TemporaryDirectory() as folder:
        save_text(text := Path(folder, "prose.txt"), corpus)
        sentences = list(whodid.read(text))
        words = sum(len(sentence.words) for sentence in sentences)
        list(whodid.events("Owls hunt mice."))
        events = seconds(partial(whodid.events, threads=1), sentences, repeats=1)
        print(f"`events` takes {events:.1f} CPU seconds for {words:,} words.\n")
        print("| Format | Words a CPU second | Share of `events` | Ten times the input takes |")
        print("|---|---|---|---|")
        for ending in sys.argv[1:] or SAVERS:
            small, large = Path(folder, f"small.{ending}"), Path(folder, f"large.{ending}")
            SAVERS[ending](small, corpus)
            SAVERS[ending](large, corpus * 10)
            once = seconds(whodid.read, small)
            # The small file is read ten times over, so that a busy machine slows both sides alike.
            tenfold = sum(seconds(whodid.read, small, repeats=1) for _ in range(10))
            growth = 10 * seconds(whodid.read, large, repeats=1) / tenfold
            cells = f"{words / once:,.0f} | {once / (once + events):.1%} | {growth:.1f} times"
            print(f"| {ending} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
