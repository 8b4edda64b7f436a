"""Train the constituent labeller."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from whodid.core.arrays import Floats, Ints
from whodid.core.errors import WhodidError
from whodid.core.limits import check_roles
from whodid.core.sentence import Frame, Sentence, Span
from whodid.core.spelling import PARTICLE
from whodid.families.constituents.candidates import Candidates
from whodid.families.constituents.classifier import Classifier, Trainer, TrainingSet
from whodid.families.constituents.crf import train_crf
from whodid.families.constituents.features import PhraseFeatures, history
from whodid.families.constituents.kernel_svm import Similarity, train_kernel_svm
from whodid.families.constituents.labeller import PhraseLabeller
from whodid.families.constituents.linear import train_linear
from whodid.families.constituents.method import KERNELS, Method
from whodid.families.constituents.reranker import train_reranker
from whodid.families.constituents.templates import HISTORY
from whodid.families.constituents.two_stages import train_two_stages
from whodid.inference.constraints import CONSTRAINTS
from whodid.roles.folds import assign_folds
from whodid.runtime.parallel import parallel_map
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)

UNKNOWN = -1
FOLDS = 4
_SHARE_WITH_HISTORY = 0.5


def _frames(sentences: Sequence[Sentence]) -> list[Frame]:
    return [frame for sentence in sentences for frame in sentence.frames or ()]


def _pieces(frame: Frame) -> dict[Span, str]:
    particles = {(word, word + 1): PARTICLE for word in frame.predicate.particles}
    return particles | {a.span: a.role for a in frame.arguments if a.span}


def role_inventory(sentences: Sequence[Sentence]) -> tuple[str, ...]:
    """Return the roles of the training spans and particles, most frequent first."""
    counts = Counter(role for frame in _frames(sentences) for role in _pieces(frame).values())
    check_roles(counts)
    return tuple(role for role, _ in counts.most_common())


def gold_labels(
    sentences: Sequence[Sentence], candidates: Candidates, roles: Sequence[str]
) -> Ints:
    """Return each candidate's gold label.

    Only an exact match of spans gets a role, so an argument that is not a candidate is ignored.

    A label is UNKNOWN over the head of an argument without a span, and where labels are partial.
    """
    label_of = {role: label for label, role in enumerate(roles, 1)}
    spans, starts = list(map(tuple, candidates.spans.tolist())), candidates.frame_bounds.tolist()
    labels = []
    for frame, first, end in zip(_frames(sentences), starts, starts[1:], strict=False):
        pieces = _pieces(frame)
        is_whole = not frame.partial and all(argument.span for argument in frame.arguments)
        for span in spans[first:end]:
            if span in pieces:
                labels.append(label_of.get(pieces[span], 0))
            else:
                labels.append(0 if is_whole or _is_no_argument(frame, span) else UNKNOWN)
    return np.array(labels, np.int64)


def _is_no_argument(frame: Frame, span: Span) -> bool:
    words = range(*span)
    if any(a.span is None and a.head in words for a in frame.arguments):
        return False
    crosses = any(a.span and a.span[0] < span[1] and span[0] < a.span[1] for a in frame.arguments)
    return not frame.partial or crosses or all(word in frame.no_role for word in words)


def _trainer(method: Method, candidates: int) -> Trainer:
    settings = method.optimizer_for(candidates)
    identifier: Trainer = partial(train_linear, settings=settings)
    labeller: Trainer
    if method.learner == "crf":
        labeller = partial(train_crf, settings=settings)
    elif method.learner in KERNELS:
        has_flat = "flat-kernel" not in method.without
        similarity = Similarity(method.learner == "partial-tree", flat=has_flat)
        if "tree-kernel" in method.without:
            similarity = similarity._replace(tree=0.0)
        labeller = partial(train_kernel_svm, similarity=similarity)
    else:
        loss, scheme = method.learner, method.scheme
        identifier = labeller = partial(train_linear, loss=loss, scheme=scheme, settings=settings)
    if method.has_two_stages:
        return partial(train_two_stages, identifier=identifier, labeller=labeller)
    return labeller


def _known(training_set: TrainingSet) -> TrainingSet:
    rows = np.flatnonzero(training_set.gold != UNKNOWN)
    return training_set if rows.size == training_set.gold.size else training_set.take(rows)


def with_gold_history(
    training_set: TrainingSet, features: PhraseFeatures, roles: Sequence[str]
) -> TrainingSet:
    """Add the gold earlier roles to the features of a random share of the frames.

    One classifier serves both passes, so it must learn with earlier roles and without them.
    """
    if features.reads.isdisjoint(HISTORY):
        return training_set
    candidates = training_set.candidates
    draws = np.random.default_rng(training_set.seed).random(len(candidates.predicates))
    rows = np.flatnonzero(draws[candidates.frames] < _SHARE_WITH_HISTORY)
    earlier = history(candidates, np.maximum(training_set.gold, 0), roles)
    return training_set._replace(candidates=features.with_history(candidates, earlier, rows))


def _classifier(
    training_set: TrainingSet, features: PhraseFeatures, roles: Sequence[str], method: Method
) -> Classifier:
    train = _trainer(method, len(training_set.gold))
    return train(_known(with_gold_history(training_set, features, roles)))


def _jackknifed(
    training_set: TrainingSet, labeller: PhraseLabeller, folds: Ints, method: Method
) -> Floats:
    """Return each candidate's log probabilities from a classifier that never saw its fold."""
    candidates = training_set.candidates

    def predict(fold: int) -> Floats:
        held_out, others = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        gold = training_set.gold[candidates.rows_of(others)]
        if (gold > 0).any():
            rest = training_set._replace(candidates=candidates.take_frames(others), gold=gold)
            classifier = _classifier(rest, labeller.features, labeller.roles, method)
        else:
            # In a tiny corpus, the other folds may have no arguments.
            classifier = labeller.classifier
        return replace(labeller, classifier=classifier).scored(candidates.take_frames(held_out))[1]

    found = np.empty((len(candidates), training_set.width), np.float32)
    filled = np.unique(folds).tolist()
    for fold, scores in zip(filled, parallel_map(predict, filled, are_long=True), strict=True):
        found[candidates.rows_of(np.flatnonzero(folds == fold))] = scores
    return found


