"""Matching frames, their similarity, implicit arguments and the page."""

import json
from dataclasses import replace
from html.parser import HTMLParser
from itertools import permutations

import pytest
from framed import HEBREW, MARKUP, filled_with
from tasks.crosslingual.bitext import BOUGHT, FINNISH, LINKS, frame, links, sentence

import whodid
from whodid.tasks.crosslingual.alignment import rendered
from whodid.tasks.crosslingual.matching import best_matching

TRANSLATED = sentence(" ".join(FINNISH), frame(1, PBArg_0=0, PBArg_1=(4, 3, 5), PBArgM_tmp=2))
DROPPED = sentence("昨天 买 了 书 。", frame(1, A1=3, AM_TMP=0))
DROPPED_LINKS = "1-1 4-3 5-0 6-4"


def align(source=BOUGHT, target=TRANSLATED, linked=LINKS):
    return whodid.align([source], [target], alignments=[links(linked)])


def with_frames(*frames):
    return replace(TRANSLATED, frames=frames)


def test_the_matching_is_the_best_of_all(rng):
    for _ in range(200):
        rows, columns = rng.integers(0, 5, 2).tolist()
        table = rng.random((rows, columns)).round(1) * (rng.random((rows, columns)) < 0.6)
        found = list(best_matching(table.tolist(), columns))
        assert [i for i, _ in found if i is not None] == list(range(rows))
        assert sorted(j for _, j in found if j is not None) == list(range(columns))
        chosen = [table[pair] for pair in found if None not in pair]
        best = max(
            sum(table[i, j] for i, j in enumerate(order) if j < columns)
            for order in permutations(range(max(rows, columns)), rows)
        )
        assert all(chosen)
        assert sum(chosen) == pytest.approx(best)


def test_a_faithful_translation_scores_one_in_any_spelling():
    found = align().to_dict()
    assert found["similarity"] == 1
    assert {row["source"]: row["target"] for row in found["roles"]} == {
        "ARG0": "PBArg_0",
        "ARG1": "PBArg_1",
        "ARGM-TMP": "PBArgM_tmp",
    }
    assert found["implicit"] == []


def test_swapped_roles_are_matched_by_words_and_earn_nothing():
    found = align(target=with_frames(frame(1, A1=0, A0=4, AM_TMP=2))).to_dict()
    assert (found["similarity"], found["unlabelled_similarity"]) == (0.5, 1)
    assert {"source": "ARG0", "target": "A1", "count": 1, "share": 1} in found["roles"]


def test_an_omission_costs_recall_and_the_score_is_symmetric():
    (pair,) = align(target=DROPPED, linked=DROPPED_LINKS).to_dict()["pairs"]
    assert (pair["precision"], pair["recall"]) == (1, 0.75)
    assert pair["similarity"] == pytest.approx(6 / 7)
    assert align(DROPPED, BOUGHT, "1-1 3-4 0-5").similarity == pytest.approx(6 / 7)


def test_frames_weigh_as_much_as_their_words():
    source = sentence("owls eat mice and sleep", frame(1, A0=0, A1=2), frame(4, A0=0))
    target = sentence("pöllöt syövät hiiriä", frame(1, A0=0, A1=2))
    found = align(source, target, "0-0 1-1 2-2").to_dict()
    assert found["frames"] == {"matched": 1, "source_only": 1, "target_only": 0}
    assert found["pairs"][0]["recall"] == pytest.approx(3 / 5)


def test_crossed_frames_find_their_own():
    source = sentence("owls eat and sleep", frame(1, A0=0), frame(3, A0=0))
    target = sentence("pöllöt nukkuvat ja syövät", frame(1, A0=0), frame(3, A0=0))
    frames = align(source, target, "0-0 1-3 3-1").to_dict()["pairs"][0]["frames"]
    assert [(f["source"]["text"], f["target"]["text"]) for f in frames] == [
        ("eat", "syövät"),
        ("sleep", "nukkuvat"),
    ]


