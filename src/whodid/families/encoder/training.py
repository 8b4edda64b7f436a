"""Train an encoder labeller: prepare the examples, fit, export, and tune the exported model."""

import gc
import os
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

# OpenMP reads this when PyTorch is imported. Its threads would otherwise spin while they wait,
# which all but stops a training when another process holds one of the cores.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import torch

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.core.tags import is_verb
from whodid.families.encoder.blueprint import empty_encoder, inherit
from whodid.families.encoder.checkpoints import NetworkCheckpoint
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.exporting.export import export
from whodid.families.encoder.fitting import Fitting, plan, plan_to_adapt
from whodid.families.encoder.frozen import gains_by_int8
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.lemmas import with_lemmas
from whodid.families.encoder.low_rank import LowRankLinear
from whodid.families.encoder.network import Network, PairScorer, WordEncoder
from whodid.families.encoder.objective import has_bfloat16
from whodid.families.encoder.senses import SenseIndex
from whodid.families.encoder.tuning import calibrated, with_thresholds
from whodid.families.encoder.widths import Widths
from whodid.families.encoder.word_order import in_many_orders
from whodid.learn.encoders.hub import Base
from whodid.learn.encoders.pieces import Splitter
from whodid.learn.encoders.pretrained import load_encoder
from whodid.roles.recipe import Run
from whodid.roles.training_data import TrainingData
from whodid.runtime.threads import thread_count
from whodid.text.englishness import is_mostly_english


class Options(Protocol):
    """The options of the recipe that training reads."""

    @property
    def syntax(self) -> str: ...
    @property
    def encoder_layers(self) -> int | None: ...
    @property
    def low_rank(self) -> int | None: ...
    @property
    def unique_roles(self) -> bool | None: ...
    @property
    def epochs(self) -> int | None: ...


class Start(NamedTuple):
    """The encoder that training starts from."""

    transformer: Any
    splitter: Splitter
    name: str  # with its revision, if it is from the Hub
    credit: str
    base: Base | None  # if only a delta over it is to be stored
    rank: int | None


def train(
    start: str | EncoderLabeller,
    recipe: Options,
    data: TrainingData,
    run: Run,
    checkpoint: str = "checkpoint",
) -> EncoderLabeller:
    """Train a labeller, starting from an encoder's name or folder, or from a model.

    Without `dev`, its probabilities are not calibrated.
    """
    kept = start if data.adapts and isinstance(start, EncoderLabeller) else None
    gc.collect()  # an earlier run's network has cycles, and holds hundreds of megabytes
    callers_threads = torch.get_num_threads()
    torch.set_num_threads(thread_count(run.threads))
    try:
        encoder = starting_encoder(start, recipe.encoder_layers, recipe.low_rank)
        vocabulary, sentences = vocabulary_of(data, encoder.splitter, kept)
        is_for_others = vocabulary.senses.meets_others and kept is None
        examples = list(
            vocabulary.examples(in_many_orders(sentences, run.seed) if is_for_others else sentences)
        )
        torch.manual_seed(run.seed)
        network = new_network(encoder, vocabulary, start, latent_tree=recipe.syntax == "joint")
        planned = plan_to_adapt if kept else partial(plan, is_fresh=isinstance(start, str))
        schedule = planned(examples, recipe.epochs)
        file = None if run.checkpoints is None else run.checkpoints / f"{checkpoint}.safetensors"
        fitting = Fitting(network, vocabulary, schedule, run.seed)
        fitting.fit(
            partial(fitting.batches_of, examples),
            examples,
            list(vocabulary.examples(data.dev)),
            None if file is None else NetworkCheckpoint(file, encoder.name),
        )
        prototypes = kept.network.prototypes if kept else None
        exported = export(network.cpu(), vocabulary, encoder.base, examples, prototypes)
    finally:
        torch.set_num_threads(callers_threads)
    frames = [frame for sentence in sentences for frame in sentence.frames or ()]
    labeller = EncoderLabeller(
        network=exported,
        decoder=vocabulary.decoder,
        has_spans=any(argument.span for frame in frames for argument in frame.arguments),
        has_tree=recipe.syntax == "joint",
        knows_verbs=any(is_verb(tag) for sentence in sentences for tag in sentence.tags or ()),
        knows_happened=any(frame.predicate.happened is not None for frame in frames),
        credit=encoder.credit,
    )
    if kept is not None:  # its thresholds rest on far more sentences than these
        unique = kept.decoder.unique if recipe.unique_roles is None else recipe.unique_roles
        decoder = replace(vocabulary.decoder, unique=unique)
        changes: dict[str, Any] = {"has_tree": labeller.has_tree, "credit": labeller.credit}
        return replace(kept, network=exported, decoder=decoder, **changes)
    labeller = with_thresholds(labeller, data.dev or sentences, recipe.unique_roles)
    return calibrated(labeller, data.dev) if data.dev else labeller


