"""No output replaces an input, another output, somebody's corrections or a read-only file."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pytest
import toy
import typer
from commands import WHODID, call, run

import whodid
from whodid.cli.commands import Commands
from whodid.cli.options import Output
from whodid.runtime.files import read_lines, write_text

MODELS = Path(__file__).parents[1] / "models"
PROJECT = "project gold.jsonl text.txt --alignments links --split spaces"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = toy.corpus(4)
    whodid.write(gold, "gold.jsonl")
    Path("text.txt").write_text("".join(" ".join(s.words) + "\n" for s in gold))
    Path("links").write_text("0-0 1-1\n" * len(gold))
    Path("corpus").mkdir()
    whodid.write(gold[:2], "corpus/a.jsonl")
    whodid.write(gold[2:], "corpus/b.jsonl")


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@contextmanager
def refused(cause):
    before = everything()
    with pytest.raises(whodid.WhodidError, match=cause):
        yield
    assert everything() == before


@pytest.fixture
def no_work(monkeypatch):
    """A refusal must come before a sentence is parsed."""
    monkeypatch.setattr("whodid.formats.base.Record.sentences", lambda _: pytest.fail("too late"))


@pytest.mark.parametrize("link", [os.symlink, os.link, None])
@pytest.mark.parametrize(
    "command",
    [
        "label gold.jsonl -o {}",
        "convert text.txt gold.jsonl -o {}",
        "convert gold.jsonl -o {} --on-error skip",
        "cluster gold.jsonl -o {}",
        "suggest gold.jsonl --to worksheet -o {}",
        PROJECT + " -o {}",
        PROJECT + " --save-alignments {}",
        "align gold.jsonl corpus/a.jsonl --alignments links -o {}",
    ],
)
def test_an_output_is_never_an_input(no_work, command, link):
    if link:
        link("gold.jsonl", "other.jsonl")
    with refused("also an input"):
        call(*command.format("other.jsonl" if link else "corpus/../gold.jsonl").split())


@pytest.mark.parametrize(
    "command",
    [
        "convert gold.jsonl --treebank side --to jsonl -o side",
        "convert gold.jsonl --treebank side --to jsonl -o side --on-error skip",
        "convert gold.jsonl --head-rules side --to conllu -o side",
        "label gold.jsonl -m model --to jsonl -o model/model.json",
        "suggest text.txt --labelled gold.jsonl --to worksheet -o gold.jsonl",
        "train gold.jsonl --from-model model -o model",
        "train gold.jsonl --clusters empty -o new --on-error skip --rejects empty",
        "train gold.jsonl --features empty -o new --on-error skip --rejects empty",
        PROJECT + " --save-alignments text.txt",
        PROJECT + " -o links",
        "align gold.jsonl gold.jsonl --encoder corpus -o corpus/a.jsonl",
    ],
)
def test_nor_is_it_anything_else_that_is_read(command):
    shutil.unpack_archive(MODELS / "joint-1.zip")
    Path("side").write_text("(S (NN owls))\n")
    Path("empty").touch()
    with refused("also an input"):
        call(*command.split())


@pytest.mark.parametrize(
    ("command", "stream", "mode"),
    [
        ("convert -o gold.jsonl", "stdin", "r"),
        ("convert gold.jsonl", "stdout", "a"),
        ("check corpus gold.jsonl", "stdout", "a"),
        ("score corpus gold.jsonl", "stdout", "a"),
        ("score corpus corpus --role-map gold.jsonl", "stdout", "a"),
    ],
)
def test_a_redirected_stream_counts_as_its_file(monkeypatch, command, stream, mode):
    with Path("gold.jsonl").open(mode) as file, refused("also an input"):
        monkeypatch.setattr(f"sys.{stream}", file)
        call(*command.split())


def test_a_journal_is_never_a_link_to_an_input(no_work):
    Path("out.jsonl.resume").mkdir()
    os.link("gold.jsonl", "out.jsonl.resume/shards.journal")
    with refused("also an input"):
        call("label", "gold.jsonl", "-o", "out.jsonl")


def test_a_shells_open_file_is_added_to_and_not_replaced():
    Path("all").write_text("earlier\n")
    with Path("all").open("a") as file:
        call("convert", "gold.jsonl", "--to", "jsonl", "-o", f"/dev/fd/{file.fileno()}")
    assert Path("all").read_text() == "earlier\n" + Path("gold.jsonl").read_text()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert gold.jsonl -o a.jsonl --on-error skip --rejects ./a.jsonl", "two outputs"),
        ("convert gold.jsonl --on-error skip --rejects -", "two outputs"),
        (PROJECT + " -o a.jsonl --save-alignments a.jsonl", "two outputs"),
        ("train gold.jsonl -o new --on-error skip --rejects new", "would be lost"),
        ("train gold.jsonl -o model --on-error skip --rejects model/bad", "would be lost"),
        ("train gold.jsonl -o model --checkpoints model", "would be lost"),
        ("train gold.jsonl -o new --checkpoints new/kept", "would be lost"),
        ("convert gold.jsonl -o a.jsonl --on-error skip --rejects gold.jsonl", "not an earlier"),
        ("label text.txt -o a.jsonl --on-error skip --rejects gold.jsonl", "not an earlier"),
        ("train gold.jsonl -o new --on-error skip --rejects text.txt", "not an earlier"),
    ],
)
def test_side_files_replace_nothing_else(no_work, command, cause):
    shutil.unpack_archive(MODELS / "joint-1.zip")
    with refused(cause):
        call(*command.split())


@pytest.mark.parametrize("rejects", ["bad.jsonl", "corpus/bad.jsonl.gz"])
def test_earlier_rejects_are_replaced(rejects):
    for count in 2, 1:
        Path("corpus/c.jsonl").write_text("{oops\n" * count)
        call("convert", "corpus", "-o", "out.jsonl", "--on-error", "skip", "--rejects", rejects)
        assert len(list(read_lines(rejects))) == count


def test_in_a_folder_of_inputs_only_the_commands_own_output_is_replaced():
    with refused("also an input"):
        call("convert", "corpus", "-o", "corpus/b.jsonl")
    for _ in range(3):
        call("convert", "corpus", "-o", "corpus/all.jsonl")
        assert Path("corpus/all.jsonl").read_text() == Path("gold.jsonl").read_text()
    with refused("also an input"):
        call("label", "corpus", "-o", "corpus/all.jsonl")
    Path("corpus/all.jsonl").write_text(Path("gold.jsonl").read_text().replace("ARG0", "doer"))
    with refused("also an input"):
        call("convert", "corpus", "-o", "corpus/all.jsonl")


def test_a_model_and_its_checkpoints_may_lie_in_the_folder_of_inputs():
    options = "--syntax", "none", "--epochs", 1, "--threads", 1, "--checkpoints", "corpus/kept"
    call("train", "corpus", "-o", "corpus/model", *options)
    first = everything()
    call("train", "corpus", "-o", "corpus/model", *options)
    assert everything() == first


@pytest.mark.parametrize("name", ["a.sheet", "notes.txt"])
@pytest.mark.parametrize(
    "edit", [("status: unchecked", "status: done"), ("sentence: ", "sentence: [V so] ")]
)
def test_a_worksheet_is_replaced_only_while_untouched(name, edit):
    commands = [
        (subcommand, "text.txt", "--to", "worksheet")
        for subcommand in ("convert", "label", "suggest")
    ]
    for command in commands:
        call(*command, "-o", name)
    Path(name).write_text(Path(name).read_text().replace(*edit, 1))
    for command in [*commands, ("cluster", "text.txt")]:
        with refused("corrections"):
            call(*command, "-o", name)
    with refused("corrections"):
        whodid.write([], name, "jsonl")


def test_a_packed_worksheet_is_replaced_while_untouched():
    for count in 1, 2:
        whodid.write(toy.corpus(count), "a.sheet.gz")
    assert sum(line.startswith("status:") for _, line in read_lines("a.sheet.gz")) == 2


def test_suggestions_in_json_lines_never_replace_a_file():
    with refused("corrections"):
        call("suggest", "text.txt", "-o", "gold.jsonl")


def test_a_read_only_file_or_model_stays(no_work):
    shutil.unpack_archive(MODELS / "joint-1.zip")
    Path("gold.jsonl").chmod(0o444)
    Path("model/model.json").chmod(0o444)
    for command in "convert text.txt -o gold.jsonl", "train corpus -o model":
        with refused("read-only"):
            call(*command.split())
    with refused("read-only"):
        whodid.write([], "gold.jsonl")
    with refused("read-only"):
        whodid.load("model").save("model")


def test_the_check_is_made_again_before_the_rename():
    with pytest.raises(whodid.WhodidError, match="corrections"), write_text("a.sheet"):
        Path("a.sheet").write_text("status: done\nsentence: Bees hum\n")
    assert Path("a.sheet").read_text().endswith("hum\n")


def test_python_is_guarded_within_a_call():
    with refused("also an input"):
        whodid.write(whodid.label(whodid.read("gold.jsonl")), "gold.jsonl")
    next(rest := whodid.read("gold.jsonl"))
    with refused("also an input"):
        whodid.write(rest, "gold.jsonl")
    with refused("also an input"):
        whodid.project("gold.jsonl", "text.txt", save_alignments="text.txt")
    with refused("also an input"):
        whodid.align("gold.jsonl", "gold.jsonl", alignments="links", save_alignments="links")


def test_a_program_may_write_back_what_it_has_read_whole():
    edited = [replace(sentence, document="d") for sentence in whodid.read("gold.jsonl")]
    whodid.write(edited, "gold.jsonl")
    assert {sentence.document for sentence in whodid.read("gold.jsonl")} == {"d"}


def test_a_new_command_is_guarded_without_asking():
    app, worked = typer.Typer(cls=Commands), []

    @app.command()
    def shout(source: str, output: Output = "-"):
        lines = [line.upper() for _, line in read_lines(source)]
        worked.append(source)
        with write_text(output) as out:
            print(*lines, file=out)

    @app.command()
    def copy(source: str, targets: Annotated[list[str], typer.Argument()]):
        for target in targets:
            with write_text(target) as out:
                print(*read_lines(source), file=out)

    for command in "shout links -o links", "copy links links":
        with refused("also an input"):
            app(command.split(), standalone_mode=False)
    assert not worked
    with pytest.raises(whodid.WhodidError, match="two outputs"):
        app(["copy", "links", "new", "./new"], standalone_mode=False)
    app(["shout", "text.txt", "-o", "new"], standalone_mode=False)
    assert Path("new").read_text().isupper()


@contextmanager
def stalled_writer():
    with subprocess.Popen(
        [*WHODID, "convert", "-o", "out.jsonl"], stdin=subprocess.PIPE
    ) as process:
        while not scratch_files():
            assert process.poll() is None
            time.sleep(0.05)
        yield process


def scratch_files():
    return list(Path().glob(".*.partial"))


def test_a_terminated_run_leaves_nothing():
    before = everything()
    with stalled_writer() as writer:
        writer.terminate()
        assert writer.wait() == 128 + signal.SIGTERM
    assert everything() == before


def test_the_next_run_removes_the_scratch_of_a_killed_run_and_not_of_a_live_one():
    with stalled_writer() as writer:
        run("convert", "gold.jsonl", "-o", "out.jsonl")
        writer.kill()
    assert len(scratch_files()) == 1
    run("convert", "gold.jsonl", "-o", "out.jsonl")
    assert not scratch_files()


def test_a_private_file_is_private_while_it_is_written():
    Path("links").chmod(0o600)
    with write_text("links"):
        assert [file.stat().st_mode & 0o777 for file in scratch_files()] == [0o600]
    assert Path("links").stat().st_mode & 0o777 == 0o600
