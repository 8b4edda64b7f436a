"""Training the names network over a ready model's vectors, which stay as they are."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import whodid
from rebuild.coreference import (
    PRONOUNS,
    Document,
    earlier_heads,
    gap_documents,
    gum_documents,
    litbank_documents,
    with_more_pronouns,
)
from rebuild.names_network import GOVERNOR_REACH, Linker, MentionFinder, pair_graph, word_graph
from rebuild.running import MODEL
from rebuild.word_table import word_table
from whodid.core.arrays import Floats, bounds
from whodid.tasks.names.mentions import KINDS, RELATIONS, WINDOW, Mention, facts_of, pairs_of
from whodid.tasks.names.network import NamesNetwork
from whodid.tasks.names.resolving import Reference, Resolver

_WORDS_A_BATCH, _ANAPHORS_A_BATCH = 400, 48
_WEIGHT_OF_NOUNS = 0.5  # as anaphors, beside pronouns
_UNTAUGHT = -1
_CREDIT = (
    "Trained on GUM (Zeldes, 2017; CC BY 4.0), LitBank (Bamman et al., 2020; CC BY 4.0) and GAP "
    "(Webster et al., 2018; Apache 2.0)."
)


class Encoded(NamedTuple):
    document: Document
    vectors: list[Floats]  # of each sentence


class Links(NamedTuple):
    """Some anaphors that stand near each other, with the mentions in their windows."""

    vectors: Tensor  # [mention, width]
    anaphors: Tensor
    earlier: Tensor  # [anaphor, window]
    features: Tensor
    is_right: Tensor  # [anaphor, window + 1]; the last says that none of them is
    weights: Tensor


def add_names(
    folder: Path, finished: Path, *, encoder: str, epochs: int, linkers: int, precision: float
) -> None:
    """Train on GUM, LitBank and GAP. The threshold gives this `precision` on GUM's dev split.

    The network takes the mean of several `linkers`, which differ in their seeds and in the half
    of LitBank that they read. The table of words comes from the pretrained `encoder`.
    """
    torch.manual_seed(0)
    model, rng = whodid.load(finished / MODEL), random.Random(0)
    gum = _encoded(gum_documents("train"), model, folder / "gum")
    width, features = gum[0].vectors[0].shape[1], pairs_of(facts_of([], 0), np.zeros(0, int))[1]
    finder = MentionFinder(width)
    members = [Linker(width, features.shape[-1]) for _ in range(linkers)]
    _fit(finder, _mention_loss, [batch for each in gum for batch in _words(each)], epochs)

    table = word_table(encoder)
    stored: dict[str, Any] = {"vocabulary": " ".join(table.words).encode()}
    stored |= {"words": word_graph(finder, [], table), "pairs": pair_graph(members)}
    describing = NamesNetwork(**stored, threshold=0)
    rewritten = (with_more_pronouns(each.document, rng) for each in gum)
    batches = _batches(gum, describing)
    batches += _batches(_encoded(rewritten, model, folder / "rewritten"), describing)
    batches += _batches(_encoded(gap_documents("development"), model, folder / "gap"), describing)
    novels = _batches(_encoded(litbank_documents(), model, folder / "litbank"), describing)
    for number, linker in enumerate(members):
        _fit(linker, _link_loss, batches + novels[number % 2 :: 2], epochs)

    stored |= {"words": word_graph(finder, members, table), "pairs": pair_graph(members)}
    dev = _encoded(gum_documents("dev"), model, folder / "dev")
    stored["threshold"] = _threshold(NamesNetwork(**stored, threshold=0), dev, precision)
    model.with_names_network(stored | {"credit": _CREDIT}).save(folder / MODEL)


def _batches(documents: Sequence[Encoded], network: NamesNetwork) -> list[Links]:
    """A short passage has few anaphors, so several share a step."""
    batches, short = [], []
    for links in (links for each in documents for links in _links(each, network)):
        short.append(links)
        if sum(len(each.anaphors) for each in short) >= _ANAPHORS_A_BATCH // 2:
            batches.append(_joined(short))
            short = []
    return batches


def _encoded(documents: Iterator[Document], model: whodid.Model, cache: Path) -> list[Encoded]:
    listed, file = list(documents), cache.with_suffix(".npy")
    sentences = [sentence for document in listed for sentence in document.sentences]
    if not file.exists():
        parts = (sentences[first : first + 2000] for first in range(0, len(sentences), 2000))
        rows = [np.concatenate(model.vectors(part)).astype(np.float16) for part in parts]
        np.save(cache.with_suffix(".part.npy"), np.concatenate(rows))
        cache.with_suffix(".part.npy").rename(file)
    vectors, starts = np.load(file).astype(np.float32), bounds([len(s.words) for s in sentences])
    of_sentence = (vectors[start:end] for start, end in pairwise(starts))
    return [Encoded(each, [next(of_sentence) for _ in each.sentences]) for each in listed]


def _fit(network: torch.nn.Module, loss: Callable[..., Tensor], batches: list, epochs: int) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = epochs * len(batches)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, steps, pct_start=0.05)
    network.train()
    for epoch in range(epochs):
        total = 0.0
        for batch in random.Random(epoch).sample(batches, len(batches)):
            (cost := loss(network, *batch)).backward()
            optimizer.step()
            optimizer.zero_grad()
            rates.step()
            total += cost.item()
        logging.info("Epoch %d of %d: loss %.2f", epoch + 1, epochs, total / len(batches))


def _words(encoded: Encoded) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield vectors with the right answer to each output of the finder, or `_UNTAUGHT`."""
    sentences = encoded.document.sentences
    vectors, starts = np.concatenate(encoded.vectors), bounds(list(map(len, encoded.vectors)))
    targets = np.array([row for sentence in sentences for row in _grammar(sentence)], np.int64)
    for (number, head), (_, kind, (start, end)) in encoded.document.mentions.items():
        targets[starts[number] + head, :3] = KINDS.index(kind), head - start, end - 1 - head
    cuts = np.unique(starts[np.searchsorted(starts, range(0, len(vectors), _WORDS_A_BATCH))])
    for start, end in pairwise(np.union1d(cuts, starts[-1:])):
        yield torch.as_tensor(vectors[start:end]), torch.as_tensor(targets[start:end])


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


