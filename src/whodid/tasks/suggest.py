"""`suggest`: the sentences most worth labelling next, with a model's guesses to correct."""

import heapq
import logging
import os
import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from whodid.core.errors import WhodidError, one_of
from whodid.core.limits import LONGEST_SENTENCE
from whodid.core.sentence import Sentence
from whodid.formats import open_corpus
from whodid.formats.unchecked import as_unchecked, is_unchecked
from whodid.models.english import english
from whodid.models.inputs import Input, sentences_of
from whodid.models.model import Model
from whodid.roles.layers import batches, require_layers, require_words
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.runtime.threads import Workers
from whodid.tasks.uncertainty import Uncertainty, choose, uncertainty_of

logger = logging.getLogger(__name__)

_LABELLED, _REPEATED = "already labelled", "repeated"
_WITH_ROLES, _LONG = "with roles of their own (see `ignore_roles`)", "too long (see `max_words`)"


def suggest(
    sentences: Input,
    *,
    model: Model | None = None,
    count: int = 25,
    labelled: FilePath | Iterable[FilePath | Sentence] = (),
    predicates: str | None = None,
    ignore_roles: bool = False,
    max_words: int = 50,
    sample: int = 10_000,
    seed: int = 0,
    threads: int | None = None,
) -> list[Sentence]:
    """Return the sentences most worth labelling, best first, with unchecked model frames.

    Args:
        sentences: a text, or an iterable of texts, of lists of words or of `Sentence`s.
        model: the model that ranks the sentences. By default, it is the bundled English one.
        count: how many to suggest.
        labelled: files or sentences that are never suggested, whether checked or not.
        predicates: `given` keeps the input's, `find` ignores them. By default they are found in
            each sentence that marks none.
        ignore_roles: consider even the sentences that have roles already.
        max_words: the length of the longest sentence to consider.
        sample: consider at most this many sentences, drawn at random with `seed`.
    """
    one_of("predicates", predicates or "given", ("given", "find"))
    if count < 1:
        raise WhodidError(f"`count` cannot be {count}", "Give 1 or more")
    if sample < count:
        raise WhodidError(f"`sample` {sample} is less than `count` {count}", "Raise `sample`")
    if not 1 <= max_words <= LONGEST_SENTENCE:
        raise WhodidError(f"`max_words` cannot be {max_words}", f"Give 1 to {LONGEST_SENTENCE:,}")
    model = model or english()
    known = set(map(identity_of, _every_sentence(labelled)))
    skipped: Counter[str] = Counter()
    given = model.admitted(sentences_of(sentences))  # here, while each has its neighbours
    eligible = _eligible(given, known, max_words, ignore_roles, skipped)
    rng = random.Random(f"{seed} {len(known)}")  # Each round draws a different sample.
    pool = [
        _with_predicates(sentence, predicates)
        for sentence in heapq.nsmallest(sample, eligible, key=lambda _: rng.random())
    ]
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in skipped.items())
    if not pool:
        cause = "there is no sentence to suggest" + (reasons and f": {reasons}")
        raise WhodidError(cause, "Give more unlabelled text")
    logger.info(f"Sentences to choose from: {len(pool):,}.{reasons and f' Skipped: {reasons}.'}")
    require_words(pool)
    require_layers(pool, model.requires, "the model was trained to read")

    chosen = [pool[k] for k in choose(uncertainties_of(model, pool, threads), count)]
    # Spans from a latent tree would be more to correct than to keep.
    spans = "auto" if "spans" in model.provides else "none"
    guessed = model.label(chosen, spans=spans, any_language=True, threads=threads)
    # Only the frames: a predicted tree or tag would go unchecked into training.
    found = [
        as_unchecked(replace(sentence, frames=guess.frames), model.roles)
        for sentence, guess in zip(chosen, guessed, strict=True)
    ]
    logger.log(
        logging.INFO if len(found) == count else logging.WARNING,
        f"Sentences suggested: {len(found):,} of the {count:,} asked for. "
        f"Predicates in them: {sum(len(sentence.frames or ()) for sentence in found):,}.",
    )
    return found


def _every_sentence(source: FilePath | Iterable[FilePath | Sentence]) -> Iterator[Sentence]:
    for item in [source] if isinstance(source, str | os.PathLike) else source:
        if isinstance(item, str | os.PathLike):
            yield from open_corpus(item).with_unchecked()
        elif isinstance(item, Sentence):
            yield item
        else:
            raise WhodidError(
                f"'labelled' holds an item of type {type(item).__name__}", "Give paths or Sentences"
            )


def identity_of(sentence: Sentence) -> str:
    """Return a key for a sentence that does not depend on tokenization or letter case."""
    return "".join(unicodedata.normalize("NFC", " ".join(sentence.words)).casefold().split())


def _eligible(
    sentences: Iterable[Sentence],
    known: set[str],
    max_words: int,
    ignore_roles: bool,
    skipped: Counter[str],
) -> Iterator[Sentence]:
    seen: set[int] = set()  # hashes, since the text may be far larger than the sample
    for sentence in sentences:
        if not (identity := identity_of(sentence)):
            continue
        if identity in known:
            skipped[_LABELLED] += 1
        elif hash(identity) in seen:
            skipped[_REPEATED] += 1
        elif not ignore_roles and _has_roles(sentence):
            skipped[_WITH_ROLES] += 1
        elif len(sentence.words) > max_words:
            skipped[_LONG] += 1
        else:
            yield sentence
        seen.add(hash(identity))


def _has_roles(sentence: Sentence) -> bool:
    """Return whether a sentence seems to have roles from a person.

    A model's roles have probabilities, and projected frames are partial.
    """
    complete = (frame for frame in sentence.frames or () if not frame.partial)
    typed = (a.probability is None for frame in complete for a in frame.arguments)
    return any(typed) and not is_unchecked(sentence)


def _with_predicates(sentence: Sentence, predicates: str | None) -> Sentence:
    """Return the sentence with its given predicates, or with `frames` None to find them."""
    if predicates == "given" or (predicates is None and sentence.frames and not sentence.partial):
        return sentence if sentence.frames is not None else replace(sentence, frames=())
    return replace(sentence, frames=None, partial=False)


def uncertainties_of(
    model: Model, pool: Sequence[Sentence], threads: int | None
) -> list[Uncertainty]:
    groups, uncertainties = list(batches(pool)), []
    with Workers(threads) as workers:
        for first in track(range(0, len(groups), 2 * workers.count), "Weighing sentences"):
            jobs = groups[first : first + 2 * workers.count]
            for found in workers.map(partial(_batch_uncertainties, model), jobs):
                uncertainties += found
    return uncertainties


def _batch_uncertainties(model: Model, batch: list[Sentence]) -> list[Uncertainty]:
    found = model.role_marginals(batch, None)
    return [uncertainty_of(s.words, marginals) for s, marginals in zip(batch, found, strict=True)]