@pytest.mark.parametrize(("linked", "matched"), [("0-0 4-4 5-2", 1), ("0-0", 0), ("6-5", 0)])
def test_unlinked_predicates_need_two_arguments(linked, matched):
    assert align(linked=linked).to_dict()["frames"]["matched"] == matched


def test_auxiliaries_and_relative_pronouns_are_not_counted():
    source = sentence("owls that have eaten", frame(2, "have.01"), frame(3, ARG0=0, R_ARG0=1))
    assert align(source, sentence("syöneet pöllöt", frame(0, A0=1)), "0-1 3-0").similarity == 1


def test_pairs_without_frames_are_not_scored():
    sources = [BOUGHT, sentence("Yes"), BOUGHT, BOUGHT]
    targets = [TRANSLATED, sentence("Kyllä"), with_frames(), whodid.Sentence(FINNISH)]
    found = whodid.align(sources, targets, alignments=[links(LINKS), [], [], []]).to_dict()
    assert [pair["similarity"] for pair in found["pairs"]] == [1, None, 0, None]
    assert (found["scored"], found["similarity"]) == (2, 0.5)


def test_a_dropped_pronoun_is_implicit():
    found = align(target=DROPPED, linked=DROPPED_LINKS)
    assert "Sentence 1: the target's '买' leaves out ARG0 'She'" in str(found)
    (implicit,) = align(DROPPED, BOUGHT, "1-1 3-4 0-5").to_dict()["implicit"]
    assert (implicit["implicit_in"], implicit["argument"]["text"]) == ("source", "She")
    assert 'class="piece missing' in found._repr_html_()


def test_a_pronoun_linked_to_its_verb_is_implicit():
    found = align(target=sentence("Compró libros", frame(0, A1=1)), linked="0-0 1-0 4-1")
    assert "'Compró' leaves out ARG0 'She'" in str(found)


@pytest.mark.parametrize(
    ("target", "linked"),
    [
        (with_frames(frame(1, A1=4, AM_TMP=2)), LINKS),
        (TRANSLATED, "1-1 4-4 5-2"),
        (with_frames(frame(1, A0=0, A1=4)), "0-0 1-1 4-4"),
        (replace(DROPPED, frames=[replace(DROPPED.frames[0], partial=True)]), DROPPED_LINKS),
    ],
    ids=["said but unlabelled", "link missed", "modifier", "partial frame"],
)
def test_what_is_not_implicit(target, linked):
    found = align(target=target, linked=linked).to_dict()
    assert found["arguments"]["source_only"] == 1
    assert found["implicit"] == []


def test_an_unlabelled_side_needs_a_model():
    with pytest.raises(whodid.WhodidError, match=r"target is not labelled.*`model`"):
        align(target=FINNISH)


class Page(HTMLParser):
    def __init__(self, alignment):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed("".join(rendered(alignment, "html")))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text():
    def page(text):
        source = replace(filled_with(text), heads=None)
        (full,) = source.frames
        source = replace(
            source,
            frames=[
                replace(full, arguments=[*full.arguments, whodid.Argument(text + "2", head=0)])
            ],
        )
        found = align(source, filled_with(text), "1-1 4-4")
        assert found.to_dict()["implicit"]
        return Page(found)

    marked, plain = page(MARKUP), page("plain")
    assert marked.tags == plain.tags
    assert marked.text.count(MARKUP) == plain.text.count("plain") > 10


def test_control_characters_stay_out_of_the_report():
    source = replace(BOUGHT, words=("\x1b[2J", *BOUGHT.words[1:]))
    found = align(source, DROPPED, DROPPED_LINKS)
    assert "\ufffd[2J" in str(found)
    assert json.loads("".join(rendered(found, "json"))) == found.to_dict()


def test_each_side_keeps_its_direction():
    html = align(BOUGHT, HEBREW, "0-0 1-1 4-2")._repr_html_()
    assert '<div dir="ltr"><p class="text">She' in html
    assert '<div dir="rtl"><p class="text">הילדה' in html
