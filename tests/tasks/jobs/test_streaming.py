"""Shards and processes must leave no trace in the output."""

import gzip
import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from commands import WHODID, call, run

import whodid
from whodid.cli.convert import convert
from whodid.cli.label import label
from whodid.roles.subtrees import heads_to_spans
from whodid.tasks.jobs import sources

PROCESSES_AT_ONCE = "import whodid.runtime.parallel as p; p.IDLE_SECONDS_BEFORE_PROCESSES = 0"


@pytest.mark.parametrize("source", ["in.conllu", "in.jsonl"])
@pytest.mark.parametrize(
    "format", ["jsonl", "conllu", "conllup", "conll09", "conll05", "conll12", "bio", "html"]
)
def test_convert_in_shards_writes_what_one_pass_does(here, sentences, monkeypatch, source, format):
    monkeypatch.setattr(sources, "WORDS_A_SHARD", 30)  # so that cuts fall within documents
    whodid.write(sentences[:40], source)
    read = list(whodid.read(source))
    spanned = format in ("conll05", "conll12", "bio")
    whodid.write(map(heads_to_spans, read) if spanned else read, "out", format)
    expected = Path("out").read_bytes()
    convert(files=[source], output="out", to=format, threads=2)
    assert Path("out").read_bytes() == expected


def test_a_second_file_takes_the_layout_of_the_first(here, sentences):
    whodid.write(sentences[:3], "a.conllu", layout="finnish")
    whodid.write(sentences[3:6], "b.conllu")
    whodid.write([*whodid.read("a.conllu"), *whodid.read("b.conllu")], "expected.conllu")
    convert(files=["a.conllu", "b.conllu"], output="out.conllu")
    assert Path("out.conllu").read_text() == Path("expected.conllu").read_text()


def test_processes_label_as_the_library_does_and_warn_once(here, model):
    whodid.write(whodid.load(model).label(whodid.read("in.conllu"), spans="none"), "x.conll09")
    options = "-m", model, "--threads", 2, "-o", "out.conll09"
    done = run("label", "in.conllu", *options, prelude=PROCESSES_AT_ONCE)
    assert Path("out.conll09").read_bytes() == Path("x.conll09").read_bytes()
    assert done.stderr.count("documents") == 1
    assert "Labelled 1,200 sentences" in done.stderr
    assert "words a second" in done.stderr
    assert not Path("out.conll09.resume").exists()


def test_scores_in_shards_are_those_of_one_pass(here, sentences, model):
    def respelled(sentence):
        (frame,) = sentence.frames
        short = [replace(a, role=a.role.replace("ARG", "A")) for a in frame.arguments[1:]]
        return replace(sentence, frames=(replace(frame, arguments=tuple(short)),))

    found = list(whodid.load(model).label(sentences))
    whodid.write([*found[:900], *map(respelled, found[900:])], "system.jsonl")
    whole = whodid.score(whodid.read("in.conllu"), whodid.read("system.jsonl"))
    options = "--json", "--intervals", "--threads", 2
    done = run("score", "in.conllu", "system.jsonl", *options, prelude=PROCESSES_AT_ONCE)
    figures = json.loads(done.stdout)
    assert figures.pop("intervals")["arguments"] == whole.interval()._asdict()
    assert figures == whole.to_dict()
    assert whole.method.respelled


@pytest.mark.parametrize(
    ("kept", "cause"), [(1100, "system ends before sentence 1101"), (1201, "gold ends")]
)
def test_score_notices_a_file_of_another_length(here, sentences, kept, cause):
    whodid.write((sentences * 2)[:kept], "system.jsonl")
    assert cause in run("score", "in.conllu", "system.jsonl", succeeds=False).stderr


def test_a_folder_gives_its_files_in_order_less_the_jobs_own(here, model):
    Path("texts/b").mkdir(parents=True)
    Path("texts/b/one.txt.gz").write_bytes(gzip.compress(b"the goat moved the lamp ."))
    Path("texts/a.txt").write_text("the owl chased the goat .")
    Path("texts/.DS_Store").write_bytes(b"\0\1")
    for _ in range(2):
        call("label", "texts", "-m", model, "-o", "texts/out.jsonl", "--on-error", "skip")
        found = list(whodid.read("texts/out.jsonl"))
        assert [s.document for s in found] == ["texts/a.txt", "texts/b/one.txt.gz"]


def test_documents_are_split_and_their_keys_pass_through(here, model):
    text = "The owl chased the goat.\n\nThe baker moved the lamp."
    lines = [{"id": 7, "text": text, "tags": ["news"]}, {"id": "x", "text": " "}, {"text": "Hi."}]
    given = "".join(json.dumps(line) + "\n" for line in lines)
    Path("out.jsonl").write_text(run("label", "-m", model, input=given).stdout)
    found = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert [line.get("id") for line in found] == [7, 7, "x", None]
    assert [line["document"] for line in found] == ["7", "7", "x", "standard input:3"]
    assert found[1]["document_tags"] == ["news"]
    assert text[found[1]["start"] : found[1]["end"]] == "The baker moved the lamp."
    argument = found[1]["frames"][0]["arguments"][0]
    assert text[argument["start"] : argument["end"]] == argument["text"]
    assert len(list(whodid.read("out.jsonl"))) == 4


def test_an_endless_pipe_of_documents_streams_and_ends_quietly_when_closed(model):
    line = json.dumps({"text": "The owl chased the goat."})
    source = subprocess.Popen(["yes", line], stdout=subprocess.PIPE)
    pipes = {"stdin": source.stdout, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*WHODID, "label", "-m", model], **pipes) as labelling:
        source.stdout.close()
        assert json.loads(labelling.stdout.readline())["words"][1] == "owl"
        labelling.stdout.close()
        assert labelling.stderr.read().decode() == "standard input: Predicates: find.\n"
    source.wait(10)


def test_parquet_has_the_rows_of_to_records_and_each_documents_keys(here, sentences, monkeypatch):
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
    monkeypatch.setattr("whodid.formats.tables.parquet._ROWS_A_GROUP", 1000)
    keyed = [replace(sentence, extra={"id": at}) for at, sentence in enumerate(sentences)]
    whodid.write(keyed, "in.jsonl")
    convert(files=["in.jsonl"], output="out.parquet")
    rows = parquet.read_table("out.parquet").to_pylist()
    assert parquet.ParquetFile("out.parquet").num_row_groups == 3
    assert all(json.loads(row.pop("extra")) == {"id": row["sentence"]} for row in rows)
    assert rows == whodid.to_records(sentences)
    Path("in.jsonl").write_text("")
    convert(files=["in.jsonl"], output="out.parquet")
    assert parquet.read_table("out.parquet").num_rows == 0


@pytest.mark.parametrize("times", [1, 30], ids=["short", "too long for a file's name"])
def test_a_text_in_place_of_a_file_is_refused_with_advice(here, times):
    text = "Owls hunt mice. " * times
    with pytest.raises(whodid.WhodidError, match="give --text"):
        label(files=[text])
    with pytest.raises(whodid.WhodidError, match="cannot be read"):
        convert(files=[text], output="out.jsonl")
