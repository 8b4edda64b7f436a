"""What `events` and its relatives take and give in Python."""

from dataclasses import replace
from pathlib import Path

import pytest
import toy

import whodid
from whodid.integrations.terminal import print_rows

TEXT = "The baker sold the bread."


def agents(rows):
    return [row["agent"] for row in rows]


@pytest.fixture
def pandas():
    return pytest.importorskip("pandas", reason="needs the pandas extra")


def test_a_name_or_a_folder_serves_as_a_model(tmp_path):
    assert agents(whodid.events(TEXT, model="english")) == ["The baker"]
    model, given = whodid.train(toy.corpus(20), threads=1), list(toy.corpus(2))
    model.save(tmp_path / "ours")
    for name in (tmp_path / "ours", str(tmp_path / "ours")):
        assert list(whodid.label(given, model=name)) == list(model.label(given))


def test_a_data_frame_of_events_joins_back_to_its_input(pandas):
    texts = [TEXT, None, "The cook washed the pans."]
    reports = pandas.DataFrame({"ticket": [7, 8, 9], "text": texts}, index=[30, 10, 20])
    events = whodid.events_frame(reports, id_column="ticket")
    assert events.join(reports).ticket.tolist() == events.document.tolist() == [7, 9]
    assert whodid.events_frame(reports.text).agent.to_dict() == {30: "The baker", 20: "The cook"}
    assert whodid.events_frame({4: TEXT}).document.tolist() == [4]


def test_a_kept_column_is_on_each_row(tmp_path):
    (tmp_path / "a.csv").write_text(f"shop,status,note\nMill,open,{TEXT} The cook ate the cake.\n")
    rows = whodid.events(tmp_path / "a.csv", keep_column=["shop", "status"])
    found = [(row["shop"], row["input_status"], row["status"]) for row in rows]
    assert found == [("Mill", "open", "fact")] * 2


def test_a_folder_is_read_and_a_file_name_is_not_taken_for_text(tmp_path):
    (tmp_path / "one.txt").write_text(TEXT)
    assert agents(whodid.events(whodid.read(tmp_path))) == ["The baker"]
    assert agents(whodid.events(tmp_path)) == ["The baker"]
    for name in (str(tmp_path / "one.txt"), "minutes/march.txt"):
        with pytest.raises(whodid.WhodidError, match=r"Path\(.*whodid\.read"):
            whodid.events(name)


def test_a_spacy_document_gives_rows():
    nlp = pytest.importorskip("spacy").blank("en")
    assert agents(whodid.events(nlp(TEXT))) == ["The baker"]


def test_a_misspelt_model_gets_a_suggestion():
    with pytest.raises(whodid.WhodidError, match="'multilingual'"):
        whodid.load("multilingal")


def test_sentences_and_models_say_briefly_what_they_are():
    (labelled,) = whodid.label(TEXT)
    assert repr(labelled) == f"<Sentence {TEXT!r}, 1 frame>"
    assert len(repr(replace(labelled, text=TEXT * 50))) < 100
    assert repr(whodid.load("english")).startswith("<whodid.Model for en (encoder)")


def test_the_stand_in_for_allennlp_honours_its_keyword():
    with pytest.raises(whodid.WhodidError, match="missing-folder"):
        whodid.Predictor.from_path(archive_path=Path("missing-folder"))


def test_the_terminals_table_leads_with_the_status(capsys):
    print_rows(whodid.events("The baker did not sell the bread."))
    _, header, _, row, *_ = capsys.readouterr().out.splitlines()
    assert (header.split()[0], row.split()[0]) == ("status", "negated")


def test_a_model_stores_the_calibration_of_its_rows(tmp_path):
    model = whodid.train(toy.corpus(60), dev=toy.corpus(80), threads=1)
    model.save(tmp_path / "ours")
    assert len(model.row_calibration) == 4
    assert whodid.load(tmp_path / "ours").row_calibration == model.row_calibration
    doubtful = whodid.load("english").with_row_calibration([0, 0, 0, -2])
    assert [row["probability"] for row in whodid.events(TEXT, model=doubtful)] == [0.1192]
