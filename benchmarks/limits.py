"""What it costs to be refused, just past each limit of docs/large-corpora.md.

    python benchmarks/limits.py [WORD...]

Words pick the rows whose names hold them. It needs no corpus. It fails if a refusal takes more
than its budget, or gives anything but one message, or if a limit has no row here.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from common import WHODID

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from pdfs import handwritten
from workbooks import save_ods

ROOT = Path(__file__).resolve().parents[1]
BUDGET = 2, 500  # CPU seconds and megabytes


def stated_limits():
    section = (ROOT / "docs/large-corpora.md").read_text("utf-8").partition("## Limits")[2]
    refused = section.partition("These are not refused")[0]
    rows = re.findall(r"(?m)^\| ([^|]+) \| ([\d,]+) \|", refused)
    return {what: int(limit.replace(",", "")) for what, limit in rows}


def written(name, *parts):
    """Each part is a text and how often it comes. Nothing is held, since a child counts that."""
    with (gzip.open if name.endswith(".gz") else open)(name, "wt", encoding="utf-8") as file:
        for text, count in parts:
            for done in range(0, count, 10_000):
                file.write(text * min(10_000, count - done))
    return name


def line(name, word="a ", before=""):
    return lambda limit: ["convert", written(name, (before, 1), (word, limit // len(word) + 1))]


def piped(limit):
    return ["convert", "<", line("line")(limit)[1]]


def record(name, row):
    return lambda limit: ["convert", written(name, (row, limit + 1))]


def nested_json(limit):
    parts = ('{"words": [], "x": ', 1), ("[", limit), ("]", limit), ("}", 1)
    return ["convert", written("deep.jsonl", *parts)]


def cell(limit):
    parts = ('id,text\n1,Owls hunt mice.\n2,"', 1), ("Owls do\n", limit // 8 + 1), ('"\n', 1)
    return ["convert", written("a.csv", *parts)]


def page(name, row):
    return lambda limit: ["convert", written(name, (row, limit // len(row) + 1))]


def workbook(limit):
    piece = bytes(2**24)
    with (
        ZipFile("a.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w", force_zip64=True) as part,
    ):
        for _ in range(limit // len(piece) + 1):
            part.write(piece)
    return ["convert", "a.xlsx"]


def sheet(rows, columns):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>a</text:p>'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-cell>'
    save_ods(Path("a.ods"), f"<table:table>{row}</table:table-row></table:table>")
    return ["convert", "a.ods"]


def nested(name, opening):
    return lambda limit: ["convert", written(name, (opening, limit + 1))]


def nested_word_file(limit):
    with ZipFile("a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<w:sdt>" * (limit + 1))
    return ["convert", "a.docx"]


def message_with(*attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Owls"
    for name, content in attachments:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return bytes(message)


def attachments(limit):
    Path("a.eml").write_bytes(message_with(*[("a.txt", b"Owls hunt.")] * (limit + 1)))
    return ["convert", "a.eml"]


def nested_attachments(limit):
    message = message_with()
    for _ in range(limit + 1):
        message = message_with(("a.eml", message))
    Path("a.eml").write_bytes(message)
    return ["convert", "a.eml"]


def json_object(limit):
    return ["convert", written("a.json", ('{"a": [\n', 1), ("1,\n", limit), ("1]}\n", 1))]


def nested_tree(limit):
    return ["convert", written("deep.ptb", ("(S ", limit + 1), ("(NN a)", 1), (")", limit + 1))]


def framed(role="ARG0", length=2):
    frame = {"predicate": {"index": 1}, "arguments": [{"role": role, "head": 0}]}
    return json.dumps({"words": ["a"] * length, "frames": [frame]}) + "\n"


def train(*parts, options=()):
    return ["train", written("train.jsonl", *parts), "-o", "trained", *options]


def label_long(limit):
    shutil.unpack_archive(ROOT / "tests/models/joint-1.zip")
    return ["label", written("long.jsonl", (framed(length=limit + 1), 1)), "-m", "model"]


def templates(make):
    def arguments(limit):
        file = written("templates.txt", (make(limit + 1), 1))
        return train((framed(), 20), options=["--features", file])

    return arguments


def many_templates(count):
    steps = "prev", "next"
    places = ["p", "a"]
    for _ in range(4):
        places += [f"{step}({place})" for step in steps for place in places]
    atoms = [f"form({place})" for place in sorted(set(places))]
    return "\n".join([f"{one} + {other}" for one in atoms for other in atoms][:count])


def pdf(make):
    def arguments(limit):
        Path("a.pdf").write_bytes(make(limit + 1))
        return ["convert", "a.pdf"]

    return arguments


def pdf_of_letters(count):
    row = b"(%s) Tj 0 -1 Td " % (b"a" * 1000)
    return handwritten(b"BT /F 1 Tf 9 780 Td %s ET" % (row * (count // 1000 + 1)))


CASES = {
    "Bytes in a line": {
        "file": line("line"),
        ".gz": line("line.gz"),
        "pipe": piped,
        "second line": line("line.jsonl", before='{"words": ["a"]}\n'),
        "Cyrillic": line("line", "да "),
        "emoji": line("line", "🦉 "),
    },
    "Lines in one record": {
        "CoNLL-U": record("a.conllu", "1\ta" + "\t_" * 8 + "\n"),
        "brackets": record("a.ptb", " (NP\n"),
    },
    "Characters in a table's cell": {"": cell},
    "Bytes in an HTML": {
        "HTML": page("a.html", f"<p>{'Owls hunt mice. ' * 5}</p>\n"),
        "Markdown": page("a.md", f"{'Owls hunt mice. ' * 5}\n"),
    },
    "Bytes in an unpacked workbook": {"": workbook},
    "Rows of a sheet": {"": lambda limit: sheet(limit + 1, 1)},
    "Columns of a sheet": {"": lambda limit: sheet(1, limit + 1)},
    "Characters in an `.ods`": {"": lambda limit: sheet(limit // 1000 + 1, 1000)},
    "Bytes in an RTF": {"": line("a.rtf", before="{\\rtf1 ")},
    "Attachments of one message": {"": attachments},
    "Nesting of attachments": {"": nested_attachments},
    "Lines in one object": {"": json_object},
    "Bytes in a mail message": {
        "eml": page("a.eml", f"{'Owls hunt mice. ' * 5}\n"),
        "mbox": line("a.mbox", f"{'Owls hunt mice. ' * 5}\n", before="From a\n"),
    },
    "Nesting of HTML": {"": nested("a.html", "<div>")},
    "Nesting of Markdown": {"": nested("a.md", "1. ")},
    "Nesting of XML": {"": nested_word_file},
    "Nesting of RTF": {"": nested("a.rtf", "{\\rtf")},
    "Pages in a PDF": {"": pdf(lambda count: handwritten(b"", pages=count))},
    "Characters on a page": {
        "": pdf(pdf_of_letters),
        "far past": pdf(lambda count: pdf_of_letters(100 * count)),
    },
    "Bytes in a PDF": {"": pdf(lambda count: handwritten(b" " * count))},
    "Nesting of JSON": {"": nested_json},
    "Depth of a constituent tree": {"": nested_tree},
    "Words in a sentence": {
        "train": lambda limit: train((framed(), 20), (framed(length=limit + 1), 1)),
        "label": label_long,
    },
    "Different roles": {
        "": lambda limit: train(*((framed(f"role{n}"), 1) for n in range(limit + 1)))
    },
    "Templates for one factor": {"": templates(many_templates)},
    "Characters in a template": {"": templates(lambda n: f"form({'p' * (n - 6)})")},
    "Parts of a template": {"": templates(lambda n: " + ".join(["form(p)"] * n))},
    "Steps in a template": {"": templates(lambda n: f"form({'prev(' * n}p{')' * n})")},
    "Brown clusters": {
        "": lambda limit: ["cluster", written("a.txt", ("a b\n", 9)), "--clusters", str(limit + 1)]
    },
}


def refusal(arguments):
    """CPU seconds, peak megabytes, and the errors shown."""
    source = None
    if "<" in arguments:
        source = subprocess.Popen(["cat", arguments[-1]], stdout=subprocess.PIPE)
        arguments = arguments[:-2]
    process = subprocess.Popen(
        [*WHODID, *arguments, "--threads", "1"],
        stdin=source.stdout if source else subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    if source:
        source.stdout.close()
    said = process.stderr.read().splitlines()
    _, status, usage = os.wait4(process.pid, 0)
    if source:
        source.wait()
    errors = [line for line in said if line.startswith(("Error", "Traceback"))] if status else []
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / megabyte, errors


def main():
    failed = []
    print("| Past the limit on | CPU seconds | MB |\n|---|---|---|")
    for what, limit in stated_limits().items():
        cases = next((CASES[start] for start in CASES if what.startswith(start)), {})
        failed += [] if cases else [f"{what}: not measured"]
        most_seconds, most_megabytes = BUDGET
        for how, arguments in cases.items():
            name = f"{what}: {how}" if how else what
            if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
                continue
            with TemporaryDirectory() as folder:
                os.chdir(folder)
                seconds, megabytes, errors = refusal(arguments(limit))
                os.chdir(ROOT)
            print(f"| {name} | {seconds:.1f} | {megabytes:.0f} |", flush=True)
            if len(errors) != 1 or not re.search(rf"\b({limit}|{limit:,})\b", errors[0]):
                failed.append(f"{name}: said {errors}")
            elif seconds > most_seconds or megabytes > most_megabytes:
                failed.append(f"{name}: too costly")
    sys.exit("\n".join(failed) or 0)


if __name__ == "__main__":
    main()
