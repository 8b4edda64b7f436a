"""`whodid.ask` and `whodid ask`, on short sentences that any good model of English labels alike."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from commands import call
from hypothesis import given, settings
from hypothesis import strategies as st

import whodid
from whodid import WhodidError
from whodid.models.english import english
from whodid.tasks.names.naming import Name, Names
from whodid.tasks.questions.verbs import Verbs, listed_relations

DOCUMENTS = {
    "deals.txt": """Acme bought Zenith in 2019 for $5 million. Bolt sued Acme.
        Orion sold its Leeds factory to Vega in March 2020. Nova's purchase of Helix surprised
        investors. Delta denied that it bribed the minister. Kappa may have acquired Lambda.
        Sigma did not pay the fine. Police allege that Rho stole the designs.
        Bo said that Tau hired an auditor. Omega will open a plant in Ohio next year.
        Fay founded Gamma in Oslo. Costs fell in June. Ann sued Gamma's lawyer.""",
    "repairs.txt": """The conveyor belt broke on Monday. A contractor fixed it the next morning.
        The crew repaired the door with spare panels. The boiler failed because a valve stuck.
        The fire killed three workers. Cy inspected the fuel pump. The cooling pump leaked.
        The technician failed to fix the printer.""",
    "town.txt": """Diaz voted against the bill. Kim left the firm before the merger.
        Zed's lawyer sued the city. Yuki and Pablo designed the logo. Ray resigned in 2016.
        The mayor, Olga Novak, opened the library on 2 June 2020. The server crashed twice.
        The board decided to hire a cook. Tess thinks that Ugo wrote the memo.
        Lena approved invoice 4471. Invoice 4472 came later. Geary sold his stake to a fund.""",
    "lease.txt": """The tenant must pay the rent. The tenant shall not sublet the flat.
        The landlord may inspect the flat. The landlord will not paint the walls.""",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    for name, text in DOCUMENTS.items():
        (folder / name).write_text(" ".join(text.split()))
    path = tmp_path_factory.mktemp("store") / "events.sqlite"
    call("events", folder, "-o", path, "--threads", 1)
    return path


def answers(source, question):
    return [row["answer"] for row in whodid.ask(source, question)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who bought Zenith?", "Acme"),
        ("who bought zenith", "Acme"),
        ("WHO BOUGHT ZENITH?", "Acme"),
        ("Who's bought Zenith?", "Acme"),
        ("Tell me who bought Zenith.", "Acme"),
        ("Zenith was bought by whom?", "Acme"),
        ("Which company did Acme buy?", "Zenith"),
        ("By whom was Acme sued?", "Bolt"),
        ("When was Zenith bought?", "in 2019"),
        ("In what year did Acme buy Zenith?", "in 2019"),
        ("Where was Gamma founded?", "in Oslo"),
        ("Why did the boiler fail?", "because a valve stuck"),
        ("How was the door repaired?", "with spare panels"),
        ("How many workers did the fire kill?", "three workers"),
        ("What did Bolt do?", "Bolt sued Acme"),
        ("What happened to the cooling pump?", "The cooling pump leaked"),
        ("Who fixed the conveyor belt?", "A contractor"),
        ("How many times did the server crash?", "twice"),
        ("What did the board decide to do?", "hire a cook"),
        ("Who is the mayor?", "Olga Novak"),
        ("Who does Tess think wrote the memo?", "Ugo"),
        ("Is it true that Bolt sued Acme?", "yes"),
        ("List the companies that Acme bought.", "Zenith"),
        ("Did the fire kill 3 workers?", "yes"),
        ("Who bought Geary's stake?", "a fund"),
    ],
)
def test_each_kind_of_question(store, question, expected):
    assert answers(store, question)[:1] == [expected]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who acquired Zenith?", "Acme"),
        ("Who was Zenith sold to?", "Acme"),
        ("Who bought the Leeds factory?", "Vega"),
        ("Who did Vega buy the factory from?", "Orion"),
        ("When was the sale of the factory?", "in March 2020"),
        ("What did Nova buy?", "Helix"),
        ("Who mended the door?", "The crew"),
        ("Who died?", "three workers"),
        ("When did Ray step down?", "in 2016"),
        ("Who did the inspection of the fuel pump?", "Cy"),
        ("Who is the founder of Gamma?", "Fay"),
        ("How much did Acme pay for Zenith?", "$5 million"),
        ("What caused the boiler to fail?", "because a valve stuck"),
    ],
)
def test_synonyms_nouns_and_converses(store, question, expected):
    assert answers(store, question)[:1] == [expected]


