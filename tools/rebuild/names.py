"""Training the names network over a ready model's vectors, which stay as they are."""

import logging
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

import whodid
from rebuild.coreference import (
    PRONOUNS,
    earlier_heads,
    gap_documents,
    gum_documents,
    litbank_documents,
)
from rebuild.more_pronouns import raw_documents, with_more_pronouns
from rebuild.names_finder import trained_finder
from rebuild.names_fitting import Encoded, Step, encoded, fit, vectors_of
from rebuild.names_network import UNLIKE_GUM, Linker, pair_graph, word_graph
from rebuild.running import MODEL
from rebuild.word_table import word_table
from rebuild.written_names import written_documents
from whodid.core.arrays import bounds
from whodid.tasks.names.mentions import SPEAKERS, THEY
from whodid.tasks.names.network import NamesNetwork
from whodid.tasks.names.pairs import Facts, anaphors_of, pairs_of
from whodid.tasks.names.resolving import Resolver

_ANAPHORS_A_BATCH = 48
_WEIGHT_OF_NOUNS = 0.5  # as anaphors, beside pronouns
# Whether a corpus says what a mention refers to, by what it knows of that mention.
_IS_TAUGHT = {
    "gum": lambda known: True,
    **dict.fromkeys(("litbank", "written"), lambda known: known is not None),
    **dict.fromkeys(UNLIKE_GUM, lambda known: known is not None and known.kind != "none"),
}
_CREDIT = (
    "Trained on GUM (Zeldes, 2017; CC BY 4.0), LitBank (Bamman et al., 2020; CC BY 4.0), GAP "
    "(Webster et al., 2018; Apache 2.0), and model-labelled text, whose sources the manual's page "
    "on the models lists."
)

Copies = Mapping[str, float]  # how often an epoch reads each corpus


class Links(NamedTuple):
    """Some anaphors, with the mentions in their windows."""

    vectors: Tensor  # [mention, width]
    anaphors: Tensor
    earlier: Tensor  # [anaphor, window]
    features: Tensor
    corpus: Tensor  # [anaphor, corpus]
    is_right: Tensor  # [anaphor, window + 1]; the last says that none of them is
    weights: Tensor


def add_names(
    folder: Path,
    finished: Path,
    *,
    encoder: str,
    raw_words: Mapping[str, int],
    finder_epochs: int,
    linkers: int,
    rounds: Sequence[tuple[int, float, Copies]],
    threshold: float,
) -> None:
    """Train the network, which names a pronoun if the name's probability reaches `threshold`.

    The network takes the mean of several `linkers`, which differ in their seeds and in the
    samples that they read. Each of a linker's `rounds` has its epochs, learning rate and corpora.
    The table of words comes from the pretrained `encoder`.
    """
    torch.manual_seed(0)
    model, table = whodid.load(finished / MODEL), word_table(encoder)
    documents = {
        "gum": gum_documents("train"),
        "litbank": litbank_documents(),
        "gap": gap_documents("development"),
        "written": written_documents(),
        "raw": raw_documents(raw_words),
    }
    corpora = {name: encoded(each, model, folder / name) for name, each in documents.items()}
    others = [*corpora["written"], *corpora["raw"]]
    finder = trained_finder(corpora["gum"], others, table, finder_epochs)

    _, features = pairs_of(np.zeros((len(Facts._fields), 1), np.int64), np.zeros(1, np.int64))
    members = [Linker(finder.width, features.shape[-1]) for _ in range(linkers)]
    stored: dict[str, Any] = {"vocabulary": " ".join(table.words).encode(), "threshold": threshold}
    stored |= {"words": word_graph(finder, []), "pairs": pair_graph(members)}
    describing = NamesNetwork(**stored)
    corpora["rewritten"] = _rewritten(corpora["gum"], describing, model)
    corpora["raw"] = _rewritten(corpora["raw"], describing, model)
    steps = {name: list(_steps(corpus, describing)) for name, corpus in corpora.items()}
    rng = random.Random(0)
    for linker in members:
        for epochs, rate, copies in rounds:
            fit(linker, _drawn(steps, copies, rng), epochs, rate)

    stored |= {"words": word_graph(finder, members), "pairs": pair_graph(members)}
    dev = encoded(gum_documents("dev"), model, folder / "dev")
    _log_scores(NamesNetwork(**stored), dev)
    model.with_names_network(stored | {"credit": _CREDIT}).save(folder / MODEL)


