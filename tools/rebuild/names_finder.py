"""Training the half of the names network that finds mentions, with their kinds and syntax."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import whodid
from rebuild.names_fitting import Encoded, Step, fit
from rebuild.names_network import GOVERNOR_REACH, MentionFinder
from rebuild.word_table import WordTable
from rebuild.written_names import kinds_of_nouns
from whodid.core.arrays import Floats, bounds
from whodid.tasks.names.mentions import DEFINITE, KINDS, RELATIONS
from whodid.tasks.names.network import rows_of_words

_WORDS_A_BATCH, _NOUNS_A_BATCH = 400, 128
_USES_OF_NOUN = 12  # the most uses of one listed noun that are taught
_COPIES_OF_MARKED = 3
_UNTAUGHT = -1


def trained_finder(
    gum: Sequence[Encoded], others: Sequence[Encoded], table: WordTable, epochs: int
) -> MentionFinder:
    """GUM teaches everything. The `others` teach the kinds of their listed and marked nouns."""
    finder, row_of = MentionFinder(gum[0].vectors[0].shape[1], table), rows_of_words(table.words)
    steps = [step for encoded in gum for step in _word_steps(encoded, row_of)]
    fit(finder, [*steps, *_noun_steps(others, row_of)], epochs)
    return finder


def _word_steps(encoded: Encoded, row_of: Mapping[str, int]) -> Iterator[Step]:
    sentences = encoded.document.sentences
    vectors, starts = np.concatenate(encoded.vectors), bounds(list(map(len, encoded.vectors)))
    rows = np.array([row_of.get(word.lower(), 0) for s in sentences for word in s.words])
    limits = np.stack([starts[:-1], starts[1:] - 1], 1).repeat(np.diff(starts), 0)
    targets = np.array([row for sentence in sentences for row in _grammar(sentence)], np.int64)
    for (number, head), (_, kind, (start, end)) in encoded.document.mentions.items():
        targets[starts[number] + head, :3] = KINDS.index(kind), head - start, end - 1 - head
    cuts = np.unique(starts[np.searchsorted(starts, range(0, len(vectors), _WORDS_A_BATCH))])
    for start, end in pairwise(np.union1d(cuts, starts[-1:])):
        arrays = vectors[start:end], rows[start:end], limits[start:end] - start, targets[start:end]
        yield partial(_word_loss, *map(torch.as_tensor, arrays))


def _grammar(sentence: whodid.Sentence) -> Iterator[tuple[int, ...]]:
    """Yield each word's targets as if it headed no mention."""
    heads, relations = sentence.heads, sentence.relations
    for word, tag in enumerate(sentence.tags):
        # The last word of a name and the "and" of a list stand for the whole phrase.
        top = heads[word] if relations[word] in ("flat", "cc") else word
        is_list = relations[word] == "cc" and relations[top] == "conj"
        top = heads[top] if is_list else top
        step = 0 if heads[top] is None else heads[top] - word
        names = relations[top], relations[top].split(":")[0], "dep"
        yield (
            *(0, _UNTAUGHT, _UNTAUGHT),
            step + GOVERNOR_REACH if abs(step) <= GOVERNOR_REACH else _UNTAUGHT,
            next(RELATIONS.index(name) for name in names if name in RELATIONS),
            tag in ("NOUN", "PROPN"),
            tag == "PROPN",
            is_list or "Number=Plur" in sentence.morphology[word],
        )


def _word_loss(
    vectors: Tensor, rows: Tensor, limits: Tensor, targets: Tensor, finder: MentionFinder
) -> Tensor:
    hidden, (kind, first, last, governor, relation, *_) = finder(vectors, rows), targets.T
    summed = partial(functional.cross_entropy, reduction="sum")
    loss = summed(finder.kind(hidden), kind) + summed(finder.relation(hidden), relation)
    for pointer, steps in (finder.first, first), (finder.last, last), (finder.governor, governor):
        taught = (steps != _UNTAUGHT).nonzero()[:, 0]
        loss += summed(pointer(hidden, limits, taught), steps[taught])
    return loss + functional.binary_cross_entropy_with_logits(
        finder.flags(hidden), targets[:, -3:].float(), reduction="sum"
    )


def _noun_steps(documents: Sequence[Encoded], row_of: Mapping[str, int]) -> Iterator[Step]:
    rng, uses, taught = random.Random(0), defaultdict(list), []
    for document, vectors in documents:
        for (number, head), known in document.mentions.items():
            word = document.sentences[number].words[head].lower()
            if known.kind != "none" and word not in kinds_of_nouns():
                shares = np.float32([kind == known.kind for kind in KINDS])
                taught += [(vectors[number][head], row_of.get(word, 0), shares)] * _COPIES_OF_MARKED
        for sentence, of_words in zip(document.sentences, vectors, strict=True):
            for noun, vector in _listed_nouns(sentence.words, of_words):
                uses[noun].append((vector, row_of[noun], kinds_of_nouns()[noun]))
    for of_noun in uses.values():
        taught += rng.sample(of_noun, min(len(of_noun), _USES_OF_NOUN))
    rng.shuffle(taught)
    for first in range(0, len(taught), _NOUNS_A_BATCH):
        columns = zip(*taught[first : first + _NOUNS_A_BATCH], strict=True)
        yield partial(_noun_loss, *(torch.as_tensor(np.array(column)) for column in columns))


def _listed_nouns(words: Sequence[str], vectors: Floats) -> Iterator[tuple[str, Floats]]:
    """ "The Supplier" is a use of the noun, but "Ann Baker" and "Bill Park" are not."""
    for at, word in enumerate(words):
        is_common = word.islower() or at == 0 or words[at - 1].lower() in DEFINITE
        if is_common and word.lower() in kinds_of_nouns():
            yield word.lower(), vectors[at]


def _noun_loss(vectors: Tensor, rows: Tensor, shares: Tensor, finder: MentionFinder) -> Tensor:
    """These say which kind a word has if it heads a mention, and not whether it heads one."""
    scores = finder.kind(finder(vectors, rows))
    return functional.cross_entropy(scores[:, 1:], shares[:, 1:], reduction="sum")
