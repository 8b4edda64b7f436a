"""Distilling a small model from the teacher's lessons and the gold corpora."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

import whodid
from rebuild.batches import FINISH, Part, write_batches
from rebuild.corpora import gold
from rebuild.distillation import LessonBatch, examples_of, lesson_loss
from rebuild.fitting import Plan, fit, labeller_in, model_of
from rebuild.labelling import Verb, rare_verbs, sure_verbs
from rebuild.lexicon import vocabulary_for
from rebuild.running import MODEL
from whodid import Sentence
from whodid.families.encoder.training import Start, new_network, starting_encoder
from whodid.families.encoder.widths import Widths

_RARE = 40  # a sense is rare if the lessons hold fewer verbs of it
_SHARDS_A_PART = 2


class Shape(NamedTuple):
    layers: int  # the lowest ones of the encoder
    inner_width: int  # of each layer's feed-forward part
    widths: Widths


def prepare_lesson_batches(
    folder: Path,
    lexicon: Path,
    lessons: Path,
    *,
    encoder: str,
    pieces: int,
    copies: dict[str, float],
    finishing_copies: dict[str, float],
) -> None:
    """Mix the shards, with as many copies of each corpus as is asked, each with its own noise."""
    rare = rare_verbs(lessons, _RARE)
    parts = parts_of(lessons, copies, rare, "main") | parts_of(
        lessons, finishing_copies, rare, FINISH
    )
    write_lesson_batches(folder, parts, lexicon, encoder, pieces)


def write_lesson_batches(
    folder: Path, parts: dict[str, Part], lexicon: Path, encoder: str, pieces: int
) -> None:
    vocabulary = vocabulary_for(lexicon, encoder)
    batch_of = partial(LessonBatch.of, vocabulary.decoder.label_of)
    write_batches(folder, parts, vocabulary, pieces, examples_of, batch_of)


def shards_of(lessons: Path, copies: dict[str, float]) -> list[Path]:
    """Return so many copies of each corpus's shards, in random order."""
    shards = []
    for corpus, count in copies.items():
        files = sorted(lessons.glob(f"{corpus}-*.jsonl.gz"))
        shards += [files[k % len(files)] for k in range(round(count * len(files)))]
    return random.Random(0).sample(shards, len(shards))


def parts_of(
    lessons: Path, copies: dict[str, float], rare: set[Verb], name: str
) -> dict[str, Part]:
    """Group the shards at random into parts. Raw text with a `rare` sense is read twice."""

    def read(group: Sequence[Path], _: random.Random) -> Iterator[Sentence]:
        for shard in group:
            for lesson in whodid.read(shard):
                yield lesson
                if shard.name.startswith("text") and not rare.isdisjoint(sure_verbs(lesson)):
                    yield lesson

    shards = shards_of(lessons, copies)
    starts = range(0, len(shards), _SHARDS_A_PART)
    return {f"{name}-{at:03}": partial(read, shards[at : at + _SHARDS_A_PART]) for at in starts}


def distil(
    folder: Path,
    corpora: Path,
    lexicon: Path,
    batches: Path,
    *,
    encoder: str,
    shape: Shape,
    plan: Plan,
) -> None:
    """Train a small model from the lowest layers of a pretrained encoder."""
    torch.manual_seed(plan.seed)
    start, vocabulary = starting_encoder(encoder, shape.layers), vocabulary_for(lexicon, encoder)
    _narrow(start, shape.inner_width, gold(corpora, "ewt-dev")[::10])
    network = new_network(start, vocabulary, encoder, widths=shape.widths)
    for module in start.transformer.modules():  # the lessons are too many to learn by heart
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    parts = {"start": start, "vocabulary": vocabulary, "network": network, "loss": lesson_loss}
    model_of(fit(folder, corpora, batches, plan, **parts)).save(folder / MODEL)


def teach_further(
    folder: Path,
    corpora: Path,
    lexicon: Path,
    batches: Path,
    trained: Path,
    *,
    encoder: str,
    plan: Plan,
) -> None:
    """Go on from a trained model, on lessons."""
    torch.manual_seed(plan.seed)
    labeller, vocabulary = labeller_in(trained), vocabulary_for(lexicon, encoder)
    start = starting_encoder(labeller)._replace(credit=labeller.credit)
    network = new_network(start, vocabulary, labeller)
    # Only an English model gets prototypes of senses afterwards.
    layers = None if start.splitter.is_multilingual else labeller.network.prototypes.layers
    parts = {"start": start, "vocabulary": vocabulary, "network": network, "loss": lesson_loss}
    model_of(fit(folder, corpora, batches, plan, context_layers=layers, **parts)).save(
        folder / MODEL
    )


@torch.no_grad()
def _narrow(start: Start, width: int, sample: Sequence[Sentence]) -> None:
    """Keep those units of each feed-forward part whose output varies most over the sample.

    The others' mean output moves into the bias.
    """
    transformer: Any = start.transformer.eval()
    outputs: dict[Any, list[torch.Tensor]] = {layer: [] for layer in transformer.encoder.layer}
    hooks = [
        layer.intermediate.register_forward_hook(lambda _, __, out, seen=seen: seen.append(out[0]))
        for layer, seen in outputs.items()
    ]
    for sentence in sample:
        transformer(torch.as_tensor(start.splitter.pieces(sentence.words[:20]).ids)[None])
    for hook in hooks:
        hook.remove()
    for layer, seen in outputs.items():
        units, into, out_of = torch.cat(seen), layer.intermediate.dense, layer.output.dense
        order = (units.std(0) * out_of.weight.norm(dim=0)).argsort(descending=True)
        kept, dropped = order[:width], order[width:]
        out_of.bias += out_of.weight[:, dropped] @ units[:, dropped].mean(0)
        into.weight, into.bias = map(torch.nn.Parameter, (into.weight[kept], into.bias[kept]))
        out_of.weight = torch.nn.Parameter(out_of.weight[:, kept].contiguous())
        into.out_features = out_of.in_features = transformer.config.intermediate_size = len(kept)