def _rewritten(
    corpus: Sequence[Encoded], network: NamesNetwork, model: whodid.Model
) -> list[Encoded]:
    """Put more pronouns into the documents, and encode the sentences that this changes."""
    rng, documents, changed = random.Random(0), [], []
    for each in corpus:
        document = with_more_pronouns(each.document, each.found_by(network)[0], rng)
        documents.append(Encoded(document, list(each.vectors)))
        pairs = enumerate(zip(each.document.sentences, document.sentences, strict=True))
        changed += [
            (documents[-1], number) for number, (old, new) in pairs if old.words != new.words
        ]
    sentences = [each.document.sentences[number] for each, number in changed]
    for (each, number), vectors in zip(changed, vectors_of(sentences, model), strict=True):
        each.vectors[number] = vectors
    return documents


def _drawn(steps: Mapping[str, list[Step]], copies: Copies, rng: random.Random) -> list[Step]:
    """Return each corpus so many times. A fraction of a copy is a random sample."""
    drawn = []
    for name, count in copies.items():
        drawn += steps[name] * int(count)
        drawn += rng.sample(steps[name], round(count % 1 * len(steps[name])))
    return drawn


def _steps(corpus: Sequence[Encoded], network: NamesNetwork) -> Iterator[Step]:
    """A short passage has few anaphors, so several share a step."""
    short = []
    for links in (links for each in corpus for links in _links(each, network)):
        short.append(links)
        if sum(len(each.anaphors) for each in short) >= 0.6 * _ANAPHORS_A_BATCH:
            yield partial(_link_loss, _joined(short))
            short = []


def _links(each: Encoded, network: NamesNetwork) -> Iterator[Links]:
    """The mentions are those that the network finds, as they will be when it is used."""
    corpus, (founds, (facts, vectors)) = each.document.corpus, each.found_by(network)
    known = [
        each.document.mentions.get((number, mention.head))
        for number, found in enumerate(founds)
        for mention in found.mentions
        if mention.pronoun_group not in SPEAKERS
    ]
    ids: dict[object, int] = {}
    entities = np.array([ids.setdefault(k.entity, len(ids)) if k else -1 for k in known], int)
    wanted = [at for at in anaphors_of(facts) if _IS_TAUGHT[corpus](known[at])]
    group = Facts(*facts).group
    for first in range(0, len(wanted), _ANAPHORS_A_BATCH):
        anaphors = np.array(wanted[first : first + _ANAPHORS_A_BATCH])
        earlier, features = pairs_of(facts, anaphors)
        same = (entities[earlier] == entities[anaphors, None]) & (entities[earlier] >= 0)
        if corpus in ("gap", "raw"):  # an earlier "she" is unmarked, and probably the same person
            same |= (group[earlier] == group[anaphors, None]) & (entities[earlier] < 0)
        same &= earlier >= 0
        is_right = np.hstack([same, ~same.any(1, keepdims=True)])
        is_pronoun = (group[anaphors] > 0) & (group[anaphors] <= THEY)
        weights = np.where(is_pronoun, 1, _WEIGHT_OF_NOUNS)
        if corpus in UNLIKE_GUM:  # where no marked phrase is right, another one may be
            weights = same.any(1) & is_pronoun
        used = np.union1d(anaphors, earlier[earlier >= 0])
        earlier = np.where(earlier < 0, -1, used.searchsorted(earlier))
        corpora = np.float32([[corpus == name for name in UNLIKE_GUM]] * len(anaphors))
        arrays = vectors[used], used.searchsorted(anaphors), earlier, features, corpora, is_right
        yield Links(*map(torch.as_tensor, (*arrays, np.float32(weights))))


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


def _link_loss(links: Links, linker: Linker) -> Tensor:
    vectors, *pairs, is_right, weights = links
    scores = linker(linker.traits(vectors), *pairs).log_softmax(1)
    return -(weights * scores.masked_fill(~is_right, -torch.inf).logsumexp(1)).sum()


def _log_scores(network: NamesNetwork, dev: Sequence[Encoded]) -> None:
    named = right = nameable = 0
    for document, vectors in dev:
        read = Resolver(network).read(document.sentences, vectors, [0] * len(vectors))
        for number, (sentence, (_, found)) in enumerate(zip(document.sentences, read, strict=True)):
            of_word = {reference.mention.head: reference for reference in found}
            for word, relation in enumerate(sentence.relations):
                is_participant = relation.split(":")[0] in ("nsubj", "obj", "iobj")
                if not is_participant or sentence.words[word].lower() not in PRONOUNS:
                    continue
                heads = earlier_heads(document, number, word)
                nameable += bool(heads)
                if word in of_word and (name := of_word[word].name):
                    named += 1
                    right += not heads.isdisjoint(name.lower().split())
    logging.info("On dev, precision is %.3f and recall %.3f.", right / named, right / nameable)
