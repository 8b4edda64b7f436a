"""Which column each participant goes in, and the triples that follow, from frames given here."""

import re

import pytest
from framed import sentence

import whodid
from whodid.models.english import english
from whodid.roles.tidying import LONGEST, tidy_description
from whodid.tasks.events.sorting import ROLE_COLUMNS


def last_row(*written):
    *_, row = whodid.events(sentence(*written))
    return {column: row[column] for column in ROLE_COLUMNS if row[column]}


def edges(*written, **options):
    rows = whodid.triples(sentence(*written), **options)
    return [(row["subject"], row["relation"], row["object"]) for row in rows]


@pytest.mark.parametrize(
    "subject, verb, object, sense, roles",
    [
        ("Frost", "caused", "cracks", "cause.01", "01"),
        ("Crates", "contained", "bolts", "contain.01", "01"),
        ("Fences", "prevented", "theft", "prevent.01", "01"),
        ("Divers", "suffered", "cramps", "suffer.01", "01"),
        ("Guards", "noticed", "smoke", "notice.01", "01"),
        ("Members", "paid", "dues", "pay.01", "03"),
        ("Kim", "signed", "cheques", "sign.01", "01"),
        ("Hail", "hit", "roofs", "hit.01", "21"),
        ("Wire", "cut", "tyres", "cut.01", "31"),
    ],
)
def test_the_subject_is_the_agent_and_the_object_the_patient(subject, verb, object, sense, roles):
    first, second = (f"ARG{number}" for number in roles)
    active = f"{subject} {verb} {object}", f"1 {sense} {first}:0-1 {second}:2-3"
    passive = f"{object} were {verb} by {subject}", f"2 {sense} {second}:0-1 {first}:3-5"
    for written in (active, passive):
        assert last_row(*written) == {"agent": subject, "patient": object}
        assert edges(*written) == [(subject, sense[:-3], object)]


@pytest.mark.parametrize(
    "written, cells",
    [
        (
            ("Delays stemmed from fog", "1 stem.01 ARG1:0-1 ARG2:2-4"),
            {"patient": "Delays", "cause": "fog"},
        ),
        (
            ("Rust resulted from damp", "1 result.01 ARG2:0-1 ARG1:2-4"),
            {"patient": "Rust", "cause": "damp"},
        ),
        (
            ("Kim borrowed tools from Lee", "1 borrow.01 ARG0:0-1 ARG1:2-3 ARG2:3-5"),
            {"agent": "Kim", "patient": "tools", "source": "Lee"},
        ),
        (
            ("the club 's sale of land", "3 sell.01/sale ARG0:0-3 ARG1:4-6"),
            {"agent": "the club", "patient": "land"},
        ),
        (
            ("It froze when pipes burst", "4 burst.02 ARGM-TMP:2-3 ARG1:3-4"),
            {"patient": "pipes"},
        ),
        (
            ("the barn where Kim slept", "4 sleep.01 ARGM-LOC:0-2 R-ARGM-LOC:2-3 ARG0:3-4"),
            {"agent": "Kim", "place": "the barn"},
        ),
        (
            ("a farmer whose dog barked", "4 bark.01 ARG0:0-2 R-ARG0:2-4"),
            {"agent": "a farmer's dog"},
        ),
        (
            ("We know that Kim sang", "1 know.01 ARG0:0-1 ARG1:2-5", "4 sing.01 ARG1:2-3 ARG0:3-4"),
            {"agent": "Kim"},
        ),
        (
            (
                "Kim must not sing and may dance",
                "6 dance.01 ARG0:0-1 ARGM-MOD:1-2 ARGM-NEG:2-3 ARGM-MOD:5-6",
            ),
            {"agent": "Kim", "other": "modal: may"},
        ),
        (
            ("Kim did not sing but danced", "5 dance.01 ARG0:0-1 ARGM-NEG:2-3"),
            {"agent": "Kim"},
        ),
        (
            ("Claims arose from leases", "1 arise.02 ARG1:0-1 ARG0:2-4"),
            {"patient": "Claims", "cause": "leases"},
        ),
        (
            ("Kim was replaced by Lee", "2 replace.01 ARG1:0-1 ARG2:3-5"),
            {"agent": "Lee", "patient": "Kim"},
        ),
        (
            ("Rules require Kim to pay it", "1 require.01 ARG0:0-1 ARG2:2-3 ARG1:3-6", "4 pay.01"),
            {"agent": "Rules", "patient": "to pay it", "goal": "Kim"},
        ),
        (
            ("Kim served as judge", "1 serve.01 ARG0:0-1 ARG1:2-4"),
            {"agent": "Kim", "other": "role or task: as judge"},
        ),
        (
            ("Kim talked with Lee", "1 talk.01 ARG0:0-1 ARG2:2-4"),
            {"agent": "Kim", "other": "person talked to: with Lee"},
        ),
        (
            ("Fees are based on size", "2 base.02 ARG1:0-1 ARG2:3-5"),
            {"patient": "Fees", "other": "basis: on size"},
        ),
        (
            ("Kim campaigned against fees", "1 campaign.01 ARG0:0-1 ARG1:2-4"),
            {"agent": "Kim", "other": "opposed to: against fees"},
        ),
        (
            ("laws which protect", "2 protect.01 ARG0:0-1 ARG1:1-2"),
            {"agent": "laws"},
        ),
        (
            ("Talks took place", "1 take.14 ARG1:0-1 ARG2:2-3"),
            {"patient": "Talks"},
        ),
        (
            ("Kim had no idea", "1 have.LV ARG0:0-1 ARGM-PRR:3-4"),
            {"agent": "Kim", "patient": "no idea"},
        ),
        (
            ("It is ruled by and read under law", "2 rule.03 ARG1:0-1 ARG0:3-4"),
            {"patient": "It"},
        ),
        (
            ("Sent by : Kim", "0 send.01 ARG0:1-4"),
            {"agent": "Kim"},
        ),
    ],
)
def test_cells(written, cells):
    assert last_row(*written) == cells


