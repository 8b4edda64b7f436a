"""Training the teachers on gold labels, and comparing them on dev."""

import json
import logging
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random

import torch

from rebuild.accelerator import quick_labeller_in
from rebuild.batches import gold_batch, write_batches
from rebuild.corpora import SETS, gold
from rebuild.fitting import Plan, fit, model_of
from rebuild.lessons import best_labels, lessons_of
from rebuild.lexicon import vocabulary_for
from rebuild.running import MODEL
from rebuild.scoring import span_f1
from whodid import Frame, Predicate, Sentence
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.objective import total_loss
from whodid.families.encoder.prototypes import Layers
from whodid.families.encoder.training import new_network, starting_encoder


def prepare_gold_batches(
    folder: Path, lexicon: Path, *, encoder: str, pieces: int, parts: int, every: dict[str, int]
) -> None:
    """Each part takes one sentence in `every[name]` of each corpus, and gets its own noise."""
    corpora = {name: gold(lexicon, name) for name in every}

    def sentences_of(part: int, _: Random) -> list[Sentence]:
        return [s for name, step in every.items() for s in corpora[name][part % step :: step]]

    named = {f"part-{part:02}": partial(sentences_of, part) for part in range(parts)}
    vocabulary = vocabulary_for(lexicon, encoder)
    write_batches(folder, named, vocabulary, pieces, Vocabulary.examples, gold_batch)


def train_on_gold(
    folder: Path,
    corpora: Path,
    lexicon: Path,
    batches: Path,
    *,
    encoder: str,
    layers: int,
    low_rank: int | None,
    plan: Plan,
    context_layers: Layers,
) -> None:
    """Without a `low_rank`, all the encoder's layers are trained, and stored whole."""
    torch.manual_seed(plan.seed)
    start, vocabulary = (
        starting_encoder(encoder, layers, low_rank),
        vocabulary_for(lexicon, encoder),
    )
    network = new_network(start, vocabulary, encoder)
    parts = {"start": start, "vocabulary": vocabulary, "network": network, "loss": total_loss}
    labeller = fit(folder, corpora, batches, plan, context_layers=context_layers, **parts)
    model_of(labeller).save(folder / MODEL)


def compare_teachers(folder: Path, corpora: Path, *stages: Path) -> None:
    """Score each teacher and each pair of teachers on dev, by the lessons that they give."""
    teachers = {stage.name: quick_labeller_in(stage) for stage in stages}
    scores: dict[str, dict[str, float]] = {}
    for names in (*combinations(teachers, 1), *combinations(teachers, 2)):
        row = scores[" with ".join(names)] = {}
        for corpus in SETS:
            expected = gold(corpora, f"{corpus}-dev")
            asked = list(map(_with_bare_predicates, expected, range(len(expected))))
            lessons = list(lessons_of(asked, [teachers[name] for name in names]))
            expected = [expected[int(lesson.document)] for lesson in lessons]
            row[corpus] = round(span_f1(expected, list(map(_given_frames, lessons, expected))), 2)
        logging.info("%s: %s", " with ".join(names), row)
    (folder / "scores.json").write_text(json.dumps(scores, indent=2))


def _with_bare_predicates(sentence: Sentence, number: int) -> Sentence:
    frames = tuple(
        Frame(Predicate(frame.predicate.index), partial=True) for frame in sentence.frames
    )
    return Sentence(sentence.words, frames=frames, partial=True, document=str(number))


def _given_frames(lesson: Sentence, expected: Sentence) -> Sentence:
    given = {frame.predicate.index for frame in expected.frames}
    frames = [frame for frame in best_labels(lesson).frames if frame.predicate.index in given]
    return Sentence(lesson.words, frames=tuple(frames))
