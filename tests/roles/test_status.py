"""The rules of status, on frames that are written out here and so depend on no model."""

import random
from dataclasses import replace

import pytest
from statuses import framed, last_reading

from whodid import Argument, Frame, Predicate, Sentence
from whodid.roles.status import STATUSES, readings_of, with_readings
from whodid.roles.status.signatures import data
from whodid.roles.status.stance import EFFECTS


@pytest.mark.parametrize(
    "status, before",
    [
        ("negated", "did not"),
        ("negated", "will never"),
        ("negated", "could n't"),
        ("negated", "was unable to"),
        ("negated", "has yet to"),
        ("possible", "might"),
        ("possible", "might not"),
        ("possible", "need not"),
        ("possible", "does not have to"),
        ("possible", "is likely to"),
        ("future", "will"),
        ("future", "is going to"),
        ("required", "must"),
        ("required", "shall promptly"),
        ("required", "has to"),
        ("required", "shall , within a week ,"),
        ("permitted", "may"),
        ("permitted", "is free to"),
        ("forbidden", "shall not"),
        ("forbidden", "may not"),
        ("forbidden", "must never"),
        ("forbidden", "is not free to"),
        ("conditional", "would"),
    ],
)
def test_the_words_before_a_verb(status, before):
    sentence = framed(f"The buyer {before} pay the fee .", "pay: 0=The buyer, 1=the fee")
    assert last_reading(sentence).status == status


@pytest.mark.parametrize(
    "status, governor",
    [
        ("fact", "managed"),
        ("negated", "did not manage"),
        ("negated", "forgot"),
        ("fact", "did not forget"),
        ("required", "must not forget"),
        ("future", "will not fail"),
        ("negated", "refused"),
        ("possible", "did not refuse"),
        ("negated", "never bothered"),
        ("fact", "did not hesitate"),
        ("possible", "tried"),
        ("possible", "did not try"),
        ("forbidden", "shall not attempt"),
        ("possible", "may have failed"),
        ("future", "promised"),
        ("future", "agreed"),
        ("required", "agrees"),
        ("future", "will agree"),
        ("fact", "decided"),
        ("future", "has decided"),
        ("possible", "hankered"),
        ("fact", "got"),
        ("negated", "never got"),
    ],
)
def test_a_governor_composes_with_its_own_negation_and_modal(status, governor):
    verb = f"{governor.split()[-1]}: 0=The buyer, 1=to pay"
    assert (
        last_reading(framed(f"The buyer {governor} to pay .", verb, "pay: 0=The buyer")).status
        == status
    )