def test_a_verb_that_is_mistaken_for_a_light_one_keeps_its_row():
    written = "Kim paid the fine", "1 pay.LV ARG0:0-1 ARG1:2-4", "3 fine.01 ARGM-LVB:1-2"
    row = next(whodid.events(sentence(*written)))
    assert (row["event"], row["agent"], row["patient"]) == ("paid", "Kim", "the fine")


@pytest.mark.parametrize(
    "written, expected",
    [
        (
            ("Kim was robbed in June", "2 rob.01 ARG1:0-1 ARGM-TMP:3-5"),
            [("Kim", "be robbed in", "June")],
        ),
        (
            ("Kim sent Lee parcels", "1 send.01 ARG0:0-1 ARG2:2-3 ARG1:3-4"),
            [("Kim", "send to", "Lee"), ("Kim", "send", "parcels")],
        ),
        (
            ("Courts fined Lee millions", "1 fine.01 ARG0:0-1 ARG2:2-3 ARG1:3-4"),
            [("Courts", "fine", "Lee"), ("Courts", "fine Lee", "millions")],
        ),
        (
            ("Kim stopped Lee from diving", "1 stop.03 ARG0:0-1 ARG1:2-3 ARG2:3-5", "4 dive.01"),
            [("Kim", "stop", "Lee"), ("Kim", "stop Lee from", "diving")],
        ),
        (
            ("Lee was fined millions", "2 fine.01 ARG2:0-1 ARG1:3-4"),
            [("Lee", "be fined", "millions")],
        ),
        (("Has Kim sold it ?", "2 sell.01 ARG0:1-2 ARG1:3-4"), []),
        (("Kim might sell it", "2 sell.01 ARG0:0-1 ARG1:3-4"), []),
        (("Nobody sold it", "1 sell.01 ARG0:0-1 ARG1:2-3"), []),
    ],
)
def test_each_triple_reads_as_a_true_sentence(written, expected):
    assert edges(*written) == expected


def test_a_triple_says_whose_claim_it_is():
    def claims(verb, sense):
        frames = f"1 {sense} ARG0:0-1 ARG1:2-6", "4 sell.01 ARG0:3-4 ARG1:5-6"
        rows = whodid.triples(sentence(f"Lee {verb} that Kim sold it", *frames))
        return [row["according_to"] for row in rows if row["relation"] == "sell"]

    assert (claims("said", "say.01"), claims("denied", "deny.01")) == (["Lee"], [])


@pytest.mark.parametrize(
    "listed, items",
    [
        ("a saw , some nails and three planks", ["a saw", "some nails", "three planks"]),
        ("the front and rear doors", ["the front and rear doors"]),
        ("a saw or a drill", ["a saw or a drill"]),
    ],
)
def test_a_list_is_one_cell_unless_it_is_split(listed, items):
    given = sentence(f"Kim bought {listed}", f"1 buy.01 ARG0:0-1 ARG1:2-{2 + len(listed.split())}")
    assert [row["patient"] for row in whodid.events(given)] == [listed]
    assert [row["patient"] for row in whodid.events(given, split_lists=True)] == items


@pytest.mark.parametrize(
    "written, shown",
    [
        ("agent, hitter - animate only!", "hitter"),
        ("thing lent (cf borrow.01)", "thing lent"),
        ("attribute of arg1, usually a PP", "attribute"),
        ("some weird causative usage", "agent"),
        ("agressor", "aggressor"),
    ],
)
def test_a_description_loses_its_notes_and_misspellings(written, shown):
    assert tidy_description("none.01", "0", "PAG", written) == shown


def test_every_description_and_gloss_is_short_and_clean():
    rolesets = english().rolesets
    shown = {rolesets.gloss(roleset.id) for roleset in rolesets} | {
        rolesets.description(roleset.id, f"ARG{role.number}") or ""
        for roleset in rolesets
        for role in roleset.roles
    }
    note = re.compile(r"(?i)\bcf\b|\barg ?\d|weird|comsum|[!?()\[\]]|\w\.\d\d")
    assert len(shown) > 10_000
    assert [text for text in shown if len(text) > LONGEST or note.search(text)] == []


def test_a_thing_that_fails_is_the_patient_and_one_who_fails_to_act_is_the_agent():
    rows = whodid.events("The brakes failed on Monday. The porter failed to lock the gate.")
    found = {row["sentence"][:10]: (row["agent"], row["patient"]) for row in rows}
    assert found["The brakes"] == (None, "The brakes")
    assert found["The porter"][0] == "The porter"


@pytest.mark.parametrize("subject, column", [("She", "agent"), ("Parcels", "patient")])
def test_a_person_who_arrives_is_the_agent(subject, column):
    assert last_row(f"{subject} arrived .", "1 arrive.01 ARG1:0-1") == {column: subject}
