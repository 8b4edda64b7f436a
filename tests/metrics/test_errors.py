"""`score --errors`."""

import json
from itertools import pairwise

import pytest
from commands import run
from hypothesis import given
from hypothesis import strategies as st

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.integrations.error_page import error_page
from whodid.metrics.errors import ErrorAnalysis

WORDS = ("<b>", *"abcdefghijk")


def sentence(*arguments, predicate=0):
    built = tuple(
        Argument(role, head=span[0], span=span)
        for role, *span in arguments
        for span in [tuple(span)]
    )
    return Sentence(WORDS, frames=(Frame(Predicate(predicate), built),))


def analysed(gold, system, **options):
    scores = whodid.score(gold, system, **options)
    return scores, ErrorAnalysis(gold, system, scores.method, None).to_dict()


@pytest.mark.parametrize(
    ("fix", "system"),
    [
        ("fix labels", [("A2", 1, 3), ("A1", 3, 6)]),
        ("move core arguments", [("A0", 8, 9), ("A1", 3, 6)]),
        ("merge spans", [("A0", 1, 3), ("A1", 3, 4), ("A2", 5, 6)]),
        ("split spans", [("A0", 1, 6)]),
        ("fix boundaries", [("A0", 1, 2), ("A1", 3, 6)]),
        ("drop arguments", [("A0", 1, 3), ("A1", 3, 6), ("A2", 9, 10)]),
        ("add arguments", [("A0", 1, 3)]),
    ],
)
def test_each_kind_of_error_is_told_from_the_others(fix, system):
    _, found = analysed([sentence(("A0", 1, 3), ("A1", 3, 6))], [sentence(*system)], match="span")
    assert [(row["fix"], row["sentences"]) for row in found["oracle"] if row["count"]] == [
        (fix, [1])
    ]


ARGUMENT = st.tuples(
    st.sampled_from(["A0", "A1", "C-A1", "AM-TMP"]), st.integers(1, 8), st.integers(1, 3)
)
SENTENCE = st.builds(
    lambda spans, at: sentence(
        *((role, start, start + size) for role, start, size in spans), predicate=at
    ),
    st.lists(ARGUMENT, min_size=1, max_size=4),
    st.sampled_from([0, 0, 11]),
)


@given(
    st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1),
    st.sampled_from(["head", "span"]),
    st.booleans(),
)
def test_the_oracle_starts_at_the_score_never_falls_and_ends_at_100(pairs, match, charged):
    scores, found = analysed(*zip(*pairs, strict=True), match=match, charge_invented=charged)
    steps = [row["f1"] for row in found["oracle"]]
    assert (steps[0], steps[-1]) == (scores.arguments.f1, 100)
    assert all(before <= after for before, after in pairwise(steps))
    assert sum(row["gold"] for row in found["by_distance"]) == scores.arguments.gold


def test_the_command_gives_a_table_json_and_a_page(tmp_path):
    whodid.write([sentence(("A0", 1, 3), ("A1", 9, 10))], gold := tmp_path / "gold.jsonl")
    system = json.dumps(sentence(("A0", 1, 3), ("A2", 9, 10)).to_dict())
    found = json.loads(run("score", gold, "-", "--errors", "--json", input=system).stdout)
    assert found["confusions"] == [{"gold": "A1", "system": "A2", "count": 1, "sentences": [1]}]
    assert {row["distance"]: row["f1"] for row in found["by_distance"]} == {"0-1": 100, "8-15": 0}
    assert (
        "fix labels" in run("score", gold, "-", "--page", tmp_path / "a.html", input=system).stdout
    )
    page = (tmp_path / "a.html").read_text()
    assert "A1 as A2" in page and "&lt;b&gt; a b" in page and "<b> a b" not in page


def test_the_page_marks_what_differs_and_no_row_opens_onto_nothing(browser):
    gold = [sentence(("A0", 1, 3), ("A1", 3, 5), ("A2", 5, 7), ("AM-TMP", 7, 8))]
    system = [sentence(("A0", 1, 3), ("A3", 3, 5), ("A2", 5, 6), ("AM-LOC", 9, 10))]
    method = whodid.score(gold, system, match="span").method
    page = browser.new_page()
    page.set_content("".join(error_page(ErrorAnalysis(gold, system, method, None))))
    page.get_by_text("A1 as A3").click()
    marked = page.locator("details[open] .caption:has(.mark)").all_text_contents()
    assert marked == [
        *("missed A1", "missed A2", "missed AM-TMP"),
        *("wrong role A3", "wrong span A2", "extra AM-LOC"),
    ]
    assert page.get_by_text("merge spans").is_visible()
    assert page.locator("details:not(:has(section))").count() == 0
