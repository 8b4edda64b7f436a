"""What the multilingual model is taught from trees, translations and written negations."""

from dataclasses import replace

import pytest

from whodid import Argument, Frame, Predicate, Sentence
from whodid.families.encoder.examples import UNKNOWN

pytest.importorskip("torch", reason="needs the encoder extra")

from rebuild import multilingual, polishing, projection, trees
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


def projected(sentence, links=LINKS):
    """Project onto a sentence in which the first round found the verb, and no role."""
    marks = [[1000 * (word == "gesalzen"), 0, 0] for word in sentence.words]
    first = replace(sentence, frames=[Frame(Predicate(9))], extra={"marks": marks, "links": links})
    return projection.Projection(first, ENGLISH, self_trains=True).lesson()


def roles(lesson):
    return {argument.text: argument.role for argument in lesson.frames[0].arguments}


def test_a_tree_shows_the_predicates_and_the_plain_roles():
    (frame,) = (labelled := trees.with_plain_roles(GERMAN)).frames
    assert frame.predicate.text == "gesalzen"
    assert roles(labelled) == {"Der Koch": "ARG0", "die Suppe": "ARG1", "nicht": "ARGM-NEG"}
    assert [GERMAN.words[word] for word in frame.no_role] == ["Der", "die", "im", "gesalzen"]


def test_a_copula_is_a_predicate_and_so_is_the_head_of_a_clause_without_one():
    copular = parsed("Die/DET/det/2 Suppe/NOUN/nsubj/4 ist/AUX/cop/4 kalt/ADJ/root/0")
    assert roles(trees.with_plain_roles(copular)) == {"Die Suppe": "ARG1", "kalt": "ARG2"}
    assert trees.Tree(parsed("Суп/NOUN/nsubj/2 холодный/ADJ/root/0")).predicates == [1]


def test_roles_and_negation_are_projected_and_a_missed_link_teaches_nothing():
    lesson = projected(GERMAN)
    assert roles(lesson)["im Hof"] == "ARGM-LOC"
    assert [marks[2] for marks in lesson.extra["marks"]] == [UNKNOWN] * 9 + [projection.NEGATED]
    without_place = projected(GERMAN, LINKS[:-2])
    assert "im Hof" not in roles(without_place)
    assert {3, 7}.isdisjoint(without_place.frames[0].no_role) and 2 in lesson.frames[0].no_role


def test_a_role_is_not_projected_against_the_tree():
    crossed = [[0, 4, 1], [1, 5, 1], [4, 9, 1], [5, 0, 1], [6, 1, 1]]
    assert roles(projected(GERMAN, crossed)) == {"nicht": "ARGM-NEG"}


def test_without_a_tree_only_a_head_is_projected():
    arguments = projected(Sentence(GERMAN.words)).frames[0].arguments
    assert {(a.text, a.role, a.span) for a in arguments} == {
        ("Koch", "ARG0", None),
        ("Suppe", "ARG1", None),
        ("Hof", "ARGM-LOC", None),
    }


def test_the_last_round_gives_an_unlinked_adverb_some_role():
    assert roles(polishing._with_every_dependent(projected(GERMAN)))["gestern"] == SOME_ROLE


def test_each_written_negation_marks_one_verb():
    files = sorted(multilingual.NEGATIONS.glob("*.tsv"))
    assert len(files) > 20 and {"fi", "pl", "vi", "sv", "hi"}.isdisjoint(f.stem for f in files)
    for line in (line for file in files for line in file.read_text("utf-8").splitlines()):
        answer, marked = line.split("\t")
        lesson = multilingual._negation(answer, marked)
        happened = [marks[2] for marks in lesson.extra["marks"] if marks[0] == 1000]
        assert happened == [{"yes": projection.HAPPENED, "no": projection.NEGATED}[answer]]
