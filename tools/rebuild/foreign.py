"""The text in other languages, and its English translations.

A sentence's `document` names its translation: "pud-17" is the same sentence in every language.
Finnish, Polish and Vietnamese are never read, so that they stand for the untaught languages.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import whodid
from rebuild.corpora import DATA
from rebuild.trees import bare_clauses
from whodid import Sentence
from whodid.text.sentences import one_sentence

HELD_OUT_LANGUAGES = ("sv", "swe", "hi", "hin")  # Swedish and Hindi are only for tuning
_TRANSLATED = ("de", "es", "zh")  # of the treebanks that lie beside the English one
# The languages of the news that no treebank here covers.
_ONLY_IN_NEWS = ("ben", "bul", "ell", "est", "eus", "hun", "kat", "lit", "ron", "swa", "tam", "urd")
_ONE_IN_DEV = 5  # of the treebanks' translated sentences
_MOST_WORDS = 70


def prepare_foreign(folder: Path) -> None:
    """Write a file for each treebank and for each language's news."""
    treebanks = [DATA / f"parallel/{language}_pud.conllu" for language in _TRANSLATED]
    for file in [*treebanks, *sorted((DATA / "treebanks").glob("*.conllu.gz"))]:
        sentences = list(_treebank(file))
        sentences += [c for s in sentences if not is_dev(s) for c in bare_clauses(s)]
        whodid.write(sentences, folder / f"tree-{file.name[:2]}.jsonl.gz")
    for file in sorted((DATA / "ntrex").glob("*.txt.gz")):
        if not file.name.startswith("eng"):
            whodid.write(_news(file), folder / f"news-{file.name[:3]}.jsonl.gz")


def english_sides() -> list[Sentence]:
    sentences = [*_treebank(DATA / "parallel/en_pud.conllu"), *_news(DATA / "ntrex/eng.txt.gz")]
    return [Sentence(sentence.words, document=sentence.document) for sentence in sentences]


def is_dev(sentence: Sentence) -> bool:
    name = sentence.document or ""
    return name.startswith("pud-") and zlib.crc32(name.encode()) % _ONE_IN_DEV == 0


def is_taught(file: Path) -> bool:
    return _language(file) not in HELD_OUT_LANGUAGES


def has_treebank(file: Path) -> bool:
    return _language(file) not in _ONLY_IN_NEWS


def _language(file: Path) -> str:
    return re.split("[-.]", file.name)[1]


def _text(file: Path) -> str:
    return (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()).decode()


def _treebank(file: Path) -> Iterator[Sentence]:
    ids = re.findall(r"^# sent_id = (\S+)", _text(file), re.M)
    for sentence, name in zip(whodid.read(file), ids, strict=True):
        if len(sentence.words) <= _MOST_WORDS:
            document = f"pud-{name}" if "_pud" in file.name else None
            yield replace(sentence, frames=None, lemmas=None, document=document, extra=None)


def _news(file: Path) -> Iterator[Sentence]:
    for number, line in enumerate(_text(file).rstrip("\n").split("\n")):
        if line.strip() and len(words := one_sentence(line.strip()).words) <= _MOST_WORDS:
            yield Sentence(words, document=f"news-{number}")