def _report_reach(sentences: Sequence[Sentence], gold: Ints) -> None:
    reached, wanted = (gold > 0).sum(), sum(len(_pieces(frame)) for frame in _frames(sentences))
    if not reached:
        raise WhodidError(
            "no argument's span is among the phrases that could be its predicate's arguments",
            "Give arguments with spans, and the trees of these same sentences",
            sentences[0].place,
        )
    logger.info("%d candidates hold %.1f%% of the arguments.", len(gold), 100 * reached / wanted)


def train_labeller(
    sentences: Sequence[Sentence],
    features: PhraseFeatures,
    method: Method,
    workers: Workers,
    candidates: Candidates | None = None,
) -> PhraseLabeller:
    """Train a labeller.

    `candidates`, if given, are those that `features` finds in the sentences.
    """
    roles = role_inventory(sentences)
    candidates = features.candidates(sentences) if candidates is None else candidates
    gold = gold_labels(sentences, candidates, roles)
    _report_reach(sentences, gold)
    training_set = TrainingSet(candidates, gold, len(roles) + 1, method.optimizer.seed, workers)
    constraints = tuple(name for name in CONSTRAINTS if name not in method.without)
    classifier = _classifier(training_set, features, roles, method)
    labeller = PhraseLabeller(features, roles, classifier, method.inference, constraints)
    if method.inference != "rerank":
        return labeller
    sizes = [len(sentence.frames or ()) for sentence in sentences]
    folds = np.repeat(assign_folds(sentences, FOLDS), sizes)
    found = _jackknifed(training_set, labeller, folds, method)
    # Only a frame whose every label is known can tell which of its label sets is best.
    whole = np.setdiff1d(np.arange(sum(sizes)), candidates.frames[gold == UNKNOWN])
    if len(whole) < sum(sizes):
        rows, kept = candidates.rows_of(whole), candidates.take_frames(whole)
        training_set = training_set._replace(candidates=kept, gold=gold[rows])
        found = found[rows]
    reranker = train_reranker(training_set, found, roles, labeller.rules, features.templates)
    return replace(labeller, reranker=reranker)
