"""Commands on a terminal, on a full device, on Windows, and in an empty home without a network."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import toy
from commands import WHODID, call, run

import whodid
from whodid.cli import app, commands, main

HOSTILE = "x\x1b[2Jy\x9bz\x07"
CONTROLS = re.compile(b"\x1b\\[2J|\xc2\x9b|\x07")
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX devices")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = {"predicate": {"index": 1}, "arguments": [{"role": "ARG1", "head": 2, "span": [2, 3]}]}
    line = {"words": ["We", "typed", HOSTILE], "frames": [frame]}
    Path("a.jsonl").write_text(json.dumps(line) + "\n")
    Path("links").write_text("0-0 1-1 2-2\n")


def on_a_terminal(monkeypatch, command):
    screen, line = os.openpty()
    with os.fdopen(line, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", terminal)
        call(*command.format(terminal=os.ttyname(line)).split())
    shown = b""
    with suppress(OSError):  # how Linux ends what a closed terminal showed
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    return shown


@POSIX
@pytest.mark.parametrize(
    "command",
    [
        *(f"convert a.jsonl --to {to}" for to in ("conllu", "conll12", "bio", "jsonl")),
        "convert a.jsonl --to conll09 -o {terminal}",
        "label a.jsonl --to conllu",
        "cluster a.jsonl --min-count 1",
        "suggest a.jsonl --ignore-roles",
        "project a.jsonl a.jsonl --alignments links",
    ],
)
def test_a_terminal_is_shown_control_characters_escaped(monkeypatch, command):
    shown = on_a_terminal(monkeypatch, command)
    assert rb"x\u001b" in shown
    assert not CONTROLS.search(shown)


@POSIX
def test_frames_on_a_terminal_have_none_either(monkeypatch):
    shown = on_a_terminal(monkeypatch, "label a.jsonl")
    assert b"typed" in shown
    assert not CONTROLS.search(shown)


def test_files_and_pipes_keep_their_control_characters(capfd):
    call("convert", "a.jsonl", "--to", "conllu")
    call("convert", "a.jsonl", "-o", "a.conllu")
    assert HOSTILE in capfd.readouterr().out
    assert HOSTILE in Path("a.conllu").read_text("utf-8")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "command",
    [
        "convert a.jsonl",
        "label a.jsonl --threads 1",
        "score a.jsonl a.jsonl",
        "check a.jsonl",
        "--version",
        "train --help",
    ],
)
def test_a_full_standard_output_gives_one_message(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*WHODID, *command.split()], stdout=full, stderr=subprocess.PIPE)
    (message,) = [line for line in done.stderr.decode().splitlines() if "Predicates" not in line]
    assert message.startswith("Error: standard output: cannot be written (No space")
    assert done.returncode == 1


@pytest.mark.parametrize("name", [command.callback.__name__ for command in app.registered_commands])
def test_help_shows_no_type_beside_a_switch(capsys, name):
    call(name, "--help")
    shown = capsys.readouterr().out
    assert "--help" in shown
    assert not re.search(r"(?i)<bool|boolean", shown)


def test_on_windows_only_paths_are_expanded(monkeypatch, capsys):
    monkeypatch.setattr(commands, "_ON_WINDOWS", True)
    monkeypatch.setenv("TARGET", "both.ndjson")
    shutil.copy("a.jsonl", "b.jsonl")
    call("convert", "*.jsonl", "-o", "%TARGET%")
    assert len(list(whodid.read("both.ndjson"))) == 2
    for text in "*", "%TARGET%":
        call("label", "--text", text)
        assert json.loads(capsys.readouterr().out)["text"] == text


def test_typer_is_told_to_expand_nothing(monkeypatch):
    given = {}
    monkeypatch.setattr("typer.core.TyperGroup.main", lambda _, **options: given.update(options))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("whodid.cli.reporting", suppress)
    main()
    assert given["windows_expand_args"] is False


WATCHING = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event, file=sys.stderr))
"""


@pytest.mark.parametrize(
    "command", ["label in.jsonl -o out.jsonl", "train in.jsonl -o out --syntax none --epochs 1"]
)
def test_a_run_writes_only_its_output_and_opens_no_socket(tmp_path, command):
    """Python's own calls are audited. With strace, so are those of libraries such as ORT."""
    whodid.write(toy.corpus(10), "in.jsonl")
    for folder in (home := tmp_path / "home"), (temporary := tmp_path / "tmp"):
        folder.mkdir()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "ORT_"))}
    env = kept | {"HOME": str(home), "TMPDIR": str(temporary), "PYTHONDONTWRITEBYTECODE": "1"}
    before, output = set(tmp_path.rglob("*")), tmp_path / command.split()[3]
    arguments = *command.split(), "--threads", "1"
    assert "socket." not in run(*arguments, prelude=WATCHING, env=env).stderr
    new = {path for path in set(tmp_path.rglob("*")) - before if "numba" not in str(path)}
    assert new - set(output.glob("*")) - {home / ".cache"} == {output}

    strace = "strace", "-f", "--seccomp-bpf", "-e", "trace=socket,openat,mkdir,mkdirat", "-o", "log"
    if sys.platform != "linux" or not shutil.which("strace"):
        pytest.skip("only Python's calls were audited: the rest needs strace")
    subprocess.run([*strace, *WHODID, *arguments], env=env, capture_output=True, check=True)
    calls = Path("log").read_text()
    assert "socket(" not in calls
    written = re.findall(r'"([^"]*)", \S*O_(?:WRONLY|RDWR|CREAT)', calls)
    written += re.findall(r'mkdir\w*\([^"]*"([^"]*)"(?!.*EEXIST)', calls)
    allowed = re.compile(rf"{re.escape(str(tmp_path))}/\.?out|.*(__pycache__|numba)|/dev/")
    assert written
    assert [path for path in written if not allowed.match(path)] == []
