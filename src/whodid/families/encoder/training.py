"""From labelled sentences to a labeller: prepare, fit, export, and tune the exported model."""

from typing import TYPE_CHECKING

import torch

from whodid.core.tags import is_verb
from whodid.families.encoder.blueprint import empty_encoder, inherit
from whodid.families.encoder.checkpoints import NetworkCheckpoint
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.export import export
from whodid.families.encoder.fitting import Fitting, plan
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.network import Network, PairScorer, WordEncoder
from whodid.families.encoder.senses import SenseIndex
from whodid.families.encoder.tuning import calibrated, with_thresholds
from whodid.learn.encoders.pretrained import load_encoder
from whodid.roles.recipe import Run
from whodid.roles.training_data import TrainingData
from whodid.runtime.threads import thread_count

if TYPE_CHECKING:
    from whodid.families.encoder.recipe import EncoderRecipe


def train(
    start: str | EncoderLabeller,
    recipe: "EncoderRecipe",
    data: TrainingData,
    run: Run,
    checkpoint: str = "checkpoint",
) -> EncoderLabeller:
    """From an encoder's name or folder, or a model. Without `dev`, nothing is calibrated."""
    sentences, callers_threads = data.sentences, torch.get_num_threads()
    torch.set_num_threads(thread_count(run.threads))
    try:
        network, vocabulary, credit = _fit_network(start, recipe, data, run, checkpoint)
        exported = export(network, vocabulary)
    finally:
        torch.set_num_threads(callers_threads)
    labeller = EncoderLabeller(
        network=exported,
        decoder=vocabulary.decoder,
        has_spans=any(a.span for s in sentences for f in s.frames or () for a in f.arguments),
        has_tree=recipe.syntax == "joint",
        knows_verbs=any(is_verb(tag) for sentence in sentences for tag in sentence.tags or ()),
        credit=credit,
    )
    labeller = with_thresholds(labeller, data.dev or sentences, recipe.unique_roles)
    return calibrated(labeller, data.dev) if data.dev else labeller


def _fit_network(
    start: str | EncoderLabeller, recipe: "EncoderRecipe", data: TrainingData, run: Run, file: str
) -> tuple[Network, Vocabulary, str]:
    if isinstance(start, str):
        transformer, splitter, name = load_encoder(start, recipe.encoder_layers)
        credit = f"Fine-tuned from the encoder {name}."
    else:
        transformer, splitter = empty_encoder(start), start.network.splitter
        name, credit = "", f"Trained further from a model whose credit is: {start.credit}"
    senses = SenseIndex.learn(data.sentences, data.rolesets)
    vocabulary = Vocabulary.learn(data.sentences, splitter, senses)
    examples = list(vocabulary.examples(data.sentences))
    schedule = plan(examples, recipe.epochs, is_fresh=isinstance(start, str))

    torch.manual_seed(run.seed)
    words = WordEncoder(transformer)
    labels, features = len(vocabulary.decoder.roles) + 1, len(senses.features)
    pairs = PairScorer(words.width, labels, features, latent_tree=recipe.syntax == "joint")
    network = Network(words, pairs, len(vocabulary.tags), len(vocabulary.relations))
    if not isinstance(start, str):
        inherit(network, vocabulary, start)
    network.to("cuda" if torch.cuda.is_available() else "cpu")

    folder = run.checkpoints
    checkpoint = NetworkCheckpoint(folder / f"{file}.safetensors", name) if folder else None
    fitting = Fitting(network, vocabulary, schedule, run.seed)
    fitting.fit(examples, list(vocabulary.examples(data.dev)), checkpoint)
    return network.cpu().eval(), vocabulary, credit
