"""Convert training sentences to arrays, and group them into batches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Ints, bounds
from whodid.core.limits import check_roles
from whodid.core.sentence import Argument, Frame, Sentence
from whodid.core.spelling import standard_role
from whodid.core.tags import is_verb
from whodid.families.encoder.runtime import MARKS
from whodid.families.encoder.senses import SenseCandidate, SenseIndex, lemma_of
from whodid.inference.roles import PartialLabels
from whodid.learn.encoders.pieces import Splitter, Window
from whodid.roles.decoder import RoleDecoder, seldom_repeats_core_roles
from whodid.roles.layout import GoldRoles, Layout, role_inventory
from whodid.roles.partial_labels import LabelPropensity, PredicatePropensity, warn_of_partial_labels
from whodid.roles.rolesets import AUXILIARY_SENSES

UNKNOWN = -100  # a target that PyTorch's losses skip
CERTAIN = 1000  # a probability of one, among targets that are integers
_MOST_CLASSES = 200  # of tags and of relations; some tag sets have thousands


class Inputs(NamedTuple):
    """The encoder's inputs. A batch adds a first axis, and pads with zeros."""

    ids: Ints
    shapes: Ints
    edges: Ints
    classes: Ints
    mask: Ints


class WordTargets(NamedTuple):
    """The training targets for each word. A batch adds a first axis, and pads with `UNKNOWN`."""

    marks: Ints  # [word, mark]: the probability of each of `MARKS`, in thousandths
    tag: Ints
    head: Ints  # 0 for the root, else 1 + the head
    relation: Ints
    entity: Ints


class SenseTargets(NamedTuple):
    """The sense scorer's inputs and targets, for each predicate and each candidate sense."""

    features: Ints
    anchors: Ints
    roles: Ints
    gold: Ints  # 1 for each reading that agrees best with the corpus


class Example(NamedTuple):
    """The inputs and targets for one window of a sentence."""

    sentence: Sentence
    inputs: Inputs
    targets: WordTargets
    candidates: SenseTargets
    roles: GoldRoles
    spans: Ints  # [argument, (frame, head or UNKNOWN, first word, last word, label)]
    partial_labels: PartialLabels


class Batch(NamedTuple):
    """Several examples, with their arrays padded or concatenated."""

    sentences: tuple[Sentence, ...]
    layout: Layout
    inputs: Inputs
    targets: WordTargets
    candidates: SenseTargets
    roles: GoldRoles
    spans: Ints
    partial_labels: PartialLabels

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        sentences, inputs, targets, candidates, roles, spans, partial_labels = zip(
            *examples, strict=True
        )
        first_pairs = bounds([len(gold.labels) for gold in roles])
        first_frames = bounds([len(sentence.frames) for sentence in sentences])
        headless = [r.headless + np.array([1, 1, 0]) * first_pairs[i] for i, r in enumerate(roles)]
        return cls(
            sentences,
            Layout.of(sentences),
            Inputs(*(_joined([a[None] for a in each], 0) for each in zip(*inputs, strict=True))),
            WordTargets(
                *(_joined([a[None] for a in each], UNKNOWN) for each in zip(*targets, strict=True))
            ),
            SenseTargets(*(_joined(each, 0) for each in zip(*candidates, strict=True))),
            GoldRoles(np.concatenate([gold.labels for gold in roles]), np.concatenate(headless)),
            np.concatenate(
                [rows + np.array([first_frames[i], 0, 0, 0, 0]) for i, rows in enumerate(spans)]
            ),
            PartialLabels.joined(partial_labels, [len(gold.labels) for gold in roles]),
        )


def _joined(arrays: Sequence[Ints], padding: int) -> Ints:
    """Concatenate arrays along the first axis, padding them along the second."""
    starts, width = bounds([len(array) for array in arrays]), max(a.shape[1] for a in arrays)
    joined = np.full((starts[-1], width, *arrays[0].shape[2:]), padding, np.int64)
    for start, array in zip(starts, arrays, strict=False):
        joined[start : start + len(array), : array.shape[1]] = array
    return joined


