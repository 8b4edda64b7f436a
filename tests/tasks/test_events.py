"""Rows of events, from frames that are given here, and through the command."""

import csv
import io
import json
import re

import pytest
from commands import run
from framed import sentence

import whodid
from whodid.formats.tables.writers import write_table
from whodid.tasks.events.columns import COLUMNS
from whodid.tasks.events.sorting import ROLE_COLUMNS

VASE = "The vase wasn't broken by the guest who left early"


def filled(given, **options):
    rows = whodid.events(given, **options)
    return [{k: row[k] for k in ("event", *ROLE_COLUMNS) if row[k]} for row in rows]


@pytest.mark.parametrize(
    ("given", "rows"),
    [
        (
            sentence("The window has broken", "2 have.01", "3 break.01 ARG1:0-2"),
            [{"event": "broken", "patient": "The window"}],
        ),
        (
            sentence(
                "Ana never took a walk today",
                "2 take.LV ARG0:0-1 ARGM-PRR:4-5 ARGM-NEG:1-2 ARGM-TMP:5-6",
                "4 walk.01 ARG0:0-1 ARGM-LVB:2-3",
            ),
            [{"event": "walk", "agent": "Ana", "time": "today", "other": "negation: never"}],
        ),
        (
            sentence(
                "It is cold here", "1 be.01 ARG1:0-1 ARG2:2-3 ARGM-LOC:3-4", "2 cold.01 ARG1:0-1"
            ),
            [{"event": "cold", "patient": "It", "place": "here"}],
        ),
        (
            sentence(
                "I wo n't pay steep prices",
                "3 pay.01 ARG0:0-1 ARGM-MOD:1-2 ARGM-NEG:2-3",
                "5 price.01 ARGM-ADJ:4-5",
            ),
            [{"event": "pay", "agent": "I", "other": "modal: will; negation: not"}],
        ),
        (
            sentence("Ana is a pilot", "1 be.01 ARG1:0-1 ARG2:2-4"),
            [{"event": "is", "patient": "Ana", "other": "comment: a pilot"}],
        ),
        (
            sentence("the cook who sang", "3 sing.01 ARG0:0-2 R-ARG0:2-3"),
            [{"event": "sang", "agent": "the cook"}],
        ),
        (
            sentence("We saw the cook , who sang", "1 see.01 ARG1:2-7", "6 sing.01 ARG0:5-6"),
            [
                {"event": "saw", "patient": "the cook , who sang"},
                {"event": "sang", "agent": "the cook"},
            ],
        ),
        (
            sentence("It , Ana said , sank", "3 say.01 ARG1:0-1 ARG0:2-3 C-ARG1:5-6"),
            [{"event": "said", "agent": "Ana", "patient": "It sank"}],
        ),
        (
            sentence("given to Bo by about ten cooks", "0 give.01 A2:1-3 A0:3-7"),
            [{"event": "given", "agent": "about ten cooks", "goal": "Bo"}],
        ),
        (
            sentence("Ana tried to sing", "1 try.01 ARG0:0-1 ARG1:2-4", "3 sing.01 ARG0:0-1"),
            [
                {"event": "tried", "agent": "Ana", "patient": "to sing"},
                {"event": "sing", "agent": "Ana"},
            ],
        ),
        (sentence("It rained", "1 rain.01"), [{"event": "rained"}]),
        (
            sentence("Lapset söivät puuroa nyt", "1 _ PBArg_0:0-1 patient:2-3 when:3-4"),
            [{"event": "söivät", "agent": "Lapset", "patient": "puuroa", "other": "when: nyt"}],
        ),
    ],
)
def test_frames_become_rows(given, rows):
    assert filled(given) == rows


def test_text_is_labelled_and_keeps_its_ids_and_offsets():
    broken, left = whodid.events({"a1": VASE})
    assert list(broken) == list(COLUMNS)
    assert (broken["document"], VASE[broken["start"] : broken["end"]]) == ("a1", "broken")
    assert (broken["agent"], broken["patient"]) == ("the guest who left early", "The vase")
    assert broken["happened"] < 0.1 < 0.9 < left["happened"]
    assert (left["agent"], left["time"], left["patient"]) == ("the guest", "early", None)
    middle = (broken["probability"] + left["probability"]) / 2
    assert len(list(whodid.events(VASE, min_probability=middle))) == 1