@pytest.mark.parametrize(
    "status, text, frames",
    [
        *(
            (
                status,
                f"Kim {verb} the chance to pay .",
                [f"{verb}: 0=Kim, 1=the chance to pay", "pay"],
            )
            for verb, status in {"took": "fact", "missed": "negated", "had": "possible"}.items()
        ),
        ("fact", "Kim got Lee to pay .", ["got: 0=Kim, 1=Lee to pay", "pay: 0=Lee"]),
        (
            "fact",
            "Kim was kind enough to pay .",
            ["was: 1=Kim, 2=kind enough to pay", "pay: 0=Kim"],
        ),
        ("fact", "Kim was the first to pay .", ["was: 1=Kim, 2=the first to pay", "pay"]),
        ("required", "Kim orders Lee to pay .", ["orders: 0=Kim, 2=Lee", "pay: 0=Lee"]),
        (
            "conditional",
            "Had the rope held , it would .",
            ["Had: 1=the rope held", "held: 1=the rope"],
        ),
        (
            "negated",
            "There is no sign that it paid .",
            ["paid: 0=it", "is: 1=no sign that it paid"],
        ),
        ("possible", "Erosion may expose the pipe .", ["expose: 0=Erosion, 1=the pipe"]),
        (
            "future",
            "Kim said if it thaws Lee will pay .",
            [
                "said: 0=Kim, 1=if it thaws Lee will pay",
                "thaws: 1=it",
                "pay: 0=Lee, ADV=if it thaws",
            ],
        ),
        (
            "negated",
            "There was no clerk who paid .",
            ["was: 1=no clerk who paid", "paid: 0=no clerk, R0=who"],
        ),
        (
            "permitted",
            "This does not limit our right to pay .",
            ["limit: 0=This, NEG=not, 1=our right to pay", "pay"],
        ),
        ("negated", "No clerk paid .", ["paid: 0=No clerk"]),
        ("negated", "The clerk paid no tax .", ["paid: 0=The clerk, 1=no tax"]),
        ("fact", "The clerk paid at no cost .", ["paid: 0=The clerk, MNR=at no cost"]),
        ("fact", "The clerk paid nothing but tax .", ["paid: 0=The clerk, 1=nothing but tax"]),
        ("negated", "Kim neither called nor paid .", ["called: 0=Kim", "paid: 0=Kim"]),
        ("negated", "Kim nearly paid .", ["paid: 0=Kim"]),
        ("fact", "Kim nearly always paid .", ["paid: 0=Kim"]),
        ("fact", "Kim not only paid .", ["paid: 0=Kim, NEG=not"]),
        ("negated", "Kim did not pay bills until May .", ["pay: 0=Kim, 1=bills, TMP=until May"]),
        ("fact", "Kim paid , but did Lee sign ?", ["sign: 0=Lee", "paid: 0=Kim"]),
        ("asked", "Kim paid , but did Lee sign ?", ["paid: 0=Kim", "sign: 0=Lee"]),
        ("fact", "Kim paid , so who signed ?", ["signed: 0=who", "paid: 0=Kim"]),
        ("asked", "Who paid and who signed ?", ["signed: 0=who", "paid: 0=Who"]),
        ("asked", "Kim paid , did n't she ?", ["paid: 0=Kim"]),
        (
            "possible",
            "Traders think that Kim may bid .",
            ["think: 0=Traders, 1=that Kim may bid", "bid: 0=Kim, MOD=may"],
        ),
        (
            "permitted",
            "The lease says that Kim may bid .",
            ["says: 0=The lease, 1=that Kim may bid", "bid: 0=Kim, MOD=may"],
        ),
        (
            "fact",
            "Kim may have slept when Lee was driving .",
            ["slept: 0=Kim, MOD=may, TMP=when Lee was driving", "driving: 0=Lee"],
        ),
        ("fact", "Kim did not pay until May .", ["pay: 0=Kim, NEG=not, TMP=until May"]),
        (
            "negated",
            "Kim left without paying .",
            ["left: 0=Kim, MNR=without paying", "paying: 0=Kim"],
        ),
        (
            "negated",
            "It is untrue that Kim paid .",
            ["is: 2=untrue, 1=that Kim paid", "paid: 0=Kim"],
        ),
        (
            "negated",
            "Rain kept Kim from paying .",
            ["kept: 0=Rain, 2=from paying", "paying: 0=Kim"],
        ),
        ("negated", "Nobody managed to pay .", ["managed: 0=Nobody, 1=to pay", "pay: 0=Nobody"]),
        ("fact", "Nobody failed to pay .", ["failed: 1=Nobody, 2=to pay", "pay: 0=Nobody"]),
        ("fact", "Nobody knew that Kim paid .", ["knew: 0=Nobody, 1=that Kim paid", "paid: 0=Kim"]),
        ("forbidden", "Neither side may pay .", ["pay: 0=Neither side, MOD=may"]),
        ("required", "Pay the fee .", ["Pay: 1=the fee"]),
        ("forbidden", "Do not pay the fee .", ["pay: 1=the fee, NEG=not"]),
        ("asked", "Has Kim paid ?", ["paid: 0=Kim"]),
        ("asked", "Did Kim not pay", ["pay: 0=Kim, NEG=not"]),
        ("fact", "Why did Kim pay ?", ["pay: 0=Kim, CAU=Why"]),
        ("possible", "The dust may harm you .", ["harm: 0=The dust, 1=you"]),
        ("fact", "Kim did not call but paid .", ["call: 0=Kim, NEG=not", "paid: 0=Kim, NEG=not"]),
        (
            "possible",
            "Kim did not try to avoid paying .",
            ["try: 0=Kim, 1=to avoid paying", "avoid: 0=Kim, 1=paying", "paying: 0=Kim"],
        ),
        (
            "fact",
            "We will sue the clerk who paid .",
            ["sue: 0=We, 1=the clerk who paid", "paid: 0=the clerk, R0=who"],
        ),
        (
            "forbidden",
            "Guests must sign in and may not smoke .",
            ["sign: 0=Guests, MOD=must", "smoke: 0=Guests, MOD=must, MOD=may, NEG=not"],
        ),
        (
            "forbidden",
            "Guests shall not : ( a ) smoke indoors ; or ( b ) light fires .",
            ["smoke: 0=Guests, LOC=indoors", "light: 1=fires"],
        ),
        (
            "forbidden",
            "Guests shall not : ( a ) smoke ; or ( b ) light fires .",
            ["light: 1=fires"],
        ),
        (
            "forbidden",
            "You agree not to : ( a ) smoke ; or ( b ) light fires .",
            ["agree: 0=You", "light: 1=fires"],
        ),
    ],
)
def test_constructions(status, text, frames):
    assert last_reading(framed(text, *frames)).status == status


