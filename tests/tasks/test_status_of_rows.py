"""The status of rows from raw text, with the bundled model."""

import pytest

import whodid
from whodid.tasks.events import table


@pytest.mark.parametrize(
    "text, event, status, speaker",
    [
        ("The driver locked the van.", "locked", "fact", None),
        ("No driver locked the van.", "locked", "negated", None),
        ("Kim neither called nor wrote.", "wrote", "negated", None),
        ("Lee nearly dropped the tray.", "dropped", "negated", None),
        ("Lee was unable to start the van.", "start", "negated", None),
        ("A fence prevented the sheep from eating the crop.", "eating", "negated", None),
        ("Smoking is prohibited.", "Smoking", "forbidden", None),
        ("It is untrue that he resigned.", "resigned", "negated", None),
        ("The driver failed to stop.", "stop", "negated", None),
        ("The driver did not forget to lock the van.", "lock", "fact", None),
        ("The mayor denied that he sold the land.", "sold", "denied", "The mayor"),
        ("Has the plumber mended the tap?", "mended", "asked", None),
        ("The council agreed to sell the land.", "sell", "future", None),
        ("Guests must leave by noon and may not light fires.", "leave", "required", None),
        ("Guests must leave by noon and may not light fires.", "light", "forbidden", None),
        ("Guests shall not: (a) light fires; or (b) feed the deer.", "feed", "forbidden", None),
    ],
)
def test_events_and_label_agree(text, event, status, speaker):
    (row,) = (row for row in whodid.events(text) if row["event"] == event)
    assert (row["status"], row["according_to"]) == (status, speaker)
    frames = [frame for sentence in whodid.label(text) for frame in sentence.frames]
    (predicate,) = (frame.predicate for frame in frames if frame.predicate.text == event)
    assert predicate.happened == row["happened"]
    assert (predicate.happened > 0.5) == (status == "fact")


def test_spacy_reads_an_item_behind_its_lead_in():
    nlp = pytest.importorskip("spacy").blank("en")
    pytest.importorskip("whodid.integrations.spacy_component")
    nlp.add_pipe("whodid")
    text = "The mayor denied that he:\n- sold the land\n- hid the money"
    found = {f.predicate.text: f.happened for f in nlp(text)._.whodid}
    assert found == {row["event"]: row["happened"] for row in whodid.events(text)}
    assert found["hid"] < 0.5


def test_the_table_reuses_the_status_that_labelling_worked_out(monkeypatch):
    text = "Kim failed to lock the van. Guests shall not:\n(a) light fires; or\n(b) feed the deer."
    worked_out_again = list(whodid.events(list(whodid.label(text))))
    read = []
    monkeypatch.setattr(table, "readings_of", lambda sentence: read.extend(sentence.frames) or {})
    assert list(whodid.events(text)) == worked_out_again and not read


@pytest.mark.parametrize("opening, closing", ['""', "“”"])
def test_a_quotation_runs_on_to_its_closing_mark_or_the_end_of_its_paragraph(opening, closing):
    def claims(text):
        return {row["event"]: (row["status"], row["according_to"]) for row in whodid.events(text)}

    speech = f"The mayor said: {opening}We sold the land. Acme paid the price."
    closed = claims(f"{speech} Nobody lost money.{closing} Police opened a file.")
    assert closed["paid"] == ("reported", "The mayor")
    assert closed["lost"] == ("negated", "The mayor")
    assert (
        closed["opened"] == claims(f"{speech}\n\nPolice opened a file.")["opened"] == ("fact", None)
    )


@pytest.mark.parametrize(
    "text, events",
    [
        ("Termination.", []),
        ("Prepared for:", []),
        ("They sell web-based tools.", ["sell"]),
        ("Stop!", ["Stop"]),
        ("The buyer counted the Total Shares Reserved for staff.", ["counted"]),
    ],
)
def test_a_heading_or_a_defined_term_is_no_event(text, events):
    assert [row["event"] for row in whodid.events(text)] == events