@pytest.mark.parametrize(
    "question",
    [
        *("Who bought Acme?", "Who did Acme sue?", "Who sold Zenith?", "What did Orion buy?"),
        *("Did Zenith buy Acme?", "Did Acme buy Zenith in 2018?", "Did costs rise?"),
        *("Who sued Gamma?", "Who inspected the cooling pump?", "Who fixed the boiler?"),
        *("Who broke the printer?", "When did Bolt sue Acme?", "Who fired the auditor?"),
        *("Did Diaz vote for the bill?", "Did Kim leave the firm after the merger?"),
        *("Did Kim's lawyer sue the city?", "Did Yuki and Kim design the logo?"),
        *("Who approved invoice 4472?", "Which valve leaked?", "Did the fire kill 4 workers?"),
        *("Who is the treasurer?", "According to Kim, who wrote the memo?"),
    ],
)
def test_another_direction_or_other_participants_are_no_answer(store, question):
    assert answers(store, question) == []


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who bribed the minister?", []),
        ("Did Delta bribe the minister?", []),
        ("Who acquired Lambda?", []),
        ("Who may have acquired Lambda?", ["Kappa"]),
        ("Who paid the fine?", []),
        ("Who didn't pay the fine?", ["Sigma"]),
        ("Did Sigma pay the fine?", ["no"]),
        ("Did Acme buy Zenith?", ["yes"]),
        ("Who fixed the printer?", []),
        ("Who stole the designs?", []),
        ("Who allegedly stole the designs?", ["Rho"]),
        ("Who hired an auditor?", ["Tau"]),
        ("Who opened a plant?", []),
        ("Who is going to open a plant?", ["Omega"]),
        ("Who paid the rent?", []),
        ("Who must pay the rent?", ["The tenant"]),
        ("Who has to pay the rent?", ["The tenant"]),
        ("Is the tenant allowed to sublet the flat?", ["no"]),
        ("Can the landlord inspect the flat?", ["yes"]),
        ("Will the landlord paint the walls?", ["no"]),
        ("Did the landlord paint the walls?", []),
    ],
)
def test_the_status_must_suit_the_question(store, question, expected):
    assert answers(store, question) == expected


@pytest.mark.parametrize(
    ("time", "is_within"),
    [
        *(("in 2020", True), ("in June 2020", True), ("on 2020-06-02", True), ("since 2020", True)),
        *(("after 2019", True), ("before July 2020", True), ("between 2018 and 2021", True)),
        *(("before 2020", False), ("after 2020", False), ("on 3 June 2020", False)),
        *(("in the 2020s", True), ("in the 1990s", False)),
    ],
)
def test_a_date_in_a_question_is_compared_with_the_event_s(store, time, is_within):
    assert bool(answers(store, f"Who opened the library {time}?")) == is_within


def test_a_period_with_many_events_gives_the_same_answers(store, monkeypatch):
    monkeypatch.setattr("whodid.tasks.questions.search._MOST_IN_SHORT_PERIOD", 0)
    assert answers(store, "Who resigned before 2020?") == ["Ray"]


def test_a_date_alone_finds_what_happened(store):
    assert answers(store, "What happened in the 2010s?") == answers(
        store, "What happened before 2020?"
    )
    assert answers(store, "What happened in 2016?") == ["Ray resigned in 2016"]


def test_an_answer_is_its_event_s_row_with_a_score():
    text = {"memo": "Bo said that Tau hired an auditor."}
    (answer,) = whodid.ask(text, "Who hired an auditor?")
    (row,) = (row for row in whodid.events(text) if row["lemma"] == "hire")
    assert {name: answer[name] for name in row} == row
    assert (answer["according_to"], answer["document"]) == ("Bo", "memo")
    assert 0.5 < answer["score"] <= 1


def test_the_same_verb_comes_before_a_synonym_and_the_limit_holds():
    text = "Ann repaired the pump. Bo fixed the pump."
    assert answers(text, "Who fixed the pump?") == ["Bo", "Ann"]
    assert len(whodid.ask(text, "Who fixed the pump?", limit=1)) == 1


@pytest.fixture
def named(monkeypatch):
    """Give the rows these names and types, whatever the model makes of them."""
    known = {
        "She": ("Ann Lee", "person"),
        "him": ("Tom Geary", "person"),
        "Geary": ("Tom Geary", "person"),
        "Bolt": ("Bolt", "organization"),
        "Cy": ("Cy", "person"),
        "The pump": ("The pump", "thing"),
        "He": ("He", "person"),
    }

    def name_of(names, span):
        return Name(*known.get(names.sentence.text_of(span), (None, "thing")))

    monkeypatch.setattr(Names, "of", name_of)


def test_names_are_given_as_answers_and_are_matched(named):
    assert answers("She sued Geary.", "Who sued Tom Geary?") == ["Ann Lee"]
    assert answers("She sued Geary.", "Who did Lee sue?") == ["Tom Geary"]
    assert answers("She sold the mill to him.", "Who bought the mill?") == ["Tom Geary"]
    assert answers("Eve Geary left. She sued Geary.", "Who sued Eve Geary?") == []


