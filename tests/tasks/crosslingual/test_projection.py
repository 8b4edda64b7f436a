"""Carrying frames across links, and what stays unknown."""

from dataclasses import replace

import pytest
from tasks.crosslingual.bitext import BOUGHT, FINNISH, LINKS, frame, links, sentence

import whodid
from whodid.roles.partial_labels import unknown_words


def project(source=BOUGHT, target=FINNISH, linked=LINKS, **options):
    (found,) = whodid.project([source], [target], alignments=[links(linked)], **options)
    return found


def roles(found):
    (only,) = found.frames
    return {argument.text: argument.role for argument in only.arguments}


def unknown(found):
    (only,) = found.frames
    return [found.words[word] for word in unknown_words(only, len(found.words)).nonzero()[0]]


def changed(**changes):
    return replace(BOUGHT, frames=(replace(BOUGHT.frames[0], **changes),))


def test_roles_follow_their_heads_and_the_sense_stays_behind():
    found = project()
    assert roles(found) == {"Hän": "ARG0", "eilen": "ARGM-TMP", "kirjan": "ARG1"}
    assert found.frames[0].predicate == whodid.Predicate(1)
    assert found.partial
    assert found.frames[0].partial
    assert found.frames[0].no_role == (1, 3, 5)


def test_an_unlinked_word_is_unknown_but_punctuation_has_no_role():
    assert unknown(project(linked="0-0 1-1 3-3 4-4")) == ["eilen"]


def test_any_word_of_a_lost_argument_may_be_its_head():
    found = project(linked="0-0 1-1 3-3 5-2")
    assert "ARG1" not in roles(found).values()
    assert unknown(found) == ["vanhan", "kirjan"]


@pytest.mark.parametrize(("least", "doubted"), [(0.6, []), (0.7, ["vanhan", "kirjan"])])
def test_an_unlikely_argument_is_unknown(least, doubted):
    doer, thing, time = BOUGHT.frames[0].arguments
    source = changed(arguments=(doer, replace(thing, probability=0.6), time))
    found = project(source, min_probability=least)
    assert unknown(found) == doubted
    assert ("kirjan" in roles(found)) == (not doubted)


def test_the_sources_own_gaps_carry_over():
    source = changed(arguments=BOUGHT.frames[0].arguments[:1], partial=True, no_role=(3,))
    assert unknown(project(source)) == ["eilen", "kirjan"]


def test_two_roles_on_one_word_are_both_unknown():
    found = project(linked="0-0 1-1 4-4 5-4")
    assert roles(found) == {"Hän": "ARG0"}
    assert "kirjan" in unknown(found)


def test_a_tree_chooses_among_several_counterparts():
    linked, target = "0-0 1-1 4-3 4-4", whodid.Sentence(FINNISH, heads=(1, None, 1, 4, 1, 1))
    assert roles(project(target=target, linked=linked)) == {"Hän": "ARG0", "kirjan": "ARG1"}
    bare = project(target=target, linked=linked, words_only=True)
    assert (roles(bare), bare.heads) == ({"Hän": "ARG0"}, None)


def test_a_preposition_that_became_an_ending():
    source = sentence("Ann lives in the city", frame(1, ARG0=0, ARGM_LOC=(2, 2, 5)))
    found = project(source, ["Ann", "asuu", "kaupungissa"], "0-0 1-1 4-2")
    assert roles(found) == {"Ann": "ARG0", "kaupungissa": "ARGM-LOC"}


def test_a_pronoun_that_became_an_ending():
    found = project(target=["Ostin", "kirjan"], linked="0-0 1-0 4-1")
    assert roles(found) == {"kirjan": "ARG1"}


@pytest.mark.parametrize("linked", ["", "0-0 4-4", "1-1", "0-0 1-1 1-2"])
def test_a_frame_needs_one_predicate_and_an_argument(linked, caplog):
    found = project(linked=linked)
    assert (found.frames, found.partial) == ((), True)
    assert "Projected 0 of 3 arguments" in caplog.text


def test_two_frames_on_one_word_are_both_dropped():
    source = sentence("Ann stopped smoking", frame(1, ARG0=0), frame(2, ARG0=0))
    assert project(source, ["Ann", "lopetti"], "0-0 1-1 2-1").frames == ()


def test_a_source_with_spans_only():
    arguments = (whodid.Argument("A1", span=(2, 5)),)
    source = replace(changed(arguments=arguments), heads=(1, None, 4, 4, 1, 1, 1))
    assert roles(project(source)) == {"kirjan": "A1"}


@pytest.mark.parametrize("options", [{"min_probability": 70}, {"min_link": 0.5}, {"split": "x"}])
def test_unsound_options_are_refused(options):
    with pytest.raises(whodid.WhodidError, match=f"`{next(iter(options))}`"):
        project(**options)


def test_a_model_learns_a_role_that_mostly_did_not_project():
    """As "no role", the missing objects would outvote the others."""
    animals = [(f"a{n}", f"b{n % 7}") for n in range(60)]
    sources = [sentence("owls eat mice", frame(1, ARG0=0, ARG1=2))] * len(animals)
    targets = [[eater, "syö", food, "nyt"] for eater, food in animals]
    linked = [links("0-0 1-1" if n % 4 else "0-0 1-1 2-2") for n in range(len(animals))]
    projected = whodid.project(sources, targets, alignments=linked)
    complete = [
        replace(s, frames=[replace(s.frames[0], partial=False, no_role=())]) for s in projected
    ]
    new = sentence("c syö d nyt", frame(1))
    found = [roles(next(whodid.train(c, threads=1).label(new))) for c in (projected, complete)]
    assert [each.get("d") for each in found] == ["ARG1", None]
