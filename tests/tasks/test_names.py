"""Names, types and the nouns that are events, with the bundled models and on plain sentences."""

import gc
import json
import tracemalloc
from dataclasses import replace
from itertools import islice

import networkx
import pytest
from commands import call
from framed import sentence

import whodid
from whodid.core.errors import WhodidError
from whodid.models.english import english
from whodid.models.model import restored
from whodid.tasks.jobs import sources
from whodid.tasks.names import naming
from whodid.tasks.names.naming import with_names
from whodid.tasks.names.proper import ProperNames, proper_entity, start_of_person

STORY = "Maria Lopez opened a bakery in Leeds. She hired two cooks. Ms Lopez paid the rent."


def row_of(word, source, **options):
    (row,) = (row for row in whodid.events(source, **options) if row["event"] == word)
    return row


def names_in(rows):
    columns = "event", "agent_name", "agent_type", "patient_name", "patient_type"
    return [tuple(row[column] for column in columns) for row in rows]


def test_a_pronoun_and_a_surname_get_the_full_name():
    rows = {row["event"]: row for row in whodid.events(STORY)}
    assert [rows[word]["agent"] for word in ("hired", "paid")] == ["She", "Ms Lopez"]
    assert {row["agent_name"] for row in rows.values()} == {"Maria Lopez"}
    assert {row["agent_type"] for row in rows.values()} == {"person"}
    assert (rows["paid"]["patient_name"], rows["paid"]["patient_type"]) == ("the rent", "thing")


def test_a_name_may_be_a_common_noun_and_has_no_relative_clause():
    row = row_of("collapsed", "The bridge, which Ana built, was old. It collapsed in May.")
    assert (row["patient"], row["patient_name"]) == ("It", "The bridge")


def test_organizations_and_places_have_their_types():
    row = row_of("invaded", "The army invaded the island.")
    assert (row["agent_type"], row["patient_type"]) == ("organization", "place")


def test_it_is_named_after_a_body_that_speaks_of_itself():
    row = row_of("shipped", "The supplier denied that it had shipped the faulty parts.")
    assert (row["agent_name"], row["agent_type"]) == ("The supplier", "organization")


def test_a_machine_that_acts_is_no_person():
    row = row_of("powered", "Two generators powered the pumps.")
    assert (row["agent_type"], row["patient_type"]) == ("thing", "thing")


@pytest.mark.parametrize(
    "weights, expected",
    [((0.5, 0.5, 0, 0), None), ((0.1, 1.8, 0, 0.1), "organization"), ((0, 0, 0, 0), None)],
)
def test_a_type_is_given_only_if_it_is_likely(weights, expected):
    model = english().keeping_vectors()
    ((_, names),) = with_names(model.label("Bo paid."), model)
    names.references = [reference._replace(types=weights) for reference in names.references]
    assert names.of((0, 1)).type == expected


def test_a_pronoun_with_nothing_before_it_stays_as_written():
    assert row_of("hired", "She hired two cooks.")["agent_name"] == "She"


def test_names_never_cross_documents(tmp_path):
    first, second = "Maria Lopez opened a bakery.", "She hired two cooks. Lopez paid the rent."
    (tmp_path / "texts").mkdir()
    for name, text in {"a": first, "b": second}.items():
        (tmp_path / f"texts/{name}.txt").write_text(text)
    (tmp_path / "rows.csv").write_text(f"id,text\n7,{first}\n7,{second}\n")
    for source in (
        [first, second],
        {"a": first, "b": second},
        tmp_path / "texts",
        whodid.read(tmp_path / "rows.csv", text_column="text"),
    ):
        names = [row["agent_name"] for row in whodid.events(source)]
        assert names == ["Maria Lopez", "She", "Lopez"], source


def test_names_do_not_depend_on_shards_or_threads(tmp_path, monkeypatch):
    other = "Tom Geary sold a van. He bought a boat."
    (tmp_path / "in.txt").write_text("\n\n".join([STORY, other] * 6))
    expected = names_in(whodid.events(tmp_path / "in.txt", threads=1))
    assert ("bought", "Tom Geary", "person", "a boat", "thing") in expected
    assert names_in(whodid.events(tmp_path / "in.txt", threads=3)) == expected
    monkeypatch.setattr(sources, "WORDS_A_SHARD", 5)
    call("events", tmp_path / "in.txt", "-o", tmp_path / "out.jsonl", "--threads", 2)
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert names_in(map(json.loads, lines)) == expected


@pytest.mark.parametrize("name", ["english", "english-fast"])
def test_no_probability_depends_on_the_sentences_that_share_a_call(name, monkeypatch):
    model = whodid.load(name).keeping_vectors()
    texts = [STORY, "Go!", "The pumps failed. They were old, and the firm said it knew.", "Oh."]
    labelled = list(model.label(texts * 3))

    def results(sentences, step):
        monkeypatch.setattr(naming, "_SENTENCES_A_STEP", step)
        found = (names for _, names in with_names(sentences, model))
        return [names and (names.references, names.event.tolist()) for names in found]

    together = results(labelled, 100)
    assert any(0 < reference.probability < 1 for reference in together[1][0])
    assert results(labelled, 1) == results(labelled, 5) == together
    assert results(labelled[4:], 100) == together[4:]


