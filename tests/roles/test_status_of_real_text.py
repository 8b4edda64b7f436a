"""Constructions that are common in real documents: purposes, asides, habits and quotations."""

import pytest
from framed import sentence
from statuses import framed, last_reading

from whodid.roles.status import readings_of

SPENT = "spent: 0=Kim, 1=ten pounds, PRP=to mend it", "mend: 0=Kim, 1=it"


@pytest.mark.parametrize("happened, status", [(0.95, "fact"), (0.65, "possible")])
@pytest.mark.parametrize(
    "text, frames",
    [
        ("Kim spent ten pounds to mend it .", SPENT),
        (
            "Kim built a rig for testing pumps .",
            ["built: 0=Kim, PRP=for testing pumps", "testing: 1=pumps"],
        ),
        (
            "It may burst , flooding the road .",
            ["burst: 1=It, ADV=flooding the road", "flooding: 1=the road"],
        ),
    ],
)
def test_an_aim_or_an_outcome_is_a_fact_only_if_the_model_is_sure(text, frames, happened, status):
    assert last_reading(framed(text, *frames, happened=happened)).status == status


@pytest.mark.parametrize(
    "status, text, frames",
    [
        (
            "possible",
            "To mend it , Kim hired a van .",
            ["hired: 0=Kim, PRP=To mend it", "mend: 1=it"],
        ),
        (
            "possible",
            "Kim left in order to vote .",
            ["left: 0=Kim, PRP=in order to vote", "vote: 0=Kim"],
        ),
        ("possible", "Kim has the tools necessary to mend it .", ["mend: 1=it"]),
        ("required", "It is necessary to mend the roof .", ["mend: 1=the roof"]),
        (
            "possible",
            "More staff are required to run it .",
            ["required: 1=More staff, PRP=to run it", "run: 1=it"],
        ),
        (
            "possible",
            "They cut it to allow water to drain .",
            [
                "cut: 0=They, PRP=to allow water to drain",
                "allow: 1=water to drain",
                "drain: 1=water",
            ],
        ),
        ("fact", "Kim is the first pilot to cross it .", ["cross: 0=the first pilot, 1=it"]),
        (
            "negated",
            "Kim did not have the sense to pay it .",
            ["have: 0=Kim, NEG=not, 1=the sense to pay it", "pay: MNR=the sense, 1=it"],
        ),
        ("negated", "Kim is not to pay .", ["is: 1=Kim, 2=not to pay", "pay: 0=Kim"]),
        ("negated", "The site is no longer open .", ["is: 1=The site, 2=open"]),
        ("negated", "It is new and is not as widely used .", ["is: 1=It", "used: 1=It"]),
        ("negated", "Kim agreed not to sell or to lend it .", ["sell: 0=Kim", "lend: 0=Kim, 1=it"]),
        (
            "negated",
            "Kim may leave without paying rent .",
            ["leave: 0=Kim, MNR=without paying rent", "paying: 1=rent"],
        ),
        (
            "required",
            "Read it before signing and keep a copy .",
            ["Read: 1=it, TMP=before signing", "signing", "keep: 1=a copy"],
        ),
        (
            "negated",
            "Kim left without paying rent .",
            ["left: 0=Kim, MNR=without paying rent", "paying: 1=rent"],
        ),
        ("negated", "Kim was acquitted of taking it .", ["acquitted: 1=Kim", "taking: 1=it"]),
        ("denied", "Kim pleaded not guilty to taking it .", ["pleaded: 0=Kim", "taking: 1=it"]),
        (
            "negated",
            "Kim dropped plans to sell it .",
            ["dropped: 0=Kim, 1=plans to sell it", "sell: 1=it"],
        ),
        (
            "conditional",
            "Where Kim pays late , Lee may sue .",
            ["sue: ADV=Where Kim pays late, 0=Lee", "pays: 0=Kim"],
        ),
        (
            "possible",
            "We did not meet anyone who paid .",
            ["meet: 0=We, 1=anyone who paid", "paid: 0=anyone, R0=who"],
        ),
        ("fact", "Kim “ borrowed ” the van .", ["borrowed: 0=Kim, 1=the van"]),
        ("fact", "Kim would often call .", ["call: 0=Kim, MOD=would, TMP=often"]),
        ("fact", "We could hear the drill .", ["hear: 0=We, MOD=could, 1=the drill"]),
        ("negated", "We could not hear the drill .", ["hear: 0=We, MOD=could, 1=the drill"]),
        ("possible", "The buyer may or may not pay .", ["pay: 0=The buyer"]),
        ("possible", "THE SIGNING MAY RENDER IT VOID .", ["RENDER: 0=THE SIGNING, 1=IT"]),
        ("required", "For sick leave , use this form .", ["use: 2=For sick leave, 1=this form"]),
        ("required", "To apply you please ring us .", ["ring: 0=you, 1=us"]),
        (
            "fact",
            "A planned upgrade broke the site .",
            ["broke: 0=A planned upgrade, 1=the site", "upgrade: ADJ=planned"],
        ),
        (
            "fact",
            "Kim tried to pay and walked out .",
            ["tried: 0=Kim, 1=to pay and walked out", "pay: 0=Kim", "walked: 0=Kim"],
        ),
        ("fact", "They replied “ no thanks ” .", ["replied: 0=They, 1=no thanks"]),
        ("negated", "Kim made no offer .", ["made: 0=Kim, PRR=offer"]),
        ("fact", "The deed provided that it lapsed .", ["provided: 0=The deed, 1=that it lapsed"]),
        (
            "forbidden",
            "Guests shall not ( nor let others ) : ( a ) smoke ; or ( b ) light fires .",
            ["light: 1=fires"],
        ),
    ],
)
def test_constructions(status, text, frames):
    assert last_reading(framed(text, *frames, happened=0.7)).status == status


@pytest.mark.parametrize(
    "text, statuses",
    [
        ("Kim paid , but Lee signed ?", ["fact", "asked"]),
        ("Kim paid ( and Lee signed ? ) on Monday .", ["fact", "asked"]),
        ("Is it true ( Kim paid ) that Lee signed ?", ["fact", "asked"]),
        ('Kim paid , and said : " Lee signed .', ["fact", "reported"]),
        ('Kim paid , " and Lee signed .', ["reported", "fact"]),
    ],
)
def test_where_a_question_or_a_quotation_begins(text, statuses):
    readings = readings_of(framed(text, "paid: 0=Kim", "signed: 0=Lee"))
    assert [reading.status for reading in readings.values()] == statuses


def test_an_english_order_full_of_jargon_is_not_read_as_another_language():
    order = sentence("Suspend kubelet on vmhost", "0 suspend.01 ARG1:1-2")
    assert last_reading(order).status == "required"