def test_types_choose_among_answers_and_among_antecedents(named):
    text = "Cy sued Acme. Bolt sued Acme."
    assert answers(text, "Which company sued Acme?")[0] == "Bolt"
    assert answers(text, "Which person sued Acme?")[0] == "Cy"
    text = "Cy arrived. The pump leaked. He called a plumber."
    assert answers(text, "Who did Cy call?") == ["a plumber"]
    assert answers(text, "Who did the pump call?") == []


def test_a_pronoun_is_not_looked_for_in_another_document():
    assert answers(["The belt broke.", "A contractor fixed it."], "Who fixed the belt?") == []


def test_a_verb_that_was_given_no_frame_is_labelled_again():
    (sentence,) = whodid.label("Ann praised the plan drafted by Bo.")
    kept = tuple(frame for frame in sentence.frames if frame.predicate.lemma == "praise")
    unfound = whodid.Sentence(sentence.words, frames=kept)
    assert answers(unfound, "Who drafted the plan?") == ["Bo"]


def test_the_lexicon_names_only_verbs_that_have_rolesets():
    known = {roleset.id.rpartition(".")[0] for roleset in english().rolesets}
    known.add("go_up")  # which is put together from a question's verb and its particle
    related, opposites = listed_relations()
    assert {verb for pair in opposites for verb in pair} | set(related) <= known
    assert {verb for others in related.values() for verb in others} <= known


def test_links_and_vectors_find_synonyms_but_no_opposites():
    verbs = Verbs(english(), english().rolesets)
    assert "repair" not in verbs.loose("sell.01")
    assert "vend" in verbs.loose("sell.01")  # by its gloss
    assert {"ambush", "counterattack", "blast", "storm", "raid"} & set(verbs.loose("attack.01"))
    assert not {"decrease", "fall", "drop", "reduce"} & set(verbs.loose("increase.01"))


AWKWARD = """who what did which how many was not to by whom Acme Zenith buy bought happen ' " *
    ( ) : NEAR AND OR { } ; -- DROP TABLE events % \\ \0 \udc80 's , 2019 é""".split()  # noqa: SIM905


@settings(max_examples=40)
@given(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=7))
def test_a_question_is_only_text(store, words):
    before = store.read_bytes()
    try:
        assert all(row["answer"] for row in whodid.ask(store, " ".join(words)))
    except WhodidError as error:
        assert "has no words" in str(error)
    assert store.read_bytes() == before


def test_bad_input_gets_a_clear_error(store, tmp_path):
    (tmp_path / "notes.db").write_text("My notes")
    (tmp_path / "cut.sqlite").write_bytes(store.read_bytes()[:5000])
    for source, question, message in (
        (tmp_path / "missing.sqlite", "Who paid?", "no such file"),
        (tmp_path / "notes.db", "Who paid?", "not a store of events"),
        (tmp_path / "cut.sqlite", "Who paid?", "cannot be read"),
        (store, " ? ", "has no words"),
        (store, "Who paid " * 100, "limit of 500"),
    ):
        with pytest.raises(WhodidError, match=message):
            whodid.ask(source, question)
    assert not (tmp_path / "missing.sqlite").exists()


def test_a_store_is_known_by_its_content_whatever_its_name(store, tmp_path):
    assert answers(shutil.copy(store, tmp_path / "events.bak"), "Who sued Acme?") == ["Bolt"]


def test_the_command_shows_the_sentence_its_place_and_its_speaker(store, capsys):
    call("ask", store, "Who hired an auditor?")
    answer, sentence, source = capsys.readouterr().out.splitlines()
    assert (answer, sentence.strip()) == ("Tau", "Bo said that Tau hired an auditor.")
    assert source.endswith("deals.txt, line 1, reported, according to Bo")


def test_near_misses_are_marked_and_are_never_written_as_rows(store, capsys):
    call("ask", store, "Who bribed the minister?")
    assert capsys.readouterr().out.startswith("No answer.\n\nNear miss (its status is denied)\n")
    call("ask", store, "Who bribed the minister?", "--to", "jsonl")
    assert capsys.readouterr().out == ""


def test_the_command_writes_rows(store, capsys, tmp_path):
    call("ask", store, "Who sued Acme?", "--to", "jsonl")
    assert [json.loads(capsys.readouterr().out)] == whodid.ask(store, "Who sued Acme?")
    call("ask", store, "Who sued Acme?", "-o", tmp_path / "answers.csv")
    (row,) = csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert (row["answer"], row["patient"], Path(row["file"]).name) == ("Bolt", "Acme", "deals.txt")


def test_a_person_who_arrives_also_comes():
    found = whodid.ask("Ana Lopez arrived in Oslo on Monday.", "Did Ana Lopez come to Oslo?")
    assert [row["answer"] for row in found] == ["yes"]
