"""GUM, LitBank and GAP as documents whose mentions are known by their heads."""

import csv
import gzip
import tarfile
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rebuild import gum
from rebuild.corpora import DATA
from whodid import Sentence
from whodid.tasks.names.mentions import KINDS, REACH
from whodid.text.sentences import split_text

Position = tuple[int, int]  # a sentence of the document, and a word of that sentence

PRONOUNS = ("he", "him", "she", "her", "it", "they", "them")  # that names are scored on
_NOT_IN_NAME = ("acl", "appos", "conj", "parataxis", "advcl", "dep", "list", "cop", "orphan")
_ENDS_CORE = frozenset(
    ", of in with who which that whom whose at on from for to by ( -- ; where".split()  # noqa: SIM905
)


class Known(NamedTuple):
    """A gold mention. Only GUM gives its span."""

    entity: object
    kind: str = "none"
    span: tuple[int, int] | None = None


class Document(NamedTuple):
    sentences: list[Sentence]
    mentions: dict[Position, Known]
    corpus: str


def gum_documents(split: str) -> Iterator[Document]:
    pairs = gum.sentences_with_mentions(DATA / f"coref/gum-{split}.conllu.gz")
    for _, group in groupby(pairs, lambda pair: pair[0].document):
        document = Document([], {}, "gum")
        for number, (sentence, mentions) in enumerate(group):
            document.sentences.append(sentence)
            for mention in reversed(mentions):  # the shortest mention with a head decides
                head, known = _of_gum(sentence, mention)
                document.mentions[number, head] = known
        yield document


def _of_gum(sentence: Sentence, mention: gum.Mention) -> tuple[int, Known]:
    (start, end), top = mention.span, mention.head
    relation = [name.split(":")[0] for name in sentence.relations]
    later = [word for word in range(top + 1, end) if sentence.heads[word] == top]
    head = max([top, *(word for word in later if relation[word] == "flat")])
    conjuncts = [word for word in later if relation[word] == "conj"]
    joins = [w for w in range(top, end) if relation[w] == "cc" and sentence.heads[w] in conjuncts]
    cutting = _NOT_IN_NAME + (("nmod",) if end - start > REACH else ())
    if joins:
        head = joins[-1]
    elif cuts := [word for word in later if word > head and relation[word] in cutting]:
        end = min(word for word in range(head + 1, end) if _descends(sentence, word, cuts[0]))
    while end - 1 > head and sentence.words[end - 1] in (",", "(", "-", "–", ":"):
        end -= 1
    kind = mention.type if mention.type in KINDS else "thing"
    span = max(start, head - REACH + 1), min(end, head + REACH)
    return head, Known(mention.entity, kind, span)


def _descends(sentence: Sentence, word: int | None, ancestor: int) -> bool:
    while word is not None and word != ancestor:
        word = sentence.heads[word]
    return word == ancestor


def litbank_documents() -> Iterator[Document]:
    """LitBank has no trees, so a head is the last word before a preposition or a clause."""
    with tarfile.open(DATA / "coref/litbank.tar.gz") as archive:
        texts = {m.name: archive.extractfile(m).read().decode() for m in archive if m.isfile()}
    for name in sorted(name for name in texts if name.endswith(".txt")):
        sentences = [Sentence(tuple(line.split(" "))) for line in texts[name].splitlines()]
        rows = [line.split("\t") for line in texts[name[:-3] + "ann"].splitlines()]
        entity_of = {row[1]: row[2] for row in rows if row[0] == "COREF"}
        mentions = {}
        for _, key, *place, _, _, _ in (row for row in rows if row[0] == "MENTION"):
            number, first, last_sentence, last = map(int, place)
            words = sentences[number].words
            if number == last_sentence:
                stops = (w for w in range(first + 1, last + 1) if words[w] in _ENDS_CORE)
                end = next(stops, last + 1)
                head = next((w for w in range(first, end) if words[w] == "and"), end - 1)
                mentions[number, head] = Known(entity_of.get(key, key))
        yield Document(sentences, mentions, "litbank")


def gap_documents(split: str) -> Iterator[Document]:
    """The pronoun is entity 0, as is the name that it refers to and each repeat of that name."""
    with gzip.open(DATA / f"coref/gap-{split}.tsv.gz", "rt", encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        sentences, mentions = list(split_text(row["Text"])), {}
        for number, sentence in enumerate(sentences):
            for index, (start, end) in enumerate(sentence.offsets):
                for name in ("A", "B"):
                    known = Known(0 if row[f"{name}-coref"].upper() == "TRUE" else name)
                    is_last_word = start < int(row[f"{name}-offset"]) + len(row[name]) <= end
                    if is_last_word or sentence.words[index] == row[name].split()[-1]:
                        mentions[number, index] = known
                if start == int(row["Pronoun-offset"]):
                    mentions[number, index] = Known(0, "person")
        yield Document(sentences, mentions, "gap")


def earlier_heads(document: Document, number: int, word: int) -> set[str]:
    """Return the heads of the noun phrases before this pronoun that name what it refers to."""
    pronoun = document.mentions.get((number, word))
    return {
        document.sentences[sentence].words[head].lower()
        for (sentence, head), known in document.mentions.items()
        if pronoun and known.entity == pronoun.entity and (sentence, head) < (number, word)
        if document.sentences[sentence].tags[head] != "PRON"
    }