def _mention_loss(finder: MentionFinder, vectors: Tensor, targets: Tensor) -> Tensor:
    *choices, flags = finder(vectors)
    summed = partial(functional.cross_entropy, reduction="sum", ignore_index=_UNTAUGHT)
    of_flags = functional.binary_cross_entropy_with_logits(
        flags, targets[:, len(choices) :].float(), reduction="sum"
    )
    return of_flags + sum(map(summed, choices, targets.T))


def _links(encoded: Encoded, network: NamesNetwork) -> Iterator[Links]:
    """The mentions are those that the network finds, as they will be when it is used."""
    document = encoded.document
    mentions: list[Mention] = []
    known, facts, vectors = [], [], []
    for number, (sentence, of_words) in enumerate(
        zip(document.sentences, encoded.vectors, strict=True)
    ):
        found, described, *_ = network.find(sentence.words, of_words)
        mentions += found
        known += [document.mentions.get((number, mention.head)) for mention in found]
        facts.append(facts_of(found, number))
        vectors.append(described)
    ids: dict[object, int] = {}
    entities = np.array([ids.setdefault(k.entity, len(ids)) if k else -1 for k in known], int)
    is_taught = {
        "gum": lambda gold: True,
        "litbank": lambda gold: gold is not None,
        "rewritten": lambda gold: gold is not None and gold.kind != "none",
        "gap": lambda gold: gold is not None and gold.kind == "person",
    }[document.corpus]
    wanted = [
        at for at, m in enumerate(mentions) if at and m.may_refer_back and is_taught(known[at])
    ]
    all_facts, all_vectors = np.concatenate(facts), np.concatenate(vectors)
    for first in range(0, len(wanted), _ANAPHORS_A_BATCH):
        anaphors = np.array(wanted[first : first + _ANAPHORS_A_BATCH])
        earlier, features = pairs_of(all_facts, anaphors)
        same = (entities[earlier] == entities[anaphors, None]) & (entities[earlier] >= 0)
        if document.corpus == "gap":  # an earlier "she" is unmarked, and probably the same person
            same |= all_facts[earlier, 4] == all_facts[anaphors, None, 4]
        same &= earlier >= 0
        is_right = np.hstack([same, ~same.any(1, keepdims=True)])
        weights = [
            1 if mentions[at].is_third_person_pronoun else _WEIGHT_OF_NOUNS for at in anaphors
        ]
        if document.corpus == "gap":  # where neither name is right, another one may be
            weights = same.any(1)
        low, high = max(anaphors[0] - WINDOW, 0), anaphors[-1] + 1
        arrays = anaphors - low, np.where(earlier < 0, -1, earlier - low), features, is_right
        yield Links(*map(torch.as_tensor, (all_vectors[low:high], *arrays, np.float32(weights))))


def _joined(parts: Sequence[Links]) -> Links:
    starts = bounds([len(part.vectors) for part in parts]).tolist()
    moved = [
        part._replace(
            anaphors=part.anaphors + start,
            earlier=torch.where(part.earlier < 0, -1, part.earlier + start),
        )
        for part, start in zip(parts, starts, strict=False)
    ]
    return Links(*map(torch.cat, zip(*moved, strict=True)))


def _link_loss(linker: Linker, *batch: Tensor) -> Tensor:
    vectors, anaphors, earlier, features, is_right, weights = batch
    scores = linker(linker.traits(vectors), anaphors, earlier, features).log_softmax(1)
    return -(weights * scores.masked_fill(~is_right, -torch.inf).logsumexp(1)).sum()


def _threshold(network: NamesNetwork, dev: Sequence[Encoded], precision: float) -> float:
    outcomes, nameable = [], 0
    for document, vectors in dev:
        resolver = Resolver(network)
        for number, (sentence, of_words) in enumerate(
            zip(document.sentences, vectors, strict=True)
        ):
            found = resolver.read(sentence, network.find(sentence.words, of_words))
            of_word: dict[int, Reference] = {each.mention.head: each for each in found}
            for word, relation in enumerate(sentence.relations):
                is_participant = relation.split(":")[0] in ("nsubj", "obj", "iobj")
                if not is_participant or sentence.words[word].lower() not in PRONOUNS:
                    continue
                heads = earlier_heads(document, number, word)
                nameable += bool(heads)
                if word in of_word and (entity := of_word[word].entity):
                    is_right = not heads.isdisjoint(entity.name.lower().split())
                    outcomes.append((of_word[word].probability, is_right))
    outcomes.sort(reverse=True)
    right = np.cumsum([is_right for _, is_right in outcomes])
    last = np.flatnonzero(right >= precision * np.arange(1, len(right) + 1))[-1]
    threshold = round(outcomes[last][0], 3)
    logging.info(
        "On dev, a threshold of %s has a recall of %.3f.", threshold, right[last] / nameable
    )
    return threshold