def test_a_labelled_file_is_encoded_again(tmp_path):
    whodid.write(whodid.label(STORY), tmp_path / "labelled.jsonl")
    assert names_in(whodid.events(tmp_path / "labelled.jsonl")) == names_in(whodid.events(STORY))


def test_an_adapted_model_borrows_the_names_of_a_ready_one():
    pytest.importorskip("transformers", reason="needs the encoder extra")
    corpus = list(whodid.label(STORY))
    adapted = whodid.train(corpus, from_model="english", epochs=1, threads=1)
    assert adapted.names_network is None
    assert row_of("hired", STORY, model=adapted)["agent_name"] == "Maria Lopez"


def test_triples_and_graphs_use_the_names(tmp_path):
    triples = [(row["subject"], row["relation"], row["object"]) for row in whodid.triples(STORY)]
    assert ("Maria Lopez", "hire", "two cooks") in triples
    call("events", "--text", STORY, "--triples", "-o", tmp_path / "graph.graphml")
    graph = networkx.read_graphml(tmp_path / "graph.graphml")
    assert [node for node in graph if graph.out_degree(node)] == ["Maria Lopez"]


def test_a_long_document_takes_no_more_memory_than_a_short_one():
    model = english().keeping_vectors()
    once = list(model.label(STORY))

    def book():
        for number in range(1200):
            for each in once:
                words = (word.replace("Lopez", f"Lopez{number}") for word in each.words)
                yield replace(each, words=tuple(words), start=None)

    stream, held = with_names(book(), model), []
    for _ in islice(stream, 1600):  # by now, as many names are remembered as ever will be
        pass
    tracemalloc.start()
    for _ in range(2):
        assert sum(names is not None for _, names in islice(stream, 800)) == 800
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 250_000


@pytest.mark.parametrize(
    "damage",
    [
        lambda network: network | {"words": network["words"][:5000]},
        lambda network: network | {"words": network["pairs"]},
        lambda network: network | {"pairs": network["words"]},
        lambda network: network | {"threshold": "high"},
        lambda network: {"threshold": 0.5},
    ],
)
def test_a_damaged_network_is_refused(damage):
    model = english().with_names_network(damage(english().names_network))
    with pytest.raises(WhodidError, match="network"):
        list(whodid.events(STORY, model=model))


def test_a_stored_model_keeps_its_names():
    assert restored(english().stored()).names_network == english().names_network


def joined(*names, kind="person"):
    known = ProperNames()
    entities = (proper_entity(name, name.split(), name.split()[-1], kind) for name in names)
    return [known.joined(entity) for entity in entities][-1].name


def test_a_short_name_joins_the_only_full_name_that_fits():
    assert joined("Tom Geary", "Dr Geary") == joined("Tom Geary", "Tom") == "Tom Geary"
    assert joined("CEO Tom Geary", "Tom Geary", "Geary") == "CEO Tom Geary"
    assert joined("Tom Geary", "Ann Geary", "Geary") == "Geary"
    assert joined("Mr Tom Geary", "Mrs Geary") == "Mrs Geary"
    assert joined("Acme Corp", "Acme", kind="organization") == "Acme Corp"
    assert joined("Leeds United", "Leeds", kind="organization") == "Leeds"


@pytest.mark.parametrize(
    "phrase, name",
    [
        ("the Leeds striker Tom Geary", "Tom Geary"),
        ("painter Ana de Vries", "Ana de Vries"),
        ("the Reverend Geary", "the Reverend Geary"),
    ],
)
def test_what_describes_a_person_is_no_part_of_the_name(phrase, name):
    words = phrase.split()
    assert " ".join(words[start_of_person(words, 0, len(words) - 1) :]) == name


def test_a_clause_is_not_named_after_its_subject():
    row = row_of("said", "Bo said Maria Lopez, our cook, had left.")
    assert (row["patient_name"], row["patient_type"]) == (row["patient"], "thing")


@pytest.mark.parametrize(
    "text, events",
    [
        ("They bought the Backup Service.", ["bought"]),
        ("The company sells its products.", ["sells"]),
        ("The board's dismissal of the director angered us.", ["dismissal", "angered"]),
    ],
)
def test_a_noun_has_a_row_only_if_it_is_an_event(text, events):
    assert [row["event"] for row in whodid.events(text)] == events


def test_a_noun_that_has_no_roleset_gets_a_row_from_the_verb_that_causes_it():
    row = row_of("blackout", "A fault caused a long blackout in June.")
    assert (row["cause"], row["time"], row["status"]) == ("A fault", "in June", "fact")
    assert row_of("blackout", "The fault did not cause a blackout.")["status"] == "negated"


def test_a_name_before_a_takeover_is_its_patient_unless_it_is_possessive():
    bare = sentence("They opposed the Zenith takeover", "4 take_over.01/takeover ARG0:3-4")
    assert row_of("takeover", bare)["patient"] == "Zenith"
    owned = sentence("They opposed Zenith 's takeover", "4 take_over.01/takeover ARG0:2-4")
    assert row_of("takeover", owned)["agent"] == "Zenith"
