"""The text that the teacher labels, dealt into shards, with every held-out sentence left out."""

import csv
import gzip
import pickle
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import whodid
from rebuild.corpora import DATA, FRAME_FILES, SETS, gold
from rebuild.foreign import english_sides
from whodid import Frame, Predicate, Sentence
from whodid.families.encoder.inflection import regular_forms
from whodid.roles.rolesets import Rolesets
from whodid.tasks.corpora.unlabelled import Excluded, new_sentences
from whodid.text.sentences import one_sentence, split_text

ROOT = Path(__file__).parents[2]
WRITTEN = Path(__file__).with_name("senses")
SHARDS, HELD_OUT = "*.jsonl.gz", "held-out.pickle"  # what the stage of text writes
_SHOWN_IN = ("docs", "tests", "examples", "benchmarks")  # no model learns the sentences there
_TEXT_FILES = (".md", ".py", ".txt", ".tsv", ".csv", ".jsonl", ".html", ".eml")
_WORDS_A_SHARD = 40_000
_LONGEST_MINED = 28  # words; a longer sentence costs more and teaches its verb no better


def held_out(corpora: Path) -> Excluded:
    """Return every dev and test sentence, and those that the project shows or tests."""
    names = [f"{name}-{split}" for name in SETS for split in ("dev", "test")]
    sentences = [sentence.words for sentence in gold(corpora, *names)]
    for split in ("dev", "test"):
        sentences += [s.words for s in whodid.read(DATA / f"coref/gum-{split}.conllu.gz")]
    texts = list(_column(DATA / "questions/sentences.csv.gz", "sentence", ","))
    for split in ("validation", "test"):
        texts += _column(DATA / f"coref/gap-{split}.tsv.gz", "Text", "\t")
    folders = [*(ROOT / name for name in _SHOWN_IN), DATA.parent / "faults"]
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in _TEXT_FILES]
    for file in (ROOT / "README.md", ROOT / "Makefile", *files):
        texts += re.split(r"[\"|\t\n]|(?<=[.?!]) ", file.read_text("utf-8", "replace"))
    return Excluded([*sentences, *(text.split() for text in texts)])


def _column(file: Path, name: str, separator: str) -> Iterator[str]:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as lines:
        yield from (row[name] for row in csv.DictReader(lines, delimiter=separator))


def _lines(file: Path) -> Iterator[str]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        yield from lines


def prepare_written(folder: Path, corpora: Path, *, one_in_dev: int) -> None:
    """Split the sentences that were written for rare senses into a training and a dev file."""
    sentences = list(
        new_sentences(written_sentences(Rolesets.read(FRAME_FILES)), held_out(corpora))
    )
    whodid.write(sentences[::one_in_dev], folder / "dev.jsonl")
    del sentences[::one_in_dev]
    whodid.write(sentences, folder / "train.jsonl")


def written_sentences(rolesets: Rolesets) -> Iterator[Sentence]:
    """A line is a sense, a tab, and a sentence whose verb stands in square brackets.

    A phrasal verb that PropBank lacks has a sense like `power_down.01`, and brackets round its
    particle too.
    """
    for file in sorted(WRITTEN.glob("*.tsv")):
        for line in file.read_text("utf-8").splitlines():
            sense, marked = line.split("\t")
            sentence = one_sentence(marked.replace("[", "").replace("]", ""))
            word_at = {start: index for index, (start, _) in enumerate(sentence.offsets)}
            brackets = enumerate(re.finditer(r"\[", marked))
            index, *particles = (word_at[found.start() - 2 * k] for k, found in brackets)
            lemma = None if rolesets.lemmas(sense) else sense.split("_")[0]
            verb = Predicate(index, sense=sense, lemma=lemma, particles=tuple(particles))
            frame = Frame(verb, partial=True)
            yield Sentence(sentence.words, frames=(frame,), partial=True)


def prepare_text(folder: Path, corpora: Path, lexicon: Path, *, mined_a_sense: int) -> None:
    """Write shards of the genres with text for rare senses, and shards of each labelled corpus.

    The teachers fill in what a labelled corpus lacks, such as the frames of MASC's nouns.
    """
    excluded = held_out(corpora)
    (folder / HELD_OUT).write_bytes(pickle.dumps(excluded))
    sentences = []
    for file in sorted((DATA / "genres").glob("*.txt.gz")):
        sentences += [Sentence(s.words) for line in _lines(file) for s in split_text(line)]
    sentences += _with_ambiguous_verbs(_lines(DATA / "raw/en.txt.gz"), mined_a_sense)
    _write_shards(new_sentences(sentences, excluded), folder, "text")
    for name in ("ewt", "masc", "examples", "gum", "written"):
        _write_shards(_joined_by_text(gold(lexicon, f"{name}-train")), folder, name)
    _write_shards(english_sides(), folder, "parallel")


def _joined_by_text(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield each text once. The frame files give a text again for each of its predicates."""
    of_text = defaultdict(list)
    for sentence in sentences:
        of_text[sentence.words].append(sentence)
    for first, *others in of_text.values():
        frames = {f.predicate.index: f for s in (*others, first) for f in s.frames or ()}
        in_order = tuple(frames[index] for index in sorted(frames))
        yield replace(first, frames=in_order, lemmas=None, morphology=None, document=None)


def _with_ambiguous_verbs(lines: Iterable[str], wanted_a_sense: int) -> Iterator[Sentence]:
    """Yield short sentences for each verb of several senses, in proportion to their number."""
    senses: Counter[str] = Counter()
    for roleset in Rolesets.read(FRAME_FILES):
        senses.update({text.lower().split("_")[0] for text, pos in roleset.aliases if pos == "v"})
    wanted = {verb: count * wanted_a_sense for verb, count in senses.items() if count > 1}
    # The base form and the form in -s are too often a noun.
    verb_of = {form: verb for verb in wanted for form in regular_forms(verb) if form[-1] != "s"}
    short = [words for words in map(str.split, lines) if len(words) <= _LONGEST_MINED]
    random.Random(0).shuffle(short)
    for words in short:
        verbs = {verb_of[word] for word in words if word in verb_of}
        if any(wanted[verb] > 0 for verb in verbs):
            wanted.update({verb: wanted[verb] - 1 for verb in verbs})
            yield Sentence(tuple(words))


def _write_shards(sentences: Iterable[Sentence], folder: Path, name: str) -> None:
    """Deal the sentences out at random, so that the shards are alike in size and in kind."""
    shuffled = list(sentences)
    random.Random(0).shuffle(shuffled)
    count = sum(len(sentence.words) for sentence in shuffled) // _WORDS_A_SHARD + 1
    for number in range(count):
        whodid.write(shuffled[number::count], folder / f"{name}-{number:03}.jsonl.gz")