@pytest.mark.parametrize(
    "verb, clause, status, is_real",
    [
        ("said", "paid", "reported", True),
        ("alleged", "paid", "reported", False),
        ("denied", "paid", "denied", False),
        ("said", "will pay", "future", False),
        ("said", "would pay", "future", False),
        ("said", "did not pay", "negated", False),
    ],
)
def test_speech_has_its_speaker(verb, clause, status, is_real):
    speech = f"{verb}: 0=The mayor, 1=that Kim {clause}"
    sentence = framed(
        f"The mayor {verb} that Kim {clause} .", speech, f"{clause.split()[-1]}: 0=Kim"
    )
    reading = last_reading(sentence)
    assert (reading.status, reading.happened > 0.5) == (status, is_real)
    assert sentence.text_of(reading.according_to) == "The mayor"


def test_the_nearest_speaker_counts():
    sentence = framed(
        "According to Lee , the mayor denied that Kim paid .",
        "denied: ADV=According to Lee, 0=the mayor, 1=that Kim paid",
        "paid: 0=Kim",
    )
    found = [(r.status, sentence.text_of(r.according_to)) for r in readings_of(sentence).values()]
    assert found == [("reported", "Lee"), ("denied", "the mayor")]


@pytest.mark.parametrize("is_framed", [True, False])
def test_a_condition_is_quoted_and_is_itself_conditional(is_framed):
    adjunct = ", ADV=Unless Lee never calls" * is_framed
    sentence = framed(
        "Unless Lee never calls , Kim must pay .", "calls: 0=Lee", f"pay: 0=Kim{adjunct}"
    )
    calls, pay = (readings_of(sentence)[index] for index in (3, 7))
    assert (calls.status, calls.condition) == ("conditional", None)
    assert (pay.status, sentence.text_of(pay.condition)) == ("required", "Unless Lee never calls")


@pytest.mark.parametrize("happened, status", [(0.9, "fact"), (0.4, "possible"), (None, None)])
def test_the_learned_probability_decides_where_the_rules_are_silent(happened, status):
    reading = last_reading(framed("The clerk paid .", "paid: 0=The clerk", happened=happened))
    assert (reading.status, reading.happened) == (status, happened)


def test_a_rule_needs_no_learned_probability():
    reading = last_reading(framed("The clerk must pay .", "pay: 0=The clerk", happened=None))
    assert (reading.status, reading.happened) == ("required", None)


