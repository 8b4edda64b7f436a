"""Whether rows of events have the subject as `agent` and the object as `patient` or `goal`.

    WHODID_DATA=FOLDER python benchmarks/direction.py [dev|test]

The model labels the raw text of GUM. GUM's gold trees give each verb that has a subject and an
object, or is a passive with "by". Light verbs and verbs with an `xcomp` are left out.
"""

import gzip
import re
import sys
from collections import Counter
from typing import NamedTuple

from common import data_folder

import whodid

LIGHT_VERBS = {"do", "get", "give", "have", "make", "take"}


class Word(NamedTuple):
    form: str
    lemma: str
    tag: str
    is_relative: bool
    head: int
    relation: str
    start: int  # in the sentence's text


class Clause(NamedTuple):
    """A verb, with the words that may stand for its active subject and object."""

    verb: Word
    subject: list[str]
    object: list[str]


def treebank(split):
    """Yield each sentence's text and its words."""
    with gzip.open(data_folder() / f"coref/gum-{split}.conllu.gz", "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    for block in blocks:
        lines = block.splitlines()
        text = next(line for line in lines if line.startswith("# text = ")).partition("= ")[2]
        words, position = [], 0
        for number, form, lemma, tag, _, features, head, relation, *_ in (
            line.split("\t") for line in lines if not line.startswith("#")
        ):
            if number.isdecimal():
                start = max(text.find(form, position), position)
                position = start + len(form)
                is_relative = "PronType=Rel" in features
                words.append(Word(form, lemma, tag, is_relative, int(head) - 1, relation, start))
        yield text, words


def clauses(words):
    for index, verb in enumerate(words):
        dependents = {word.relation: word for word in words if word.head == index}
        if verb.tag != "VERB" or "xcomp" in dependents:
            continue
        for pair in ("nsubj", "obj"), ("obl:agent", "nsubj:pass"):
            if all(relation in dependents for relation in pair):
                yield Clause(verb, *(names_of(dependents[name], verb, words) for name in pair))


def names_of(word, verb, words):
    """A relative pronoun may give way to the noun that its clause modifies."""
    if not word.is_relative:
        return [word.form]
    while verb.relation in ("conj", "xcomp", "ccomp"):
        verb = words[verb.head]
    return [word.form, words[verb.head].form]


def outcome(clause, labelled, rows):
    """Return right, backwards, wrong or no row, or None for a light verb."""
    row = next((row for row in rows if row["start"] == clause.verb.start), None)
    if row is None:
        has_frame = any(f.predicate.start == clause.verb.start for s in labelled for f in s.frames)
        return None if has_frame and clause.verb.lemma in LIGHT_VERBS else "no row"

    def holds(names, *columns):
        cells = [row[column] or "" for column in columns]
        return any(
            re.search(rf"(?<![^\W\d]){re.escape(n)}(?![^\W\d])", c) for n in names for c in cells
        )

    if holds(clause.subject, "agent") and holds(clause.object, "patient", "goal"):
        return "right"
    is_backwards = holds(clause.object, "agent") and not holds(clause.subject, "agent")
    return "backwards" if is_backwards else "wrong"


def labelled_clauses(split):
    """Yield each text's gold clauses, if it has any, and the sentences that the model labelled."""
    for text, words in treebank(split):
        if found := list(clauses(words)):
            yield found, list(whodid.label(text, any_language=True, threads=1))


def main(split="test"):
    counts = Counter()
    for found, labelled in labelled_clauses(split):
        rows = list(whodid.events(labelled))
        counts.update(filter(None, (outcome(clause, labelled, rows) for clause in found)))
    print(f"GUM {split}: {counts.total():,} verbs with a subject and an object")
    for name in "right", "backwards", "wrong", "no row":
        print(f"{name.capitalize()}: {counts[name] / counts.total():.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
