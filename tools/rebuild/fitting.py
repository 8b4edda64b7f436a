"""What the stages that train a network share: one resumable run, and saving its result."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch

import whodid
from rebuild.batches import Course
from rebuild.corpora import gold
from rebuild.running import MODEL
from whodid.families.encoder.checkpoints import NetworkCheckpoint
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.exporting.export import export
from whodid.families.encoder.fitting import Fitting, Schedule
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.network import Network
from whodid.families.encoder.prototypes import Layers, Prototypes
from whodid.families.encoder.training import Start

_UNSEEN_LEMMAS = 0.02  # the share of predicates that are passed off as unknown words


class Plan(NamedTuple):
    steps: int
    pace: float  # the share of the usual learning rates
    checks: int = 8  # how often dev is scored and a checkpoint is saved
    finishing_share: float = 0.0  # of the steps, at the end, that read only gold labels
    seed: int = 0


def fit(
    folder: Path,
    corpora: Path,
    batches: Path,
    plan: Plan,
    *,
    start: Start,
    vocabulary: Vocabulary,
    network: Network,
    loss: Callable[..., Any],
    context_layers: Layers | None = None,
) -> EncoderLabeller:
    """Train from the checkpoint in `folder`, if there is one, and export.

    With `context_layers`, the model also gives each word's vector in those layers.
    """
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles again for each shape of batch
    course = Course(batches, plan.steps, plan.finishing_share, plan.seed)
    logging.info("%d steps, which make %.1f passes.", plan.steps, course.passes)
    steps_between_checks = plan.steps // plan.checks
    schedule = Schedule(plan.checks, course.pieces, steps_between_checks, _UNSEEN_LEMMAS, plan.pace)
    dev = list(vocabulary.examples(gold(corpora, "ewt-dev", "masc-dev")[::3]))
    checkpoint = NetworkCheckpoint(folder / "checkpoint.safetensors", start.name)
    Fitting(network, vocabulary, schedule, plan.seed, loss).fit(
        course.batches_of, dev, dev, checkpoint
    )
    prototypes = context_layers and Prototypes.empty(context_layers, network.words.width)
    return EncoderLabeller(
        network=export(network.cpu(), vocabulary, start.base, dev, prototypes),
        decoder=vocabulary.decoder,
        has_spans=True,
        has_tree=False,
        knows_verbs=True,
        knows_happened=True,
        credit=start.credit,
    )


def labeller_in(stage: Path) -> EncoderLabeller:
    """Return the labeller that a stage saved."""
    return whodid.load(stage / MODEL).stages[0]


def model_of(labeller: EncoderLabeller, **changes: Any) -> whodid.Model:
    language = "mul" if labeller.network.splitter.is_multilingual else "en"
    about = {"language": language, "syntax": "none"}
    return whodid.Model([replace(labeller, **changes)], about=about)
