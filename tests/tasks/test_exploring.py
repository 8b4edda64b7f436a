"""The filters, the timeline and the graph of the page, over rows that are written here."""

import itertools
import random
import re
from operator import itemgetter

import pytest

from whodid import WhodidError
from whodid.tasks.exploring import passages
from whodid.tasks.exploring.filters import Filter, Selection
from whodid.tasks.exploring.graph import graph
from whodid.tasks.exploring.index import Index
from whodid.tasks.exploring.timeline import timeline
from whodid.tasks.store.database import in_memory

NAMES = ["Mary", "Marie", "the board", "Bo", "Bo's mill", "Zoë", "it", None]
VERBS = [("bought", "buy", "buy.01"), ("buys", "buy", "buy.01"), ("sale", "sale", "sell.01")]
DATES = ["2018", "2019", "2019-03", "2019-03-14", "2019-04-01", None]


def store_of(rows):
    store = in_memory()
    for number, row in enumerate(rows, 1):
        cells = {"sentence_id": number, "sentence": "Text.", "event": "pay", "status": "fact"} | row
        marks = ", ".join("?" * len(cells))
        store.execute(
            f"INSERT INTO events ({', '.join(cells)}) VALUES ({marks})", [*cells.values()]
        )
    return store


def selected(rows, **wanted):
    store = store_of(rows)
    return store, Selection(Index(store), Filter(**wanted))


@pytest.fixture(scope="module")
def mixed():
    pick = random.Random(0).choice
    rows = [
        dict(zip(("event", "lemma", "sense"), pick(VERBS), strict=True))
        | {cell: pick(NAMES) for cell in ("agent", "agent_name", "patient", "goal")}
        | {"status": pick(["fact", "negated", None]), "date": pick(DATES)}
        | {"file": pick(["a.txt", "data.txt", "B.pdf"])}
        for _ in range(400)
    ]
    return rows, Index(store_of(rows))


def has_word(word):
    cells = ("agent", "agent_name", "patient", "goal")
    return lambda row: any(re.search(rf"\b{word}\b", row[cell] or "") for cell in cells)


def among(column, *values):
    return lambda row: row[column] in values


RANGE = {"since", "until"}
CASES = [
    ({}, lambda _: True),
    ({"participant": "mary"}, has_word("Mary")),
    ({"participant": "Bo"}, has_word("Bo")),
    ({"participant": "A Board"}, has_word("board")),
    ({"participant": "mar"}, has_word("Mar(y|ie)")),
    ({"participant": "zoe"}, has_word("Zoë")),
    ({"event": "Bought"}, among("lemma", "buy")),
    ({"event": "sell, fly"}, among("lemma", "sale")),
    ({"event": "sa"}, among("lemma", "sale")),
    ({"statuses": ["negated", ""]}, among("status", "negated", None)),
    ({"since": "2019"}, among("date", *DATES[1:-1])),
    ({"since": "2019-03", "until": "2019-03"}, among("date", "2019-03", "2019-03-14")),
    ({"until": "2019-03-14"}, among("date", "2018", "2019-03-14")),
    ({"file": "a.txt"}, among("file", "a.txt")),
    ({"file": "b."}, among("file", "B.pdf")),
]


def test_any_two_filters_give_the_events_that_pass_both(mixed):
    rows, index = mixed
    for (one, passes_one), (other, passes_other) in itertools.combinations(CASES, 2):
        if one.keys().isdisjoint(other) and not (one.keys() & RANGE and other.keys() & RANGE):
            expected = [passes_one(row) and passes_other(row) for row in rows]
            assert any(expected)
            assert Selection(index, Filter(**one, **other)).events.tolist() == expected, (
                one,
                other,
            )


@pytest.mark.parametrize("typed", ['"', "*", "Bo OR Mary", "text: Bo", "'; --", "\0", "(", "%"])
def test_what_is_typed_is_never_a_query(mixed, typed):
    for name in "participant", "event", "file":
        assert Selection(mixed[1], Filter(**{name: typed})).summary()["count"] == 0


def test_a_status_is_counted_as_if_it_were_chosen(mixed):
    rows, index = mixed
    summary = Selection(index, Filter(file="a.txt", statuses=["fact"])).summary()
    statuses = [row["status"] or "" for row in rows if row["file"] == "a.txt"]
    assert summary["statuses"] == {name: statuses.count(name) for name in ("fact", "negated", "")}
    assert (summary["count"], summary["total"]) == (statuses.count("fact"), 400)


