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
)
from rebuild.names_network import Linker, MentionFinder, exported
from rebuild.running import MODEL
from whodid.core.arrays import Floats, bounds
from whodid.tasks.names.mentions import KINDS, WINDOW, Mention, facts_of, pairs_of
from whodid.tasks.names.network import NamesNetwork
from whodid.tasks.names.resolving import Reference, Resolver

_WORDS_A_BATCH, _ANAPHORS_A_BATCH = 400, 48
_WEIGHT_OF_NOUNS = 0.5  # as anaphors, beside pronouns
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


def add_names(folder: Path, finished: Path, *, epochs: int, precision: float) -> None:
    """Train on GUM, LitBank and GAP. The threshold gives this `precision` on GUM's dev split."""
    torch.manual_seed(0)
    model = whodid.load(finished / MODEL)
    gum = _encoded(gum_documents("train"), model, folder / "gum")
    others = _encoded(litbank_documents(), model, folder / "litbank")
    others += _encoded(gap_documents("development"), model, folder / "gap")
    width, features = gum[0].vectors[0].shape[1], pairs_of(facts_of([], 0), np.zeros(0, int))[1]
    finder, linker = MentionFinder(width), Linker(width, features.shape[-1])
    _fit(finder, _mention_loss, [batch for each in gum for batch in _words(each)], epochs)

    untrained = NamesNetwork(**exported(finder, linker), threshold=0)
    batches = [links for each in gum for links in _links(each, untrained)]
    short = []  # GAP's passages have one anaphor each, so many share a step
    for links in (links for each in others for links in _links(each, untrained)):
        short.append(links)
        if sum(len(each.anaphors) for each in short) >= _ANAPHORS_A_BATCH // 2:
            batches.append(_joined(short))
            short = []
    _fit(linker, _link_loss, batches, epochs)

    stored: dict[str, Any] = exported(finder, linker)
    dev = _encoded(gum_documents("dev"), model, folder / "dev")
    stored["threshold"] = _threshold(NamesNetwork(**stored, threshold=0), dev, precision)
    model.with_names_network(stored | {"credit": _CREDIT}).save(folder / MODEL)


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
    """Yield vectors with each word's kind, its reach on each side, and its class as a noun."""
    vectors, starts = np.concatenate(encoded.vectors), bounds(list(map(len, encoded.vectors)))
    targets = np.zeros((len(vectors), 5), np.int64)
    tags = [tag for sentence in encoded.document.sentences for tag in sentence.tags]
    targets[:, 3], targets[:, 4] = np.isin(tags, ["NOUN", "PROPN"]), np.isin(tags, ["PROPN"])
    for (number, head), (_, kind, (start, end)) in encoded.document.mentions.items():
        targets[starts[number] + head, :3] = KINDS.index(kind), head - start, end - 1 - head
    cuts = np.unique(starts[np.searchsorted(starts, range(0, len(vectors), _WORDS_A_BATCH))])
    for start, end in pairwise(np.union1d(cuts, starts[-1:])):
        yield torch.as_tensor(vectors[start:end]), torch.as_tensor(targets[start:end])


def _mention_loss(finder: MentionFinder, vectors: Tensor, targets: Tensor) -> Tensor:
    (kinds, noun, before, after), heads = finder(vectors), targets[:, 0] > 0
    summed = partial(functional.cross_entropy, reduction="sum")
    loss = summed(kinds, targets[:, 0]) + functional.binary_cross_entropy_with_logits(
        noun, targets[:, 3:].float(), reduction="sum"
    )
    return loss + summed(before[heads], targets[heads, 1]) + summed(after[heads], targets[heads, 2])


def _links(encoded: Encoded, network: NamesNetwork) -> Iterator[Links]:
    """The mentions are those that the network finds, as they will be when it is used."""
    document = encoded.document
    mentions: list[Mention] = []
    known, facts, vectors = [], [], []
    for number, (sentence, of_words) in enumerate(
        zip(document.sentences, encoded.vectors, strict=True)
    ):
        found = network.find(sentence.words, of_words).mentions
        mentions += found
        known += [document.mentions.get((number, mention.head)) for mention in found]
        facts.append(facts_of(found, number))
        vectors.append(of_words[[mention.head for mention in found]])
    ids: dict[object, int] = {}
    entities = np.array([ids.setdefault(k.entity, len(ids)) if k else -1 for k in known], int)
    is_taught = {
        "gum": lambda gold: True,
        "litbank": lambda gold: gold is not None,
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
        weights = [1 if mentions[at].pronoun_group else _WEIGHT_OF_NOUNS for at in anaphors]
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
    traits = linker.traits(vectors)
    halves = traits[:, traits.shape[1] // 2 :].contiguous()  # all that is read of an antecedent
    antecedents = functional.embedding(earlier.clamp(min=0), halves)
    scores = linker(traits[anaphors], antecedents, features, earlier < 0).log_softmax(1)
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
            for word in (at for at, text in enumerate(sentence.words) if text.lower() in PRONOUNS):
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
