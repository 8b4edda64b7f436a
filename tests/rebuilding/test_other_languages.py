"""What the multilingual model is taught from trees, translations and written negations."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from whodid import Argument, Frame, Predicate, Sentence
from whodid.families.encoder.examples import UNKNOWN

pytest.importorskip("torch", reason="needs the encoder extra")

from rebuild import negation, projection, trees
from rebuild.distillation import SOME_ROLE


def parsed(text):
    """Each word is written as form/tag/relation/head, where the first word is 1 and the root 0."""
    words, tags, relations, heads = zip(*(word.split("/") for word in text.split()), strict=True)
    return Sentence(
        words,
        tags=tags,
        relations=relations,
        heads=[int(head) - 1 if head != "0" else None for head in heads],
        morphology=["Polarity=Neg" if word == "nicht" else "_" for word in words],
    )


GERMAN = parsed(
    "Der/DET/det/2 Koch/NOUN/nsubj/10 hat/AUX/aux/10 gestern/ADV/advmod/10 die/DET/det/6 "
    "Suppe/NOUN/obj/10 im/ADP/case/8 Hof/NOUN/obl/10 nicht/PART/advmod/10 gesalzen/VERB/root/0"
)
ENGLISH_ROLES = [("ARG0", 1, (0, 2)), ("ARG1", 6, (5, 7)), ("ARGM-LOC", 9, (7, 10))]
ENGLISH = Sentence(
    ["The", "cook", "did", "not", "salt", "the", "soup", "in", "the", "yard"],
    frames=[
        Frame(
            Predicate(4),
            [Argument(r, head=head, span=span, probability=1.0) for r, head, span in ENGLISH_ROLES],
        )
    ],
    extra={"marks": [[1000, 1000, projection.NEGATED]] * 10},
)
LINKS = [[0, 0, 1], [1, 1, 1], [4, 9, 1], [5, 4, 1], [6, 5, 1], [7, 6, 1], [9, 7, 1]]


def projected(sentence, links=LINKS, english=ENGLISH, believed=None):
    """`believed` has the role, head, span and probability of each argument that was proposed."""
    marks = [[1000 * (word == "gesalzen"), 0, 0] for word in sentence.words]
    arguments = [Argument(r, head=h, span=span, probability=p) for r, h, span, p in believed or ()]
    frames = None if believed is None else [Frame(Predicate(9), arguments)]
    linked = replace(sentence, frames=frames, extra={"marks": marks, "links": links})
    return projection.Projection(linked, english).lesson()


def with_roles(*names):
    """Return the English sentence with other roles on its three arguments."""
    (frame,) = ENGLISH.frames
    arguments = [replace(a, role=name) for a, name in zip(frame.arguments, names, strict=True)]
    return replace(ENGLISH, frames=[replace(frame, arguments=arguments)])


def roles(lesson):
    likeliest_last = sorted(lesson.frames[0].arguments, key=lambda a: a.probability or 1)
    return {argument.text: argument.role for argument in likeliest_last}


def test_a_tree_shows_the_predicates_and_the_plain_roles():
    (frame,) = (labelled := trees.with_plain_roles(GERMAN)).frames
    assert frame.predicate.text == "gesalzen"
    assert roles(labelled) == {"Der Koch": "ARG0", "die Suppe": "ARG1", "nicht": "ARGM-NEG"}
    assert [GERMAN.words[word] for word in frame.no_role] == ["Der", "die", "im", "gesalzen"]


def test_a_copula_is_a_predicate_and_so_is_the_head_of_a_clause_without_one():
    copular = parsed("Die/DET/det/2 Suppe/NOUN/nsubj/4 ist/AUX/cop/4 kalt/ADJ/root/0")
    assert roles(trees.with_plain_roles(copular)) == {"Die Suppe": "ARG1", "kalt": "ARG2"}
    assert trees.Tree(parsed("Суп/NOUN/nsubj/2 холодный/ADJ/root/0")).predicates == [1]


def test_a_participle_may_have_its_noun_as_an_argument():
    phrase = parsed("die/DET/det/3 gesalzene/VERB/amod/3 Suppe/NOUN/root/0")
    assert trees.Tree(phrase).candidates(1) == {2: (2, 3)}


def test_roles_and_negation_are_projected():
    lesson = projected(GERMAN)
    assert roles(lesson) == {
        "Der Koch": "ARG0",
        "gestern": SOME_ROLE,
        "die Suppe": "ARG1",
        "im Hof": "ARGM-LOC",
        "nicht": "ARGM-NEG",
    }
    assert [marks[2] for marks in lesson.extra["marks"]] == [UNKNOWN] * 9 + [projection.NEGATED]


def test_a_missed_link_does_not_teach_that_a_word_has_no_role():
    auxiliary = GERMAN.words.index("hat")
    assert auxiliary in projected(GERMAN).frames[0].no_role
    without_place = projected(GERMAN, LINKS[:-2])
    assert roles(without_place)["im Hof"] == SOME_ROLE
    assert auxiliary not in without_place.frames[0].no_role


def test_numbered_roles_are_not_projected_to_a_clause_that_is_turned_round():
    crossed = [[0, 4, 1], [1, 5, 1], [4, 9, 1], [5, 0, 1], [6, 1, 1], [7, 6, 1], [9, 7, 1]]
    found = roles(projected(GERMAN, crossed))
    assert (found["Der Koch"], found["die Suppe"]) == (SOME_ROLE, SOME_ROLE)
    assert found["im Hof"] == "ARGM-LOC"


def test_a_transitive_subject_need_not_be_an_agent():
    found = roles(projected(GERMAN, english=with_roles("ARG1", "ARG2", "ARGM-LOC")))
    assert (found["Der Koch"], found["die Suppe"]) == ("ARG1", "ARG2")


def test_without_a_tree_roles_go_to_the_phrases_that_the_model_proposed():
    believed = [("ARG1", 1, (0, 2), 0.6), ("ARG0", 1, (0, 2), 0.3), ("ARGM-TMP", 3, (3, 4), 0.9)]
    lesson = projected(Sentence(GERMAN.words), believed=believed)
    assert roles(lesson) == {"Der Koch": "ARG0", "gestern": "ARGM-TMP"}
    assert {5, 7}.isdisjoint(lesson.frames[0].no_role) and 2 in lesson.frames[0].no_role


def test_a_model_that_is_sure_outweighs_a_projected_role():
    lesson = projected(GERMAN, believed=[("ARGM-DIR", 7, (6, 8), 0.99)])
    assert roles(lesson)["im Hof"] == "ARGM-DIR"


def test_a_czech_verb_is_negated_by_its_prefix():
    marks = [[0, 0, UNKNOWN], [1000, 1000, projection.HAPPENED]]
    lesson = Sentence(["Kuchař", "solil"], extra={"marks": marks})
    (negated,) = negation.with_negating_prefix(Path("tree-cs.jsonl.gz"), [lesson], Random(0))
    assert negated.words[1] == "nesolil" and projection.has_negated_event(negated)
    assert not list(negation.with_negating_prefix(Path("tree-de.jsonl.gz"), [lesson], Random(0)))


def test_each_written_negation_marks_one_verb():
    files = sorted(negation.NEGATIONS.glob("*.tsv"))
    assert len(files) > 20 and {"fi", "pl", "vi", "sv", "hi"}.isdisjoint(f.stem for f in files)
    for line in (line for file in files for line in file.read_text("utf-8").splitlines()):
        answer, marked = line.split("\t")
        lesson = negation._negation(answer, marked)
        happened = [marks[2] for marks in lesson.extra["marks"] if marks[0] == 1000]
        assert happened == [{"yes": projection.HAPPENED, "no": projection.NEGATED}[answer]]
