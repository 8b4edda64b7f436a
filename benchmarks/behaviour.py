"""Short sentences that each test one thing, made from patterns. No model is trained on them.

Run: python benchmarks/behaviour.py [MODEL...] [--misses]
A sentence passes if, from its raw text, its predicate gets the role on exactly the marked words.
"""

import argparse
import re
from collections import Counter

import whodid

PEOPLE = ["the baker", "my aunt", "a sailor", "our neighbour", "the boy"]
ACTS = [  # past, participle, base form, object
    ("repaired", "repaired", "repair", "the gate"),
    ("stole", "stolen", "steal", "the bicycle"),
    ("washed", "washed", "wash", "the curtains"),
    ("threw", "thrown", "throw", "the ball"),
    ("signed", "signed", "sign", "the lease"),
    ("hid", "hidden", "hide", "the letter"),
    ("painted", "painted", "paint", "the shed"),
    ("ate", "eaten", "eat", "the pie"),
    ("inspected", "inspected", "inspect", "the cellar"),
    ("burned", "burned", "burn", "the map"),
]
TOOLS = [  # with the number that the frame files give the instrument
    ("cut", "the ribbon", "a razor", 3),
    ("opened", "the crate", "a crowbar", 2),
    ("hit", "the nail", "a mallet", 2),
    ("stirred", "the stew", "a ladle", 2),
    ("wiped", "the bench", "a rag", 3),
    ("broke", "the padlock", "a hammer", 2),
    ("swept", "the yard", "a broom", 3),
    ("chopped", "the logs", "an axe", 2),
    ("carved", "the figure", "a chisel", 2),
    ("crushed", "the garlic", "a stone", 2),
]
MANNERS = "carefully quietly clumsily hastily gently angrily skilfully silently boldly calmly"
PLACES = "Portugal Kenya Ottawa Peru Brussels Norway Canberra Vietnam Ghana Texas"
POLICIES = [
    ("banned", "the pesticide"),
    ("rejected", "the treaty"),
    ("raised", "the tariff"),
    ("expelled", "two diplomats"),
    ("approved", "the loan"),
]
ASIDES = [
    "having spent most of a long and rainy afternoon at the market near the old station",
    "after a bitter quarrel with the two brothers who own the farm on the hill",
]


def cases():
    """Each kind, with a sentence whose <predicate> should give [ROLE these words]."""
    for k, (past, participle, verb, thing) in enumerate(ACTS):
        for person in PEOPLE[k % 2 :: 2][:2]:
            be, manner = "were" if thing.endswith("s") else "was", MANNERS.split()[k]
            other, _, _, more = ACTS[k - 1]
            yield "voice", f"[ARG0 {person}] <{past}> {thing}."
            yield "voice", f"[ARG1 {thing}] {be} <{participle}> [ARG0 by {person}]."
            yield "manner", f"{person} <{past}> {thing} [ARGM-MNR {manner}]."
            yield "manner", f"[ARGM-MNR {manner}], {person} <{past}> {thing}."
            yield "negation", f"{person} did[ARGM-NEG n't] <{verb}> {thing}."
            yield "negation", f"{person} has [ARGM-NEG never] <{participle}> {thing}."
            yield "coordination", f"[ARG0 {person}] {other} {more} and <{past}> {thing}."
            yield "coordination", f"{person} <found> and {past} [ARG1 {thing}]."
            yield from (("distance", f"[ARG0 {person}], {x}, <{past}> {thing}.") for x in ASIDES)
            yield "capitals", f"[ARG0 {person}] <{past}> [ARG1 {thing}].".upper()
    for k, (past, thing, tool, number) in enumerate(TOOLS):
        for person in PEOPLE[k % 2 :: 2][:2]:
            yield "instruments", f"{person} <{past}> {thing} [ARG{number} with {tool}]."
    for k, place in enumerate(PLACES.split()):
        for past, thing in POLICIES[k % 2 :: 2][:2]:
            yield "places as agents", f"[ARG0 {place}] <{past}> {thing}."


def passes(model, case):
    text = re.sub(r"\[\S+ |[\]<>]", "", case)
    start = len(re.sub(r"\[\S+ |\]", "", case[: case.index("<")]))
    found = {
        (argument.role, argument.text.lower())
        for sentence in model.label(text[0].upper() + text[1:], threads=1)
        for frame in sentence.frames
        if frame.predicate.start == start
        for argument in frame.arguments
    }
    return all(
        (role, words.lower()) in found for role, words in re.findall(r"\[(\S+) (.*?)]", case)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", default=["english"])
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    for name in options.models:
        model, total, passed = whodid.load(name), Counter(), Counter()
        for kind, case in cases():
            is_right = passes(model, case)
            total.update([kind, "all"])
            passed.update([kind, "all"] * is_right)
            if options.misses and not is_right:
                print(f"  missed: {case}")
        print(name)
        for kind in sorted(total, key=total.get):
            print(
                f"  {kind:18}{passed[kind]:4} of {total[kind]:3}{passed[kind] / total[kind]:6.0%}"
            )


if __name__ == "__main__":
    main()
