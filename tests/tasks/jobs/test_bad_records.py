"""Stopping at a bad record, skipping it, and listing them all."""

import gzip
import json
from pathlib import Path

import pytest
from commands import run

import whodid
from whodid.cli.convert import convert
from whodid.cli.label import label

ROW = "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t_\n"
SHEET = "status: done\nsentence: {}\n"
# A good record, a bad one, and what the reason must say.
CASES = {
    "a.jsonl": ('{"words": ["ok"]}\n', '{"words": [\n', "not JSON"),
    "b.jsonl": ('{"words": ["ok"]}\n', '{"words": ["caf\udc81"]}\n', "not text"),
    "a.conllu": (ROW.format(1, "ok") + "\n", ROW.format(3, "no") + "\n", "ID is '3'"),
    "b.conllu": (ROW.format(1, "ok") + "\n", ROW.format(1, "caf\udc81") + "\n", "not text"),
    "a.ptb": ("(TOP (UH ok))\n", "(TOP (NP (NN no)\n", "not closed"),
    "a.sheet": (SHEET.format("ok"), SHEET.format("no") + "oops\n", "starts with 'oops'"),
    "a.txt": ("ok\n\n", "caf\udc81\n", "not text"),
}


def rejects(path="out.jsonl.rejects.jsonl"):
    return list(map(json.loads, Path(path).read_text().splitlines()))


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("before", [0, 2])
def test_each_bad_record_is_kept_with_its_place_and_reason(here, caplog, name, before):
    good, bad, reason = CASES[name]
    Path(name).write_bytes(
        (good * before + bad + good + bad + good).encode(errors="surrogateescape")
    )
    with pytest.raises(whodid.WhodidError, match=reason):
        convert(files=[name], output="out.jsonl")
    assert not Path("out.jsonl").exists()

    convert(files=[name], output="out.jsonl", on_error="skip")
    assert [s.words for s in whodid.read("out.jsonl")] == [("ok",)] * (before + 2)
    first, second = rejects()
    assert (first["file"], first["line"]) == (name, good.count("\n") * before + 1)
    assert second["line"] == first["line"] + (good + bad).count("\n")
    assert first["record"].strip() == bad.strip()
    assert reason in first["reason"]
    assert "Rejected 2 record(s)" in caplog.text


def test_offsets_count_a_skipped_line(here):
    Path("a.txt").write_bytes(b"One.\ncaf\x81\nTwo.\n")
    convert(files=["a.txt"], output="out.jsonl", on_error="skip")
    assert [s.start for s in whodid.read("out.jsonl")] == [0, 10]


def test_a_line_past_the_limit_ends_its_file(here, monkeypatch):
    monkeypatch.setattr("whodid.core.limits.LONGEST_LINE", 300)
    Path("a.txt").write_bytes(b"One.\n" + b"on " * 333 + b"\nTwo.\n")
    Path("b.txt").write_bytes(b"Three.\n")
    convert(files=["a.txt", "b.txt"], output="out.jsonl", on_error="skip")
    assert [s.text for s in whodid.read("out.jsonl")] == ["Three."]
    assert [(r["line"], "limit of 300" in r["reason"]) for r in rejects()] == [(None, True)]


def test_what_the_model_or_the_output_refuses_is_rejected_too(here, model):
    long, short = {"words": ["a"] * 1001}, {"words": ["the", "owl", "moved"]}
    Path("a.jsonl").write_text("\n".join(map(json.dumps, [short, long, short])))
    label(files=["a.jsonl"], model=str(model), output="out.jsonl", on_error="skip")
    assert len(list(whodid.read("out.jsonl"))) == 2
    assert [(r["line"], "limit" in r["reason"]) for r in rejects()] == [(2, True)]

    frame = {"predicate": {"index": 2}, "arguments": [{"role": "A B", "span": [0, 2]}]}
    Path("a.jsonl").write_text("\n".join(map(json.dumps, [short | {"frames": [frame]}, short])))
    for output in "out.conll05", "out.conll12":
        convert(files=["a.jsonl"], output=output, on_error="skip", rejects="bad.jsonl")
        assert len(list(whodid.read(output))) == 1
        assert [r["line"] for r in rejects("bad.jsonl")] == [1]


def test_a_file_that_breaks_off_costs_only_its_rest(here, caplog):
    packed = gzip.compress(Path("in.conllu").read_bytes())
    Path("cut.conllu.gz").write_bytes(packed[: len(packed) // 2])
    convert(files=["cut.conllu.gz", "in.conllu"], output="out.jsonl", on_error="skip")
    assert 1200 + 300 < len(list(whodid.read("out.jsonl"))) < 2400
    assert [(r["line"], "gzip" in r["reason"]) for r in rejects()] == [(None, True)]
    assert "the rest of 1 file(s)" in caplog.text


def test_an_output_is_not_replaced_by_nothing(here):
    Path("out.jsonl").write_text("old")
    with pytest.raises(whodid.WhodidError, match="every record was rejected"):
        convert(files=["in.conllu"], output="out.jsonl", source_format="jsonl", on_error="skip")
    assert Path("out.jsonl").read_text() == "old"
    assert len(rejects()) > 1200


def test_skipping_needs_somewhere_to_put_them(here):
    with pytest.raises(whodid.WhodidError, match="`rejects` FILE"):
        convert(files=["in.conllu"], on_error="skip")


def test_training_can_skip(here, sentences):
    whodid.write(sentences[:60], "a.jsonl")
    Path("a.jsonl").write_text("{oops\n" + Path("a.jsonl").read_text())
    assert "a.jsonl:1" in run("train", "a.jsonl", "-o", "m", succeeds=False).stderr
    run("train", "a.jsonl", "-o", "m", "--on-error", "skip", "--syntax", "none", "--epochs", 1)
    assert [r["record"] for r in rejects("m.rejects.jsonl")] == ["{oops"]


def test_check_lists_every_problem_and_counts_the_rest(here):
    twice = [{"role": "ARG0", "head": 0}, {"role": "C-ARG1", "head": 0}]
    frame = {"predicate": {"index": 1}, "arguments": twice}
    odd = {"words": ["Owls", "hunt"], "tags": ["N", "V"], "frames": [frame]}
    lines = ["{", json.dumps(odd), '{"words": ["a"], "heads": [1]}', '{"words": ["\\u001b"]}']
    Path("a.jsonl").write_text("\n".join(lines))
    report = json.loads(run("check", "a.jsonl", "--json", succeeds=False).stdout)
    assert [(p["level"], p["line"]) for p in report["problems"]] == [
        *[("error", 1), ("warning", 2), ("warning", 2), ("error", 3)]
    ]
    assert (report["sentences"], report["words"], report["predicates"]) == (2, 3, 1)
    assert report["roles"] == {"ARG0": 1, "C-ARG1": 1}
    assert report["layers"] == {"pos": 1, "frames": 1, "argument heads": 1}
    shown = run("check", "in.conllu").stdout
    assert "Sentences   1,200" in shown
    assert "lemma, pos, morph, tree, label" in shown
    assert "0 error(s), 0 warning(s)" in shown
