"""From labelled sentences to a labeller: prepare, fit, export, and tune the exported model."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from whodid.core.sentence import Sentence
from whodid.core.tags import is_verb
from whodid.families.encoder.blueprint import empty_encoder, inherit
from whodid.families.encoder.checkpoints import Checkpoint
from whodid.families.encoder.examples import Example, Vocabulary
from whodid.families.encoder.export import export
from whodid.families.encoder.fitting import Fitting, plan
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.network import Network, PairScorer, WordEncoder
from whodid.families.encoder.senses import SenseIndex
from whodid.families.encoder.tuning import calibrated, with_thresholds
from whodid.learn.encoders.pretrained import load_encoder
from whodid.roles.rolesets import Rolesets


@dataclass(frozen=True, kw_only=True)
class Settings:
    encoder: str | EncoderLabeller  # a name or folder, or a model to go on from
    layers: int | None
    latent_tree: bool
    unique_roles: bool | None
    epochs: int | None
    seed: int
    threads: int


def train(
    sentences: Sequence[Sentence],
    dev: Sequence[Sentence],
    rolesets: Rolesets | None,
    settings: Settings,
    checkpoint: Path | None,
) -> EncoderLabeller:
    """Without `dev`, thresholds are set on the training sentences, and nothing is calibrated."""
    callers_threads = torch.get_num_threads()
    torch.set_num_threads(settings.threads)
    try:
        network, vocabulary, credit = _fit_network(sentences, dev, rolesets, settings, checkpoint)
        exported = export(network, vocabulary)
    finally:
        torch.set_num_threads(callers_threads)
    labeller = EncoderLabeller(
        network=exported,
        decoder=vocabulary.decoder,
        has_spans=any(a.span for s in sentences for f in s.frames or () for a in f.arguments),
        has_tree=settings.latent_tree,
        knows_verbs=any(is_verb(tag) for sentence in sentences for tag in sentence.tags or ()),
        credit=credit,
    )
    labeller = with_thresholds(labeller, dev or sentences, settings.unique_roles)
    return calibrated(labeller, dev) if dev else labeller


def _fit_network(
    sentences: Sequence[Sentence],
    dev: Sequence[Sentence],
    rolesets: Rolesets | None,
    settings: Settings,
    file: Path | None,
) -> tuple[Network, Vocabulary, str]:
    start = settings.encoder
    if isinstance(start, str):
        transformer, splitter, name = load_encoder(start, settings.layers)
        credit = f"Fine-tuned from the encoder {name}."
    else:
        transformer, splitter = empty_encoder(start), start.network.splitter
        name = _model_digest(start)
        credit = f"Trained further from a model whose credit is: {start.credit}"
    vocabulary = Vocabulary.learn(sentences, splitter, SenseIndex.learn(sentences, rolesets))
    examples = list(vocabulary.examples(sentences))
    schedule = plan(examples, settings.epochs, is_fresh=isinstance(start, str))

    torch.manual_seed(settings.seed)
    words = WordEncoder(transformer)
    labels, features = len(vocabulary.decoder.roles) + 1, len(vocabulary.senses.features)
    pairs = PairScorer(words.width, labels, features, latent_tree=settings.latent_tree)
    network = Network(words, pairs, len(vocabulary.tags), len(vocabulary.relations))
    if not isinstance(start, str):
        inherit(network, vocabulary, start)
    network.to("cuda" if torch.cuda.is_available() else "cpu")

    run = {
        "data": _digest(examples, vocabulary),
        "encoder": name,
        "layers": str(transformer.config.num_hidden_layers),
        "syntax": "joint" if settings.latent_tree else "none",
        "epochs": str(schedule.epochs),
        "seed": str(settings.seed),
    }
    checkpoint = None if file is None else Checkpoint(file, run)
    fitting = Fitting(network, vocabulary, schedule, settings.seed)
    fitting.fit(examples, list(vocabulary.examples(dev)), checkpoint)
    return network.cpu().eval(), vocabulary, credit


def _model_digest(labeller: EncoderLabeller) -> str:
    return hashlib.sha256(labeller.network.scorer.model).hexdigest()


def _digest(examples: Sequence[Example], vocabulary: Vocabulary) -> str:
    """Of all that the network reads and is taught."""
    digest = hashlib.sha256(
        json.dumps([vocabulary.decoder.roles, vocabulary.senses.features]).encode()
    )
    for example in examples:
        arrays = *example.inputs, *example.targets, *example.readings, *example.roles, example.spans
        digest.update(np.concatenate([array.ravel() for array in arrays]).tobytes())
        digest.update(example.gaps.pairs.tobytes() + example.gaps.evidence.tobytes())
    return digest.hexdigest()
