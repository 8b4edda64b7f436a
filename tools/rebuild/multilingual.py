"""The three rounds of the multilingual model.

The first round learns from English gold labels and from the trees of other languages. It links
their words to the English translation, and `projection` carries the English teachers' roles over
to the trees. The second round learns from those. It then proposes phrases and roles, also in the
news, which has no trees. The third round learns from its proposals, joined with the projection.
"""

import logging
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from random import Random

import whodid
from rebuild.accelerator import quick_labeller_in
from rebuild.batches import gold_batch, write_batches
from rebuild.corpora import gold
from rebuild.foreign import english_sides, has_treebank, is_dev, is_taught
from rebuild.lessons import lessons_of
from rebuild.lexicon import vocabulary_for
from rebuild.negation import with_negating_prefix
from rebuild.projection import english_lessons, has_negated_event, with_ruled_events
from rebuild.running import in_parallel
from rebuild.students import shards_of, write_lesson_batches
from rebuild.trees import Tree, with_plain_roles
from whodid import Frame, Predicate, Sentence
from whodid.core.arrays import Floats
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.word_order import in_many_orders
from whodid.roles.rolesets import AUXILIARY_SENSES
from whodid.tasks.crosslingual.aligner import mutual_best


def prepare_first_batches(
    folder: Path, lexicon: Path, foreign: Path, *, encoder: str, pieces: int, parts: int
) -> None:
    english = gold(lexicon, "ewt-train", "masc-train", "ewt-train", "examples-train")
    treebanks = [file for file in sorted(foreign.glob("tree-*")) if is_taught(file)]
    with_trees = [s for file in treebanks for s in whodid.read(file) if not is_dev(s)]

    def sentences_of(part: int, _: Random) -> list[Sentence]:
        shuffled = in_many_orders(map(_without_auxiliaries, english[part::parts]), part)
        return [*shuffled, *map(with_plain_roles, with_trees[part::parts])]

    named = {f"part-{part:02}": partial(sentences_of, part) for part in range(parts)}
    vocabulary = vocabulary_for(lexicon, encoder)
    write_batches(folder, named, vocabulary, pieces, Vocabulary.examples, gold_batch)


def _without_auxiliaries(sentence: Sentence) -> Sentence:
    frames = [
        f for f in sentence.frames if f.arguments or f.predicate.sense not in AUXILIARY_SENSES
    ]
    return replace(sentence, frames=tuple(frames))


def link_words(folder: Path, foreign: Path, trained: Path) -> None:
    """Copy the sentences, with `links` in `extra`: an English word, a word, and a confidence."""

    def contexts(sentences: list[Sentence]) -> dict[str, Floats]:
        splitter = (network := quick_labeller_in(trained).network).splitter
        short = [s for s in sentences if s.document and len(list(splitter.windows(s.words))) == 1]
        encoded = network.encode([sentence.words for sentence in short])
        return {s.document: e.contexts[: len(s.words)] for s, e in zip(short, encoded, strict=True)}

    english = cache(lambda: contexts(english_sides()))

    def link_file(file: Path) -> None:
        sentences = list(whodid.read(file))
        links = {
            name: [
                [*link, round(sure, 2)] for link, sure in mutual_best(english()[name], v).items()
            ]
            for name, v in contexts(sentences).items()
            if name in english()
        }
        linked = [replace(s, extra={"links": links.get(s.document, [])}) for s in sentences]
        whodid.write(linked, folder / file.name)

    in_parallel(link_file, _not_yet_in(folder, foreign))


def _not_yet_in(folder: Path, source: Path) -> list[Path]:
    return [file for file in sorted(source.glob("*.jsonl.gz")) if not (folder / file.name).exists()]


def propose_roles(
    folder: Path, linked: Path, lessons: Path, trained: Path, *, one_in_news: int
) -> None:
    """Label the taught languages' sentences, and keep their links.

    A language that has a treebank needs less news. It gets one sentence in `one_in_news`, and
    those that negate an event.
    """
    english = english_lessons(lessons)

    def is_wanted(sentence: Sentence, file: Path) -> bool:
        if sentence.heads:
            return not is_dev(sentence)
        is_drawn = zlib.crc32(f"{file.name} {sentence.document}".encode()) % one_in_news == 0
        translation = english.get(sentence.document)
        return bool(translation) and (
            is_drawn or not has_treebank(file) or has_negated_event(translation)
        )

    def label_file(file: Path) -> None:
        wanted = [_with_predicates(s) for s in whodid.read(file) if is_wanted(s, file)]
        links = {sentence.document: sentence.extra["links"] for sentence in wanted}
        labelled = list(lessons_of(wanted, [quick_labeller_in(trained)]))
        for lesson in labelled:
            lesson.extra["links"] = links[lesson.document]
        whodid.write(labelled, folder / file.name)
        logging.info("Labelled %s.", file.name)

    in_parallel(label_file, list(filter(is_taught, _not_yet_in(folder, linked))))


def _with_predicates(sentence: Sentence) -> Sentence:
    if sentence.heads is None:
        return sentence
    frames = tuple(Frame(Predicate(index), partial=True) for index in Tree(sentence).predicates)
    return replace(sentence, frames=frames)


def prepare_projected_batches(
    folder: Path,
    lexicon: Path,
    lessons: Path,
    projected: Path,
    negations: Path,
    *,
    encoder: str,
    pieces: int,
    english_copies: dict[str, float],
    negation_copies: int,
    parts: int,
) -> None:
    """Each part mixes English with a share of every other language."""
    english, rng = shards_of(lessons, english_copies), Random(0)
    foreign = negation_copies * list(whodid.read(negations / "negations.jsonl"))
    for file in sorted([*projected.glob("news-*"), *projected.glob("tree-*")]):
        of_file = list(whodid.read(file))
        foreign += [*of_file, *with_negating_prefix(file, of_file, rng)]
    rng.shuffle(foreign)

    def sentences_of(part: int, _: Random) -> Iterator[Sentence]:
        yield from foreign[part::parts]
        for shard in english[part::parts]:
            yield from map(with_ruled_events, whodid.read(shard))

    named = {f"part-{part:02}": partial(sentences_of, part) for part in range(parts)}
    write_lesson_batches(folder, named, lexicon, encoder, pieces)