def group_by_length(
    examples: Sequence[Example], pieces: int, rng: np.random.Generator
) -> list[list[Example]]:
    """Return groups of about `pieces` pieces each, with little padding, in random order."""
    lengths = np.array([len(example.inputs.ids) for example in examples])
    groups: list[list[Example]] = [[]]
    for i in np.lexsort((rng.random(len(lengths)), lengths)):
        if groups[-1] and (len(groups[-1]) + 1) * lengths[i] > pieces:
            groups.append([])
        groups[-1].append(examples[i])
    return [groups[i] for i in rng.permutation(len(groups))]


@dataclass(frozen=True)
class Vocabulary:
    """The tokenizer and label inventories that turn a labelled sentence into examples."""

    splitter: Splitter
    senses: SenseIndex
    decoder: RoleDecoder
    tags: dict[str, int]
    relations: dict[str, int]
    entities: dict[str, int]
    marks_particles: bool
    label_propensity: LabelPropensity
    propensity: PredicatePropensity

    @classmethod
    def learn(
        cls,
        sentences: Sequence[Sentence],
        splitter: Splitter,
        senses: SenseIndex,
        kept: RoleDecoder | None = None,
    ) -> Self:
        """Collect the inventories from the sentences.

        The roles of a `kept` decoder are kept, unless the sentences spell them in another way.
        """
        roles, propensity = role_inventory(sentences), PredicatePropensity()
        if kept is None:
            warn_of_partial_labels(sentences)
            decoder, propensity = RoleDecoder(roles), PredicatePropensity.of(sentences)
        else:
            taught = set(map(standard_role, roles))
            roles += tuple(role for role in kept.roles if standard_role(role) not in taught)
            check_roles(roles)
            decoder = replace(kept, roles=roles)
        unique = seldom_repeats_core_roles(sentences)
        return cls(
            splitter,
            senses,
            decoder,
            _numbered(tag for sentence in sentences for tag in sentence.tags or ()),
            _numbered(name for sentence in sentences for name in sentence.relations or ()),
            _numbered(tag for sentence in sentences for tag in sentence.entities or ()),
            any(frame.predicate.particles for s in sentences for frame in s.frames or ()),
            LabelPropensity.of(sentences, replace(decoder, unique=unique)),
            propensity,
        )

    def examples(self, sentences: Iterable[Sentence]) -> Iterator[Example]:
        for sentence in sentences:
            for window in self.splitter.windows(sentence.words):
                part = cut_to_window(sentence, window)
                pieces = self.splitter.pieces(part.words)
                classes = self.senses.word_classes(part.words)
                yield Example(
                    part,
                    Inputs(*pieces, classes, np.ones_like(pieces.ids)),
                    self._targets(sentence, window.words),
                    self._sense_candidates(part),
                    GoldRoles.of(part, self.decoder.label_of),
                    self._spans(part),
                    self.label_propensity.partial_labels(part),
                )

    def _targets(self, sentence: Sentence, window: range) -> WordTargets:
        classes = np.full((len(WordTargets._fields) - 1, len(window)), UNKNOWN, np.int64)
        targets = WordTargets(self._marks(sentence)[window.start : window.stop], *classes)
        for at, word in enumerate(window):
            if sentence.entities is not None:
                targets.entity[at] = self.entities.get(sentence.entities[word], UNKNOWN)
            if sentence.tags is not None:
                targets.tag[at] = self.tags.get(sentence.tags[word], UNKNOWN)
            if sentence.heads is not None:
                head = sentence.heads[word]
                if head is None or head in window:
                    targets.head[at] = 0 if head is None else 1 + head - window.start
                    if sentence.relations is not None:
                        targets.relation[at] = self.relations.get(sentence.relations[word], UNKNOWN)
        return targets

    def _marks(self, sentence: Sentence) -> Ints:
        marks = np.full((len(MARKS), len(sentence.words)), UNKNOWN, np.int64)
        predicate, verb, happened, auxiliary = marks
        # Predicates with no negatives beside them would teach that their genre is all predicates.
        if self.propensity.teaches_unmarked(sentence):
            predicate[:] = 0
            predicate[[frame.predicate.index for frame in sentence.frames or ()]] = CERTAIN
        if sentence.tags is not None:
            verb[:] = [CERTAIN * is_verb(tag) for tag in sentence.tags]
        for frame in sentence.frames or ():
            word = frame.predicate
            if word.happened is not None:
                happened[word.index] = round(CERTAIN * word.happened)
            if word.sense is not None and not frame.partial:
                is_auxiliary = word.sense in AUXILIARY_SENSES and not frame.arguments
                auxiliary[word.index] = CERTAIN * is_auxiliary
        return marks.T

    def _sense_candidates(self, sentence: Sentence) -> SenseTargets:
        frames = sentence.frames or ()
        indices = [frame.predicate.index for frame in frames]
        candidates = self.senses.each_of(sentence.words, indices)
        features, anchors, roles = self.senses.arrays(candidates, indices)
        gold = np.zeros_like(anchors)
        for k, frame in enumerate(frames):
            agreement = [self._agreement(candidate, sentence, frame) for candidate in candidates[k]]
            gold[k, : len(agreement)] = [each == max(agreement) for each in agreement]
        return SenseTargets(features, anchors, roles, gold)

    def _agreement(
        self, candidate: SenseCandidate, sentence: Sentence, frame: Frame
    ) -> tuple[bool, ...]:
        predicate = frame.predicate
        if predicate.sense is None and self.senses.ending is not None:
            return ()  # any reading may be right
        return (
            candidate.sense == predicate.sense,
            not self.marks_particles or candidate.particles == predicate.particles,
            candidate.lemma == lemma_of(sentence, predicate),
        )

    def _spans(self, sentence: Sentence) -> Ints:
        label_of = self.decoder.label_of
        rows = [
            (k, UNKNOWN if a.head is None else a.head, a.span[0], a.span[1] - 1, label_of[a.role])
            for k, frame in enumerate(sentence.frames or ())
            for a in frame.arguments
            if a.span is not None and a.role in label_of
            if a.head is None or a.span[0] <= a.head < a.span[1]
        ]
        return np.array(rows, np.int64).reshape(-1, 5)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: i for i, (name, _) in enumerate(Counter(names).most_common(_MOST_CLASSES))}


def cut_to_window(sentence: Sentence, window: Window) -> Sentence:
    """Return the window's words, with the frames of its core clipped to fit the window."""
    inside, shift = window.words, window.words.start

    def clipped(argument: Argument) -> Iterator[Argument]:
        head, span = argument.head, argument.span
        if span is not None:
            span = max(span[0] - shift, 0), min(span[1] - shift, len(inside))
            span = span if span[0] < span[1] else None
        is_in_window = span is not None if head is None else head in inside
        if is_in_window:
            yield Argument(argument.role, head=None if head is None else head - shift, span=span)

    frames = [
        Frame(
            replace(
                frame.predicate,
                index=frame.predicate.index - shift,
                lemma=lemma_of(sentence, frame.predicate),
                particles=tuple(i - shift for i in frame.predicate.particles if i in inside),
            ),
            tuple(piece for argument in frame.arguments for piece in clipped(argument)),
            partial=frame.partial,
            no_role=tuple(i - shift for i in frame.no_role if i in inside),
        )
        for frame in sentence.frames or ()
        if frame.predicate.index in window.core
    ]
    words = sentence.words[inside.start : inside.stop]
    return Sentence(words, frames=tuple(frames), partial=sentence.partial)