def test_labelling_takes_a_noun_for_granted():
    sentence = framed(
        "The blast injured two .", "injured: 0=The blast, 1=two", "blast", happened=0.9
    )
    injured, blast = sentence.frames
    unsure = replace(blast, predicate=replace(blast.predicate, happened=0.35))
    frames, _ = with_readings(sentence.words, [injured, unsure])
    assert frames[1].predicate.happened > 0.5


def test_another_language_has_only_the_negation_of_its_frames():
    wants = framed(
        "Er will die Rechnung bezahlen .", "bezahlen: 0=Er, 1=die Rechnung", happened=None
    )
    denies = framed("Er bezahlte die Rechnung nicht .", "bezahlte: 0=Er, NEG=nicht")
    assert last_reading(wants).status is None
    assert (last_reading(denies).status, last_reading(denies).happened) == ("negated", 0.05)


def random_sentence(rng):
    """Nonsense from the words that the rules look for, under arguments that cross and nest."""
    vocabulary = (
        'the no not never nobody to that if unless whether who and or but nor , ; : ? ( a ) " “ '
        "will may must would had is was has going said denied failed knew pay paid paying payment "
        "according without too almost able Acme prohibited provided in event"
    )
    words = tuple(rng.choices(vocabulary.split(), k=rng.randint(1, 12)))
    roles = ["ARG0", "ARG1", "ARG2", "R-ARG0", *(f"ARGM-{x}" for x in ("NEG", "MOD", "ADV", "LVB"))]

    def argument():
        start = rng.randrange(len(words))
        span = rng.choice([(start, rng.randint(start + 1, len(words))), None])
        head = rng.choice([start, None]) if span else start
        return Argument(rng.choice(roles), head=head, span=span)

    frames = tuple(
        Frame(
            Predicate(index, happened=rng.random()),
            tuple(argument() for _ in range(rng.randint(0, 3))),
        )
        for index in range(len(words))
        if rng.random() < 0.5
    )
    return Sentence(words, frames=frames)


def test_any_frames_get_a_status_that_agrees_with_happened_and_stays():
    rng = random.Random(0)
    for _ in range(1500):
        sentence = random_sentence(rng)
        labelled = replace(sentence, frames=with_readings(sentence.words, sentence.frames)[0])
        once = [frame.predicate.happened for frame in labelled.frames]
        twice, _ = with_readings(labelled.words, labelled.frames)
        assert [frame.predicate.happened for frame in twice] == once, sentence
        readings = readings_of(labelled)
        for frame in labelled.frames:
            status, happened, *_ = readings[frame.predicate.index]
            assert status in STATUSES and happened == frame.predicate.happened, sentence
            assert status == "reported" or (happened > 0.5) == (status == "fact"), sentence


@pytest.mark.parametrize("depth, status", [(2000, "fact"), (2001, "negated")])
def test_nesting_may_be_deeper_than_the_stack(depth, status):
    words = ("They", "did", *("fail", "to") * depth, "pay", "the", "fee")
    frames = [
        Frame(
            Predicate(at),
            (Argument("ARG1", span=(0, 1)), Argument("ARG2", span=(at + 1, len(words)))),
        )
        for at in range(2, 2 + 2 * depth, 2)
    ]
    frames.append(Frame(Predicate(len(words) - 3), (Argument("ARG0", span=(0, 1)),)))
    assert last_reading(Sentence(words, frames=tuple(frames))).status == status


def test_each_listed_word_has_one_signature_for_each_kind_of_complement():
    keys = [
        (word, kind, group.get("only"))
        for group in data()["class"]
        for word in group["words"].split()
        for kind in group["takes"]
    ]
    assert [key for key in set(keys) if keys.count(key) > 1] == []
    assert {effect for group in data()["class"] for effect in group["implies"]} <= EFFECTS