def test_a_bad_date_is_refused(mixed):
    with pytest.raises(WhodidError, match="'14/03/2019' is not a date"):
        Selection(mixed[1], Filter(since="14/03/2019"))


@pytest.mark.parametrize(
    ("dates", "bars"),
    [
        (["1492", "2019-03"], {("1450", "1499"): 1, ("2000", "2049"): 1}),
        (["2020-01", "2019", "2019-05-02"], {("2019", "2019"): 2, ("2020", "2020"): 1}),
        (["2020-01", "2019-05-02"], {("2019-05", "2019-05"): 1, ("2020-01", "2020-01"): 1}),
        (["2019-03", "2019", "2019-03-14", "2019-04"], {("2019-03",) * 2: 2, ("2019-04",) * 2: 1}),
        (["2020-02-29", "2020-02"], {("2020-02-29", "2020-02-29"): 1}),
    ],
)
def test_a_bar_counts_the_events_that_choosing_it_gives(dates, bars):
    rows = [{"date": date} for date in (*dates, None)]
    shown = timeline(*selected(rows), 0)
    assert [event["date"] for event in shown["events"]] == sorted(dates)
    assert {(b["since"], b["until"]): b["count"] for b in shown["bars"] if b["count"]} == bars
    for (since, until), count in bars.items():
        assert selected(rows, since=since, until=until)[1].summary()["count"] == count


def test_the_pages_of_text_hold_every_event_once(monkeypatch):
    monkeypatch.setattr(passages, "SENTENCES_A_PAGE", 3)
    rows = [{"sentence_id": k // 2 + 1, "agent": "Bo" if k % 3 else "Ann"} for k in range(20)]
    store, selection = selected(rows, participant="Bo")
    seen, at = [], 0
    while at is not None:
        page = passages.text_page(store, selection, at, None)
        seen, at = seen + [event["event_id"] for event in page["events"]], page["next"]
    assert seen == [k + 1 for k in range(20) if k % 3]
    assert passages.text_page(store, selection, 0, 14)["first"] == 6


def test_the_graph_joins_spellings_of_a_name_and_draws_no_pronoun_and_no_denial_as_a_fact():
    rows = [
        {"agent": "He", "agent_name": "Tom Geary", "patient": "the mill", "lemma": "sell"},
        {"agent": "Tom Geary", "patient": "A mill", "lemma": "sell"},
        {"agent": "Acme", "patient": "The mill", "lemma": "burn", "status": "denied"},
        {"agent": "Acme", "patient": "Tom Geary", "status": "reported", "happened": 0.4},
        {"agent": "it", "patient": "the mill"},
        {"agent": "Acme", "patient": "that it paid"},
    ]
    edges = graph(*selected(rows), 900)["edges"]
    cells = itemgetter("agent", "label", "patient", "count", "is_asserted")
    assert sorted(map(cells, edges)) == [
        ("Acme", "burn (denied)", "the mill", 1, False),
        ("Acme", "pay (reported)", "Tom Geary", 1, False),
        ("Tom Geary", "sell", "the mill", 2, True),
    ]


@pytest.mark.parametrize("width", [330, 950])
@pytest.mark.parametrize("people", [5, 15, 60])
def test_no_two_nodes_overlap_and_all_lie_in_the_drawing(people, width):
    pick = random.Random(people).randrange
    rows = [
        {"agent": f"Buyer {pick(people)}", "patient": f"Buyer {pick(people)}"} for _ in range(60)
    ]
    drawn = graph(*selected(rows), width)
    assert len(drawn["nodes"]) >= 5
    for axis, extent in ("x", "width"), ("y", "height"):
        assert all(
            n[extent] / 2 <= n[axis] <= drawn[extent] - n[extent] / 2 for n in drawn["nodes"]
        )
    for one, other in itertools.combinations(drawn["nodes"], 2):
        is_beside = abs(one["x"] - other["x"]) >= (one["width"] + other["width"]) / 2
        assert is_beside or abs(one["y"] - other["y"]) >= one["height"]


def test_a_store_without_events_shows_nothing():
    store, selection = selected([], participant="Bo", event="pay", since="2019")
    assert selection.summary()["count"] == 0
    assert passages.text_page(store, selection, 0, 1)["sentences"] == []
    assert (timeline(store, selection, 0)["bars"], graph(store, selection, 500)["nodes"]) == (
        [],
        [],
    )