def test_triples_assert_only_what_happened():
    text = "Ana gave the key to Bo. The soup is cold. Bo did not eat the soup."
    edges = [(row["subject"], row["relation"], row["object"]) for row in whodid.triples(text)]
    assert edges == [
        ("Ana", "give", "the key"),
        ("Ana", "give to", "Bo"),
        ("The soup", "be", "cold"),
    ]


def test_verbnet_and_framenet_names():
    given = sentence("Ana gave it to Bo", "1 give.01 ARG0:0-1 ARG1:2-3 ARG2:3-5")
    (row,) = whodid.events(given, links=True)
    assert row["verbnet"].startswith("give-13.1")
    assert row["verbnet_roles"] == "agent: Ana; theme: it; recipient: to Bo"
    assert (row["framenet"], row["framenet_roles"][:10]) == ("Giving", "donor: Ana")


def test_a_users_rolesets_add_to_the_shipped_ones(tmp_path):
    table = "Our verbs\nRoleset;Gloss;Words;Arg0;Arg1\nflarp.07;push out;flarp;GOL: pusher;build\n"
    (tmp_path / "ours.csv").write_text(table)
    model = whodid.load("english").with_frames(tmp_path / "ours.csv")
    new, old = whodid.events("Ana flarped the server. Bo sold it.", model=model)
    assert (new["sense"], new["gloss"], new["goal"]) == ("flarp.07", "push out", "Ana")
    assert (old["sense"], old["agent"]) == ("sell.01", "Bo")
    (tmp_path / "ours.csv").write_text(table.replace("flarp.07", "flarp"))
    with pytest.raises(whodid.WhodidError, match="csv:3: this row has no roleset's id"):
        model.with_frames(tmp_path / "ours.csv")


def test_a_data_frame_has_its_columns_even_when_empty():
    pytest.importorskip("pandas", reason="needs the pandas extra")
    assert list(whodid.events_frame("")) == list(COLUMNS)
    assert whodid.events_frame(VASE)["start"].tolist() == [16, 40]


@pytest.mark.parametrize("cell", ["=1+1", " +A1", "-2+3", "@SUM(1)", "\t=1", "a;=1", "a\r=1"])
def test_no_cell_becomes_a_formula_whatever_it_is_split_at(cell, tmp_path):
    write_table(iter([{"a": cell, "b": "-5"}]), {"a": "", "b": ""}, tmp_path / "a.csv", "csv")
    text = (tmp_path / "a.csv").read_bytes().decode()
    ((written, number),) = list(csv.reader(io.StringIO(text, newline="")))[1:]
    assert (written.replace("'", ""), number) == (cell, "-5")
    assert not any(re.match(r"\s*[=+@-]", part) for part in re.split("[;\r]", written))


def test_the_command_gives_one_table_from_documents_or_their_labels(tmp_path):
    (tmp_path / "a.csv").write_text(f"key;body\nr9;{VASE}\n")
    run("events", "a.csv", "--id-column", "key", "-o", "events.tsv", cwd=tmp_path)
    run("label", "a.csv", "--id-column", "key", "-o", "a.jsonl", cwd=tmp_path)
    rows = [json.loads(line) for line in run("events", "a.jsonl", cwd=tmp_path).stdout.splitlines()]
    origin = {"file": "a.csv", "line": 2}
    rows = [row | origin for row in rows]
    assert rows == [row | origin for row in whodid.events({"r9": VASE})]
    with (tmp_path / "events.tsv").open() as table:
        texts = [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]
        assert list(csv.DictReader(table, delimiter="\t")) == texts


def test_parquet_has_the_same_rows(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
    run("events", "--text", VASE, "-o", tmp_path / "a.parquet")
    assert parquet.read_table(tmp_path / "a.parquet").to_pylist() == list(whodid.events(VASE))


def test_the_stand_in_for_allennlp():
    predictor = whodid.Predictor.from_path("english")
    found = predictor.predict(sentence="Owls hunt mice. Bats sleep.")
    assert [verb["verb"] for verb in found["verbs"]] == ["hunt", "sleep"]
    assert predictor.predict_tokenized(found["words"]) == found
    batch = predictor.predict_batch_json([{"sentence": ""}, {"sentence": "Owls hunt mice."}])
    assert batch[0] == {"verbs": [], "words": []}
    assert batch[1]["verbs"][0]["tags"] == ["B-ARG0", "B-V", "B-ARG1", "O"]