def starting_encoder(
    start: str | EncoderLabeller, layers: int | None = None, low_rank: int | None = None
) -> Start:
    """Load a pretrained encoder, or make an empty one of the shape that a model has."""
    if isinstance(start, str):
        transformer, splitter, source, has_own_tokenizer = load_encoder(start, layers)
        base = None if low_rank is None else Base.of(source, with_tokenizer=not has_own_tokenizer)
        credit = f"Fine-tuned from the encoder {source.name}."
        return Start(transformer, splitter, source.name, credit, base, low_rank)
    weights = start.network.weights
    base, rank = (weights.base, weights.rank) if weights else (None, None)
    if rank is not None and low_rank not in (None, rank):
        raise WhodidError(f"the model to start from has the rank {rank}", "Leave out `low_rank`")
    credit = f"Trained further from a model whose credit is: {start.credit}"
    splitter = start.network.splitter
    return Start(empty_encoder(start), splitter, "", credit, base, rank or low_rank)


def vocabulary_of(
    data: TrainingData, splitter: Splitter, kept: EncoderLabeller | None
) -> tuple[Vocabulary, list[Sentence]]:
    """Return the vocabulary, and the sentences with lemmas on the frame files' predicates."""
    sentences, known = data.sentences, kept.network.senses if kept else None
    if data.rolesets or known:
        lemmatized = [
            s for s in sentences if s.lemmas or all(f.predicate.lemma for f in s.frames or ())
        ]
        if known or any(sentence.frames for sentence in lemmatized):
            sentences = with_lemmas(sentences, SenseIndex.learn(lemmatized, data.rolesets, known))
    senses = SenseIndex.learn(sentences, data.rolesets, known)
    if splitter.is_multilingual and is_mostly_english(s.words for s in sentences):
        senses = replace(senses, meets_others=True)
    return Vocabulary.learn(sentences, splitter, senses, kept.decoder if kept else None), sentences


def new_network(
    encoder: Start,
    vocabulary: Vocabulary,
    start: str | EncoderLabeller,
    *,
    latent_tree: bool = False,
    widths: Widths | None = None,
) -> Network:
    """Build the network to train. One that starts from a model has its widths and weights."""
    widths = (widths or Widths()) if isinstance(start, str) else start.network.widths
    words = WordEncoder(encoder.transformer, encoder.rank)
    roles, senses = vocabulary.decoder.roles, vocabulary.senses
    pairs = PairScorer(words.width, roles, senses, widths, latent_tree=latent_tree)
    targets = vocabulary.tags, vocabulary.relations, vocabulary.entities
    network = Network(words, pairs, *map(len, targets))
    if not isinstance(start, str):
        inherit(network, vocabulary, start)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if device.type == "cpu":  # On a CPU, the fused kernel's backward pass is several times slower.
        encoder.transformer.set_attn_implementation("eager")
    in_bfloat16 = has_bfloat16(device) and not gains_by_int8(words.width, device)
    for module in encoder.transformer.modules() if encoder.base and in_bfloat16 else ():
        # Converting once saves converting in every step.
        if isinstance(module, torch.nn.Linear | LowRankLinear):
            module.weight.data = module.weight.data.bfloat16()
    return network.to(device)
