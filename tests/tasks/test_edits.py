"""The changes that an annotator makes to a sentence, a project's roles, and what differs."""

from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whodid import Argument, Frame, Predicate, Sentence, WhodidError
from whodid.core.sentence import extent_of
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import Label
from whodid.formats.roleset_table import roleset_of
from whodid.roles.rolesets import Rolesets
from whodid.tasks.workbench.disputes import differences
from whodid.tasks.workbench.edits import Change, changed
from whodid.tasks.workbench.errors import ConflictError
from whodid.tasks.workbench.inventory import adopt_roles, change_row, inventory_of, matching
from whodid.tasks.workbench.spans import overlaps

ROLESETS = Rolesets(
    roleset_of(name, "", words, {})
    for name, words in [
        ("refind.01", "find"),
        ("find.01", "find"),
        ("find_out.03", "find out"),
        ("found.01", "founding, found"),
    ]
)
AGENT, THEME = Argument("A0", head=2, span=(0, 3)), Argument("A1", head=6, span=(4, 7))
SENTENCE = Sentence(
    ("the", "old", "owls", "found", "a", "big", "school", "there"),
    frames=(Frame(Predicate(3, sense="find.01", lemma="find"), (AGENT, THEME)),),
)


def after(kind, start=0, end=1, value="", sentence=SENTENCE, predicate=3):
    change = Change(kind=kind, predicate=predicate, start=start, end=end, value=value)
    return changed(sentence, change, ROLESETS, lambda word: Frame(Predicate(word)))


def pieces(sentence):
    return [(a.role, a.text) for a in sentence.frames[0].arguments]


@pytest.mark.parametrize(
    ("span", "role", "expected"),
    [
        ((6, 8), "LOC", [("A1", "a big"), ("LOC", "school there")]),
        ((5, 6), "MNR", [("MNR", "big"), ("A1", "school")]),
        ((5, 7), "A1", [("A1", "big school")]),
        ((4, 8), "A2", [("A2", "a big school there")]),
    ],
)
def test_a_new_argument_trims_another_role_and_replaces_its_own(span, role, expected):
    assert pieces(after("role", *span, role))[1:] == expected


def test_a_joined_word_has_one_owner_and_no_argument_vanishes():
    assert pieces(after("join", 2, 5)) == [("A0", "the old"), ("A1", "big school")]
    placed = after("role", 7, 8, "LOC")
    with pytest.raises(WhodidError, match="leave nothing of “there”"):
        after("join", 6, 8, sentence=placed)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["role", "head's role", "no role", "head", "join"]),
            st.integers(0, 7),
            st.integers(1, 3),
            st.sampled_from(["A0", "A1", "A2"]),
        ),
        min_size=3,
    )
)
def test_no_changes_make_pieces_overlap(steps):
    sentence = SENTENCE
    for kind, start, length, role in steps:
        verb = sentence.frames[0].predicate.index
        try:
            sentence = after(kind, start, start + length, role, sentence, verb)
        except WhodidError:
            continue
        (frame,) = sentence.frames
        spans = [(frame.predicate.index, frame.predicate.index + 1)]
        spans += map(extent_of, frame.arguments)
        assert not any(overlaps(*pair) for pair in combinations(spans, 2))


def test_the_lemma_and_particles_follow_the_roleset():
    def predicate(sense, sentence=SENTENCE):
        return after("sense", value=sense, sentence=sentence).frames[0].predicate

    assert [predicate(s).lemma for s in ("found.01", "refind.01", "")] == ["found", "find", None]
    phrasal = replace(
        SENTENCE,
        words=(*SENTENCE.words[:7], "out"),
        frames=(Frame(Predicate(3, lemma="find", particles=(7,))),),
    )
    assert [predicate(s, phrasal).particles for s in ("find_out.03", "find.01")] == [(7,), ()]


def test_the_roleset_whose_id_is_typed_comes_first():
    assert [found["id"] for found in matching(ROLESETS, "", "find.01")] == ["find.01", "refind.01"]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (after("role", 4, 7, "A2"), [("A2", "other role")]),
        (after("role", 5, 7, "A1"), [("A1", "other words")]),
        (after("role", 7, 8, "LOC"), [("LOC", "only here")]),
        (after("head", 1), [("A0", "other head")]),
        (after("sense", value="found.01"), [("V", "other roleset")]),
        (after("partial"), [("V", "partial")]),
        (after("split", 7, value="the re"), []),
    ],
)
def test_just_what_differs_is_marked(other, expected):
    found = differences({"ana": Label("done", SENTENCE, ""), "bo": Label("done", other, "")})["bo"]
    assert [(piece["role"], piece["reason"]) for piece in found["differing_pieces"]] == expected
    assert found["differing_words"] == ([] if expected else [7, 8])


def test_a_row_changes_field_by_field_and_a_removed_role_stays_out(tmp_path):
    with transaction(project := tmp_path / "a.whodid", creates=True):
        pass
    adopt_roles(project, ["Agent", "Theme", "Goal"])
    agent, theme, goal = inventory_of(project)["roles"]
    for _ in range(2):  # as after a lost reply
        change_row(project, "roles", agent, agent | {"name": "Actor", "key": "2"}, None)
        change_row(project, "roles", theme, theme | {"meaning": "moved"}, None)
        change_row(project, "roles", goal, None, None)
    with pytest.raises(ConflictError):
        change_row(project, "roles", theme, theme | {"meaning": "changed"}, None)
    with pytest.raises(WhodidError, match="in the list already"):
        change_row(project, "roles", None, goal | {"name": "Theme"}, None)
    adopt_roles(project, ["Agent", "Theme", "Goal", "Place"])
    assert [tuple(role.values()) for role in inventory_of(project)["roles"]] == [
        ("Actor", "", "2"),
        ("Theme", "moved", "1"),
        ("Place", "", "3"),
    ]
