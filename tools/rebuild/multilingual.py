"""The first two rounds of the multilingual model. `polishing` has the last.

The first round learns from English gold labels and from the trees of other languages. It then
labels their text and links its words to the English translation. `projection` joins those labels
with the English teachers', and the second round learns from the result.
"""

import gzip
import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import whodid
from rebuild.accelerator import quick_labeller_in
from rebuild.batches import gold_batch, write_batches
from rebuild.corpora import gold
from rebuild.foreign import english_sides, is_dev, is_taught
from rebuild.lessons import lessons_of
from rebuild.lexicon import vocabulary_for
from rebuild.projection import HAPPENED, NEGATED, with_ruled_events
from rebuild.running import in_parallel
from rebuild.students import shards_of, write_lesson_batches
from rebuild.text import held_out
from rebuild.trees import Tree, with_plain_roles
from whodid import Frame, Predicate, Sentence
from whodid.families.encoder.examples import CERTAIN, UNKNOWN, Vocabulary
from whodid.families.encoder.word_order import in_many_orders
from whodid.roles.rolesets import AUXILIARY_SENSES
from whodid.tasks.corpora.unlabelled import Excluded
from whodid.tasks.crosslingual.aligner import mutual_best
from whodid.text.sentences import one_sentence

NEGATIONS = Path(__file__).with_name("negations")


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


def label_foreign(folder: Path, foreign: Path, first_round: Path) -> None:
    """Write lessons whose `extra` also has `links`: an English word, a word, and a confidence."""
    english = {sentence.document: sentence.words for sentence in english_sides()}

    def label_file(file: Path) -> None:
        labeller = quick_labeller_in(first_round)
        lessons = list(lessons_of(list(map(_with_predicates, whodid.read(file))), [labeller]))
        translated = [lesson for lesson in lessons if lesson.document in english]
        sides = [english[s.document] for s in translated], [s.words for s in translated]
        for lesson, *pair in zip(translated, *map(labeller.network.encode, sides), strict=True):
            links = mutual_best(*(side.contexts[: len(side.words)] for side in pair))
            lesson.extra["links"] = [[*link, round(sure, 2)] for link, sure in links.items()]
        whodid.write(lessons, folder / file.name)
        logging.info("Labelled %s.", file.name)

    files = sorted(foreign.glob("*.jsonl.gz"))
    in_parallel(label_file, [file for file in files if not (folder / file.name).exists()])


def _with_predicates(sentence: Sentence) -> Sentence:
    if sentence.heads is None:
        return sentence
    frames = tuple(Frame(Predicate(index), partial=True) for index in Tree(sentence).predicates)
    return replace(sentence, frames=frames)


def prepare_negations(folder: Path, corpora: Path) -> None:
    """Turn the written affirmations and negations into lessons that teach only their marks."""
    lines = (
        line for f in sorted(NEGATIONS.glob("*.tsv")) for line in f.read_text("utf-8").splitlines()
    )
    excluded = held_out(corpora).whole
    lessons = [_negation(*line.split("\t")) for line in lines]
    kept = [s for s in lessons if excluded.isdisjoint(Excluded([s.words]).whole)]
    whodid.write(kept, folder / "negations.jsonl")


def _negation(answer: str, marked: str) -> Sentence:
    """The answer is "yes" or "no", and the sentence has its verb in square brackets."""
    sentence = one_sentence(marked.replace("[", "").replace("]", ""))
    first, last = marked.index("["), marked.index("]") - 1
    marks = [
        [UNKNOWN if start < last and first < end else 0, UNKNOWN, UNKNOWN]
        for start, end in sentence.offsets
    ]
    verb = next(index for index, of_word in enumerate(marks) if of_word[0] == UNKNOWN)
    marks[verb] = [CERTAIN, CERTAIN, HAPPENED if answer == "yes" else NEGATED]
    return Sentence(sentence.words, frames=(), extra={"marks": marks, "senses": []})


def prepare_second_batches(
    folder: Path,
    lexicon: Path,
    lessons: Path,
    projected: Path,
    negations: Path,
    *,
    encoder: str,
    pieces: int,
    english_copies: dict[str, float],
    treebank_copies: int,
    negation_copies: int,
    parts: int,
) -> None:
    """Each part mixes English with a share of every other language."""
    english = shards_of(lessons, english_copies)
    files = [*projected.glob("news-*"), *treebank_copies * list(projected.glob("tree-*"))]
    lines = [line for f in sorted(files) for line in gzip.decompress(f.read_bytes()).splitlines()]
    lines += negation_copies * (negations / "negations.jsonl").read_bytes().splitlines()
    Random(0).shuffle(lines)

    def sentences_of(part: int, _: Random) -> Iterator[Sentence]:
        share = folder / f"share-{part}.jsonl"
        share.write_bytes(b"\n".join(lines[part::parts]))
        for lesson in whodid.read(share):  # one with a negated event is read twice
            yield from [lesson] * (1 + any(marks[2] == NEGATED for marks in lesson.extra["marks"]))
        share.unlink()
        for shard in english[part::parts]:
            yield from map(with_ruled_events, whodid.read(shard))

    named = {f"part-{part:02}": partial(sentences_of, part) for part in range(parts)}
    write_lesson_batches(folder, named, lexicon, encoder, pieces)
