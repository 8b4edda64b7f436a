"""Split a corpus into folds, for tuning and for jackknifed predictions."""

from collections.abc import Callable, Sequence

import numpy as np

from whodid.core.sentence import Sentence
from whodid.roles.partial_labels import is_one_sided
from whodid.roles.stages import Annotator
from whodid.runtime.parallel import parallel_map

# A document longer than this many folds is split, because holding it out whole would leave too
# little to learn from.
_LONGEST_DOCUMENT = 1.5
_FOLDS = 10  # of which one is held out
_FEWEST_FRAMES = 30  # Tuning on fewer frames would fit noise.


def assign_folds(sentences: Sequence[Sentence], folds: int, *, whole: bool = False) -> list[int]:
    """Return each sentence's fold, from 0. Folds have similar sizes and keep documents whole.

    Sentences without a document go in contiguous blocks, as do those of a document far too long
    for one fold, unless all must stay `whole`. With too few documents or sentences the last folds
    are empty, but two sentences that may be parted always fill two folds.
    """
    if folds < 2:
        raise ValueError(f"cannot hold out one fold of {folds}")
    documents: dict[str | None, list[int]] = {}
    for index, sentence in enumerate(sentences):
        documents.setdefault(sentence.document, []).append(index)
    loose, groups = documents.pop(None, []), []
    for members in documents.values():
        if not whole and len(members) > _LONGEST_DOCUMENT * len(sentences) / folds:
            loose += members
        else:
            groups.append(members)
    groups += [block.tolist() for block in np.array_split(np.array(sorted(loose), int), folds)]
    assigned, sizes = np.zeros(len(sentences), int), [0] * folds
    for members in sorted(groups, key=len, reverse=True):
        assigned[members] = emptiest = sizes.index(min(sizes))
        sizes[emptiest] += len(members)
    return list(assigned.tolist())


def jackknife(
    train: Callable[[Sequence[Sentence]], Annotator], sentences: Sequence[Sentence], folds: int
) -> list[Sentence]:
    """Annotate each sentence with a model trained on the other folds, keeping their order.

    If there is only one sentence, its model is trained on that sentence.
    """
    assigned, annotated = np.array(assign_folds(sentences, folds)), list(sentences)

    def predict(fold: int) -> list[Sentence]:
        others = [sentences[index] for index in np.flatnonzero(assigned != fold).tolist()]
        held_out = [sentences[index] for index in np.flatnonzero(assigned == fold).tolist()]
        return train(others or sentences).annotate(held_out)

    filled = np.unique(assigned).tolist()
    for fold, found in zip(filled, parallel_map(predict, filled, are_long=True), strict=True):
        for index, sentence in zip(np.flatnonzero(assigned == fold), found, strict=True):
            annotated[index] = sentence
    return annotated


def held_out_slice(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Split off a tenth of the sentences in whole documents, and return the rest and that tenth.

    Nothing is held out of a tiny corpus.
    """
    parts: tuple[list[Sentence], list[Sentence]] = [], []
    for sentence, fold in zip(sentences, assign_folds(sentences, _FOLDS), strict=True):
        parts[fold == _FOLDS - 1].append(sentence)
    usable = (
        sum(not is_one_sided(frame, len(s.words)) for s in part for frame in s.frames or ())
        for part in parts
    )
    if min(usable) < _FEWEST_FRAMES:
        return list(sentences), []
    return parts
