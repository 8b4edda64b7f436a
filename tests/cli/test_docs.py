"""The manual builds, its examples run, and what it says of the code is there."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import toy
import typer.main

import whodid
from whodid.cli import app
from whodid.core import limits
from whodid.learn.features import template_files, templates

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDES = ["README", "events", "questions", "documents", "labelling", "large-corpora"]
GUIDES += ["new-language", "training", "scoring", "results", "formats", "raw-text"]


def blocks(page):
    """Each fenced block's language and text, and the output that is shown right after it."""
    pattern = r"```(\w+)\n((?:(?!```).)*)```(?:\n\n```text\n(.*?)```)?"
    return re.findall(pattern, page.read_text("utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the files that the Python examples name."""
    folder = tmp_path_factory.mktemp("desk")
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ("gold.conllu", "system.conllu", "dev.gold_conll"):
        whodid.write(toy.corpus(5), folder / name)
    whodid.write(toy.corpus(5), folder / "dev.txt", "conll09")
    rows = [line.split("\t") for line in (folder / "dev.txt").read_text().splitlines()]
    for row in filter(any, rows):
        row[3:12:2] = row[2:12:2]
    (folder / "dev.txt").write_text("".join("\t".join(row) + "\n" for row in rows))
    (folder / "corpus.txt").write_text("owls hunt mice\nmice hunt owls\n")
    whodid.train(folder / "examples/train.jsonl", threads=1).save(folder / "my-model")
    return folder


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text("utf-8")], ids=lambda page: page.stem
)
def test_python_examples_run_and_print_what_is_shown(page, desk, capsys, monkeypatch):
    monkeypatch.chdir(desk)
    for language, code, shown in blocks(page):
        if language == "python":
            exec(code, {"whodid": whodid})
            printed = capsys.readouterr().out
            assert printed == shown if shown else bool(printed) == ("print(" in code)


@pytest.mark.parametrize("page", [p for p in PAGES if p.stem in GUIDES], ids=lambda p: p.stem)
def test_the_guides_commands_run(page, tmp_path):
    """Run every `sh` block. A `console` block needs corpora, downloads or the reader's files."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "".join(code for language, code, _ in blocks(page) if language == "sh")
    assert "whodid " in script
    setup = f'whodid() {{ {shlex.quote(sys.executable)} -m whodid "$@"; }}; pip() {{ :; }}\n'
    done = subprocess.run(["sh", "-ec", setup + script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    for language, _, shown in blocks(page):
        if language == "sh":
            assert shown in done.stdout.decode()


def test_every_command_in_the_manual_has_real_flags():
    checked = 0
    for code in (code for page in PAGES for _, code, _ in blocks(page)):
        for line in re.findall(r"(?m)^whodid (.*)", code.replace("\\\n", " ")):
            words, command = shlex.split(line, comments=True), typer.main.get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            flags = {
                flag
                for parameter in command.params
                for flag in (*parameter.opts, *parameter.secondary_opts)
            }
            assert {word for word in words if re.match(r"--?[a-z]", word)} <= flags, line
            checked += 1
    assert checked > 50


def test_the_references_are_current():
    for path, text in runpy.run_path(ROOT / "tools/references.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "run 'make docs'"


def test_the_map_names_real_functions_and_tests():
    page = (ROOT / "docs/contributing.md").read_text()
    rows = re.findall(r"`(\S+):(\w+)` \| `(\S+):(\w+)`", page)
    assert len(rows) > 30
    for file, name, test_file, test in rows:
        assert re.search(rf"(def|class) {name}\b", (ROOT / "src/whodid" / file).read_text("utf-8"))
        assert f"def test_{test}(" in (ROOT / "tests" / test_file).read_text("utf-8")


def test_the_source_files_that_the_manual_names_exist():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    named = set(re.findall(r"`(?:python )?(\w+/[\w/]+(?:\.py|\.txt|/))[` ]", text))
    assert len(named) > 30
    homes = ROOT, ROOT / "src/whodid"
    missing = {name for name in named if not any((home / name).exists() for home in homes)}
    assert missing == set()


def test_the_pages_that_the_code_names_exist():
    files = [p for top in ("src", "benchmarks", "tools") for p in (ROOT / top).rglob("*.py")]
    named = {name for p in files for name in re.findall(r"docs/[\w-]+\.md", p.read_text("utf-8"))}
    assert len(named) > 5
    assert {name for name in named if not (ROOT / name).exists()} == set()


def test_the_stated_limits_are_the_codes():
    page = (ROOT / "docs/large-corpora.md").read_text()
    for what, limit in {
        "Bytes in a line": limits.LONGEST_LINE,
        "RTF or `.xls` file": limits.LARGEST_DOCUMENT,
        "Attachments of one message": limits.MOST_ATTACHMENTS,
        "Nesting of attachments": limits.DEEPEST_ATTACHMENT,
        "Lines in one record": limits.LONGEST_RECORD,
        "table's cell": limits.LONGEST_CELL,
        "FLEx file": limits.LONGEST_PAGE,
        "unpacked workbook, Word or OpenDocument file": limits.LARGEST_UNPACKED,
        "one object of a JSON file": limits.LONGEST_OBJECT,
        "Rows of a sheet": limits.MOST_SHEET_ROWS,
        "Columns of a sheet": limits.MOST_SHEET_COLUMNS,
        "mail message": limits.LARGEST_MESSAGE,
        "Pages in a PDF": limits.MOST_PDF_PAGES,
        "page of a PDF": limits.LONGEST_PDF_PAGE,
        "page or font": limits.LARGEST_PDF_STREAM,
        "HTML elements": limits.DEEPEST_HTML,
        "Markdown lists": limits.DEEPEST_MARKDOWN,
        "JSON line": limits.DEEPEST_JSON,
        "constituent tree": limits.DEEPEST_TREE,
        "constituent models": limits.LONGEST_SENTENCE,
        "roles in a model": limits.MOST_LABELS - 1,
        "one factor": template_files.MOST_TEMPLATES,
        "Characters in a template": templates.LONGEST_TEMPLATE,
        "Parts of a template": templates.MOST_ATOMS,
    }.items():
        assert f"{what} | {limit:,} |" in page


def test_the_manual_builds_in_strict_mode(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_links_outside_the_manual_lead_somewhere(name):
    """MkDocs checks the other pages'."""
    text = (ROOT / name).read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
        assert (ROOT / file).exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (ROOT / file).read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
