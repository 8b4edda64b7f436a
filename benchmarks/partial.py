"""Training on EWT with labels hidden: summing over them, against reading them as "no role".

python benchmarks/partial.py [dev|test]
"""

import logging
import random
import sys
from collections.abc import Callable
from dataclasses import replace

from common import data_folder

import whodid
from whodid import Frame, Sentence

SENTENCES, COMPLETE, EPOCHS = 600, 50, 8
rng = random.Random(0)


def by_frame(hide: Callable[[Frame, int], Frame]) -> Callable[[Sentence], Sentence]:
    return lambda s: replace(s, frames=tuple(hide(f, len(s.words)) for f in s.frames or ()))


@by_frame
def half_the_words(frame: Frame, length: int) -> Frame:
    known = {word for word in range(length) if rng.random() < 0.5}
    arguments = tuple(a for a in frame.arguments if a.head in known)
    no_role = tuple(sorted(known - {a.head for a in arguments}))
    return replace(frame, arguments=arguments, partial=True, no_role=no_role)


@by_frame
def one_argument(frame: Frame, _: int) -> Frame:
    arguments = tuple(rng.sample(frame.arguments, min(len(frame.arguments), 1)))
    return replace(frame, arguments=arguments, partial=True)


@by_frame
def arg0_and_arg1(frame: Frame, _: int) -> Frame:
    arguments = tuple(a for a in frame.arguments if a.role in ("ARG0", "ARG1"))
    return replace(frame, arguments=arguments, partial=True)


def half_the_predicates(sentence: Sentence) -> Sentence:
    frames = tuple(frame for frame in sentence.frames or () if rng.random() < 0.5)
    return replace(sentence, frames=frames, partial=True)


SETTINGS = {
    "half the words": (half_the_words, "given"),
    "one argument": (one_argument, "given"),
    "ARG0 and ARG1": (arg0_and_arg1, "given"),
    "half the predicates": (half_the_predicates, "find"),
}


def as_complete(sentence: Sentence) -> Sentence:
    frames = tuple(Frame(frame.predicate, frame.arguments) for frame in sentence.frames or ())
    return replace(sentence, frames=frames, partial=False)


def f1(sentences: list[Sentence], gold: list[Sentence], predicates: str) -> float:
    """Of arguments if predicates are given, else of the predicates found."""
    model = whodid.train(sentences, syntax="none", epochs=EPOCHS, threads=1)
    found = list(model.label(gold, predicates=predicates, spans="none", threads=1))
    if predicates == "given":
        return whodid.score(gold, found).arguments.f1
    expected, system = (
        {(k, frame.predicate.index) for k, s in enumerate(side) for frame in s.frames or ()}
        for side in (gold, found)
    )
    return 200 * len(expected & system) / (len(expected) + len(system))


def main(split: str = "dev") -> None:
    logging.disable(logging.WARNING)
    folder = data_folder() / "en"
    sample = rng.sample(list(whodid.read(folder / "train.conllu")), SENTENCES)
    gold = list(whodid.read(folder / f"{split}.conllu"))
    print(f"{'kept':20} complete  unknown  as complete")
    for name, (hide, predicates) in SETTINGS.items():
        thin = list(map(hide, sample))
        for complete in (0, COMPLETE):
            mixed = sample[:complete] + thin[complete:]
            scores = (f1(s, gold, predicates) for s in (mixed, list(map(as_complete, mixed))))
            print(f"{name:20} {complete:8}", *(f"{score:8.1f}" for score in scores), flush=True)
    for count in (COMPLETE, SENTENCES):
        roles, found = (f1(sample[:count], gold, choice) for choice in ("given", "find"))
        print(f"{count} complete sentences alone: arguments {roles:.1f}, predicates {found:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
