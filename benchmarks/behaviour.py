"""Hard sentences that each test one thing, such as a rare sense, a typo or a long insertion.

Run: python benchmarks/behaviour.py [MODEL...] [--misses]
The sentences and their notation are in behaviour.txt. Each is labelled from its raw text.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import whodid


def cases():
    """Yield the kind and the marked text of each sentence."""
    _, *sections = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n# ")
    for section in sections:
        kind, *lines = section.strip().splitlines()
        yield from ((kind, line) for line in lines)


def unmarked(case):
    return re.sub(r"\[\S+ |\|[^>]*|[\]<>{}]", "", case)


def passes(model, case):
    start = len(unmarked(case[: case.index("<")]))
    for sentence in model.label(unmarked(case), threads=1, any_language=True):
        for frame in sentence.frames:
            if frame.predicate.start == start:
                return is_right(frame, sentence, case)
    return False


def is_right(frame, sentence, case):
    role_of = {argument.text: argument.role for argument in frame.arguments}
    particles = {sentence.words[index] for index in frame.predicate.particles}
    arguments = re.findall(r"\[(\S+) (.*?)]", case)
    return (
        all(role_of.get(words, "no") == role for role, words in arguments)
        and all(frame.predicate.sense == sense for sense in re.findall(r"\|(.*?)>", case))
        and particles.issuperset(re.findall(r"{(.*?)}", case))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", default=["english"])
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    for name in options.models:
        model, total, passed = whodid.load(name), Counter(), Counter()
        for kind, case in cases():
            has_passed = passes(model, case)
            total.update([kind, "All"])
            passed.update([kind, "All"] * has_passed)
            if options.misses and not has_passed:
                print(f"  missed: {case}")
        print(name)
        for kind in sorted(total, key=lambda kind: kind == "All"):
            share = passed[kind] / total[kind]
            print(f"  {kind:26}{passed[kind]:4} of {total[kind]:3}{share:6.0%}")


if __name__ == "__main__":
    main()
