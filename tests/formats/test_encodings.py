"""Text in each encoding gives the same sentences, or a message that names the cause."""

import gzip
import os
import re

import pytest
import typer.main
from commands import call
from hypothesis import given
from hypothesis import strategies as st

import whodid
from whodid.cli import app
from whodid.formats.base import Input
from whodid.runtime import encodings
from whodid.runtime.files import read_lines

PROSE = "The café’s owner paid €5 – twice."
FILES = {
    "a.txt": f"{PROSE}\r\n",
    "a.csv": f"id;text\r\n1;{PROSE}\r\n",
    "a.html": f"<p>{PROSE}</p>",
    "a.md": f"{PROSE}\n",
    "a.jsonl": f'{{"text": "{PROSE}"}}\n',
    "a.txt.gz": PROSE,
}
RUSSIAN = "Насос сломался вчера вечером."


def texts(path, **options):
    return [sentence.text for sentence in whodid.read(path, **options)]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_usual_encodings_need_no_flag(tmp_path, caplog, name, encoding):
    data = ("\ufeff" * (encoding == "utf-16-be") + FILES[name]).encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert texts(tmp_path / name) == [PROSE]
    assert caplog.text.count("read as Windows-1252") == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_pipe_and_a_file_of_settings_are_decoded_too(tmp_path, monkeypatch, encoding):
    reader, writer = os.pipe()
    os.write(writer, FILES["a.txt"].encode(encoding))
    os.close(writer)
    with os.fdopen(reader) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        assert texts("-") == [PROSE]
    (tmp_path / "rules").write_bytes(FILES["a.txt"].encode(encoding))
    assert list(read_lines(tmp_path / "rules")) == [(1, PROSE)]


@pytest.mark.parametrize("text", ["Hääyöaie päättyi äkkiä.", "Ação não é opção.", "It cost £5."])
def test_windows_text_that_is_rich_in_accents_is_read(text):
    assert Input("a", data=text.encode("cp1252")).text() == text


def test_the_first_accent_may_come_late(monkeypatch):
    monkeypatch.setattr(encodings, "BLOCK", 64)
    for padding in range(120, 130):  # so that a block ends inside a character
        text = "a" * padding + " résumé – café\n" * 9
        assert Input("a", data=text.encode()).text() == text
    text = "It ran.\n" * 100 + "A café closed.\n"
    assert Input("a", data=text.encode("cp1252")).text() == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=40))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert Input("a", data=text.encode()).text() == text


def test_a_stray_byte_does_not_garble_a_file_of_utf_8():
    file = Input("a", data=b"caf\xe9\n" + PROSE.encode())
    assert [line for _, line in file.raw()][1] == PROSE
    with pytest.raises(whodid.WhodidError, match="a:1: this line has bytes"):
        file.text()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(RUSSIAN, "cp1251"), ("水泵坏了，地下室被淹。", "gbk"), ("It ran.", "utf-16-le")],
)
def test_another_encoding_is_refused_until_it_is_named(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.raises(whodid.WhodidError, match="Name its `encoding`"):
        texts(path)
    call("convert", path, "--encoding", encoding, "-o", tmp_path / "b.jsonl", "--threads", 1)
    assert texts(tmp_path / "b.jsonl") == texts(path, encoding=encoding) == [text]


def test_the_flag_wins_and_then_a_byte_order_mark_and_then_the_declaration():
    def decoded(data, declared, encoding=None):
        file = Input("a", data=data, encoding=encoding)
        file.declared_encoding = declared
        return file.text()

    assert decoded(RUSSIAN.encode("cp1251"), "windows-1251") == RUSSIAN
    assert decoded(RUSSIAN.encode("koi8-r"), "windows-1251", "koi8-r") == RUSSIAN
    assert decoded(RUSSIAN.encode("utf-8-sig"), "windows-1251") == RUSSIAN
    assert decoded(RUSSIAN.encode(), "no-such-thing") == RUSSIAN


@pytest.mark.parametrize("name", ["klingon", "base64", "utf-16"])
def test_a_wrong_encoding_is_named(tmp_path, name):
    (tmp_path / "a.txt").write_text("It ran.")
    with pytest.raises(whodid.WhodidError, match=re.escape(name)):
        texts(tmp_path / "a.txt", encoding=name)


def test_every_command_that_reads_documents_takes_the_flags():
    commands = typer.main.get_command(app).commands
    for name in "label events convert check annotate explain suggest cluster".split():  # noqa: SIM905
        flags = {flag for parameter in commands[name].params for flag in parameter.opts}
        assert {"--encoding", "--hidden"} <= flags, name
