"""`suggest` against random choice, with EWT's labels standing in for a person.

python benchmarks/suggest.py [dev|test] [SEEDS] [joint|none]
python benchmarks/suggest.py self-training

The model is the template model on bare words and 100 Brown clusters. It chooses from bare words,
finding their predicates itself; a chosen sentence then costs all its gold predicates.
"""

import logging
import random
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from common import data_folder

import whodid
from whodid import Frame, Model, Sentence
from whodid.learn.clusters import read_paths
from whodid.tasks.suggest import suggest

BUDGETS = (200, 500, 900, 1400, 2000)  # predicates labelled by the end of each round
FURTHER = 3000  # for random choice alone, to see where it catches up
LONGEST, EPOCHS = 50, 8
UNLABELLED, CONFIDENT = 3000, 0.8  # for self-training

Choice = Callable[[Model, list[Sentence], int], list[Sentence]]


def predicates(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.frames or ()) for sentence in sentences)


def up_to(budget: int, sentences: list[Sentence]) -> list[Sentence]:
    """The first sentences, as far as the one that reaches the budget."""
    totals = np.cumsum([len(sentence.frames or ()) for sentence in sentences])
    return sentences[: np.searchsorted(totals, budget) + 1]


@dataclass
class Simulation:
    split: str
    syntax: str

    @cached_property
    def pool(self) -> list[Sentence]:
        """Without what `suggest` would skip, so that random choice wastes nothing on repeats."""
        every = (s for s in self.read("train") if len(s.words) <= LONGEST)
        return list({"".join(s.words).casefold(): s for s in every}.values())

    @cached_property
    def gold(self) -> list[Sentence]:
        return self.read(self.split)

    @cached_property
    def clusters(self) -> dict[str, str]:
        return dict(read_paths(data_folder() / "raw" / "en.wcluster-c100.paths.gz"))

    def read(self, split: str) -> list[Sentence]:
        sentences = whodid.read(data_folder() / "en" / f"{split}.conllu")
        return [Sentence(s.words, frames=s.frames or ()) for s in sentences]

    def shuffled(self, seed: int) -> list[Sentence]:
        return random.Random(seed).sample(self.pool, len(self.pool))

    def train(self, sentences: list[Sentence], seed: int) -> Model:
        return whodid.train(
            sentences,
            syntax=self.syntax,
            features="default",
            clusters=self.clusters,
            epochs=EPOCHS,
            seed=seed,
            threads=1,
        )

    def f1(self, model: Model, predicates: str = "given") -> float:
        found = model.label(self.gold, predicates=predicates, spans="none", threads=1)
        return whodid.score(self.gold, found).arguments.f1

    def curve(self, choice: Choice, budgets: tuple[int, ...], seed: int) -> list[list[float]]:
        """For each round after the first, which is random: its costs and F1s."""
        pool = self.shuffled(seed)
        labelled, rows = up_to(budgets[0], pool), []
        model = self.train(labelled, seed)
        for budget in budgets[1:]:
            used = {sentence.words for sentence in labelled}
            pool = [sentence for sentence in pool if sentence.words not in used]
            labelled += choice(model, pool, budget - predicates(labelled))
            model = self.train(labelled, seed)
            found = self.f1(model, "find") if budget == BUDGETS[-1] else np.nan
            words = sum(len(sentence.words) for sentence in labelled)
            rows.append([predicates(labelled), len(labelled), words, self.f1(model), found])
        return rows


def at_random(_: Model, pool: list[Sentence], budget: int) -> list[Sentence]:
    return up_to(budget, pool)


def as_suggested(model: Model, pool: list[Sentence], budget: int) -> list[Sentence]:
    gold = {sentence.words: sentence for sentence in pool}
    ranked = suggest(gold.keys(), model=model, count=budget, max_words=LONGEST, threads=1)
    return up_to(budget, [gold[sentence.words] for sentence in ranked])


def compare(split: str = "dev", seeds: str = "5", syntax: str = "joint") -> None:
    simulation = Simulation(split, syntax)
    ways = {"random": (at_random, (*BUDGETS, FURTHER)), "suggest": (as_suggested, BUDGETS)}
    curves: dict[str, list[list[list[float]]]] = {name: [] for name in ways}
    for seed in range(int(seeds)):
        for name, (choice, budgets) in ways.items():
            curves[name].append(rows := simulation.curve(choice, budgets, seed))
            print(f"seed {seed} {name:8}", *(f"{row[3]:.1f}" for row in rows), flush=True)
    cost, *_, f1, _ = np.mean(curves["random"], 0).T
    print("choice   predicates sentences  words    F1   s.d.  predicates found  saving")
    for name, runs in curves.items():
        for mean, parallel_map in zip(np.mean(runs, 0), np.std(runs, 0), strict=True):
            # Where random choice reaches this F1: its curve is near straight in log predicates.
            needed = np.exp(np.interp(mean[3], f1, np.log(cost), left=np.nan, right=np.nan))
            line = "{:8} {:10.0f} {:9.0f} {:6.0f} {:5.1f}".format(name, *mean)
            print(f"{line} {parallel_map[3]:6.1f} {mean[4]:17.1f} {1 - mean[0] / needed:7.0%}")


def is_confident(frame: Frame) -> bool:
    return all((argument.probability or 0) >= CONFIDENT for argument in frame.arguments)


def confident_sentences(sentence: Sentence) -> Sentence | None:
    frames = sentence.frames or ()
    return sentence if any(f.arguments for f in frames) and all(map(is_confident, frames)) else None


def confident_frames(sentence: Sentence) -> Sentence | None:
    """The other predicates stay marked, with their roles unknown."""
    kept = [
        frame if frame.arguments and is_confident(frame) else Frame(frame.predicate, partial=True)
        for frame in sentence.frames or ()
    ]
    return replace(sentence, frames=tuple(kept)) if any(f.arguments for f in kept) else None


def self_training() -> None:
    simulation = Simulation("dev", "none")
    print("labelled predicates, then F1: alone; with confident sentences; with confident frames")
    for budget in (500, 2000):
        rows = []
        for seed in range(3):
            pool = simulation.shuffled(seed)
            labelled = up_to(budget, pool)
            model = simulation.train(labelled, seed)
            bare = (sentence.words for sentence in pool[-UNLABELLED:])
            guessed = list(model.label(bare, spans="none", threads=1))
            row = [simulation.f1(model)]
            for keep in (confident_sentences, confident_frames):
                added = list(filter(None, map(keep, guessed)))
                row += [simulation.f1(simulation.train(labelled + added, seed)), len(added)]
            rows.append(row)
        line = "{} {:.1f}; {:.1f} ({:.0f} sentences added); {:.1f} ({:.0f})"
        print(line.format(budget, *np.mean(rows, 0)), flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if sys.argv[1:] == ["self-training"]:
        self_training()
    else:
        compare(*sys.argv[1:])
