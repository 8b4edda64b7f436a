"""The names that pronouns get, the types of participants, GAP, event nouns, and their cost.

Run: WHODID_DATA=FOLDER python benchmarks/names.py [PART ...] [--split dev] [--model NAME]
"""

import argparse
import csv
import gzip
import re
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

from common import data_folder

import whodid
from whodid.tasks.events.table import Tabulating
from whodid.tasks.names.naming import with_names
from whodid.text.sentences import split_text

sys.path.append(str(Path(__file__).parents[1] / "tools"))
from rebuild.coreference import PRONOUNS, earlier_heads, gum_documents

TYPES = ("person", "organization", "place")


def raw_text(document):
    """Return a document's text, a sentence a paragraph, and the word that starts at each offset."""
    text, word_at = "", {}
    for number, sentence in enumerate(document.sentences):
        for index, word in enumerate(sentence.words):
            is_attached = (
                re.fullmatch(r"[.,;:!?)\]”%]+|['’]\w{1,2}|n['’]t", word) or text[-1:] in "(“\n"
            )
            text += "" if is_attached else " "
            word_at[len(text)] = number, index
            text += word
        text += "\n\n"
    return text, word_at


def participants(text, model):
    """Yield each agent and patient once, with its sentence."""
    table = Tabulating(model)
    for sentence, events in table.by_sentence(table.labelled(text, any_language=True, threads=1)):
        cells = (cell for event in events for cell in event.cells)
        distinct = {cell.spans: cell for cell in cells if cell.column in ("agent", "patient")}
        yield from ((sentence, cell) for cell in distinct.values())


def gum(model, split, shows_misses):
    counts = Counter()
    for document in gum_documents(split):
        text, word_at = raw_text(document)
        for sentence, cell in participants(text, model):
            places = [word_at.get(start) for start, _ in sentence.offsets[slice(*cell.spans[0])]]
            if None in places:
                continue
            known = [document.mentions[place] for place in places if place in document.mentions]
            leading = [gold for gold in known if gold.span[0] == places[0][1]]
            if leading and cell.name and leading[-1].span[1] > places[-1][1]:
                kind = leading[-1].kind
                counts.update(participants=1, typed=cell.name.type is not None)
                counts["right type"] += cell.name.type == (kind if kind in TYPES else "thing")
            if cell.text.lower() in PRONOUNS:
                heads, is_named = (
                    earlier_heads(document, *places[0]),
                    cell.fullest_name != cell.text,
                )
                is_right = is_named and not heads.isdisjoint(words_of(cell.fullest_name))
                counts.update(nameable=bool(heads), named=is_named, right=is_right)
                if shows_misses and is_named and not is_right:
                    print(f"{cell.text} as {cell.fullest_name}, not {heads}: {sentence.text}")
    print(f"GUM {split}")
    print(f"  Names that are right: {counts['right'] / counts['named']:.1%} of {counts['named']}")
    recall = counts["right"] / counts["nameable"]
    print(f"  Pronouns that get a right name: {recall:.1%} of {counts['nameable']}")
    print(
        f"  Types that are right: {counts['right type'] / counts['typed']:.1%} of {counts['typed']}"
    )
    print(f"  Participants that get a type: {counts['typed'] / counts['participants']:.1%}")


def words_of(name):
    return [word.lower() for sentence in split_text(name) for word in sentence.words]


def gap(model, split):
    file = data_folder() / f"coref/gap-{'validation' if split == 'dev' else split}.tsv.gz"
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    name_of = {}
    texts = {str(number): row["Text"] for number, row in enumerate(rows)}
    for sentence, names in with_names(model.label(texts, any_language=True, threads=1), model):
        for mention, name, *_ in names.references if names else ():
            if name:
                name_of[sentence.document, names.sentence.offsets[mention.head][0]] = name
    counts = Counter()
    for number, row in enumerate(rows):
        found = set(name_of.get((str(number), int(row["Pronoun-offset"])), "").split())
        for side in "AB":
            is_gold = row[f"{side}-coref"].upper() == "TRUE"
            is_found = row[side].split()[-1] in found
            counts.update(gold=is_gold, found=is_found, right=is_gold and is_found)
    precision, recall = counts["right"] / counts["found"], counts["right"] / counts["gold"]
    f1 = 2 * counts["right"] / (counts["found"] + counts["gold"])
    print(f"GAP {split}: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%}")


def nouns(model, split):
    """Of the nouns whose frames have arguments, compare those that get a row with GUM's events."""
    table, counts = Tabulating(model), Counter()
    for document in gum_documents(split):
        bare = [whodid.Sentence(sentence.words) for sentence in document.sentences]
        labelled = list(model.label(bare, any_language=True, threads=1))
        for number, (_, rows) in enumerate(table.by_sentence(labelled)):
            with_rows = {row.event.predicate.index for row in rows}
            for frame in labelled[number].frames:
                index = frame.predicate.index
                has_roles = any(argument.role != "ARGM-ADJ" for argument in frame.arguments)
                if has_roles and document.sentences[number].tags[index] in ("NOUN", "PROPN"):
                    known = document.mentions.get((number, index))
                    is_event, is_kept = bool(known) and known.kind == "event", index in with_rows
                    counts.update(all=1, events=is_event, kept=is_kept, right=is_event and is_kept)
    print(f"Nouns of GUM {split}: {counts['all']}, of which {counts['events']} are events")
    print(f"  Events that get a row: {counts['right'] / counts['events']:.1%}")
    print(f"  Rows that are of events: {counts['right'] / counts['kept']:.1%} of {counts['kept']}")


def speed(model, split):
    texts = [raw_text(document)[0] for document in gum_documents(split)]
    list(with_names(model.label(texts[0], any_language=True, threads=1), model))
    start = time.process_time()
    labelled = list(model.label(texts, any_language=True, threads=1))
    middle = time.process_time()
    for _ in with_names(labelled, model):
        pass
    share = (time.process_time() - middle) / (middle - start)
    print(f"Names take {share:.1%} of the CPU time of labelling")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["gum", "gap", "nouns", "speed"])
    parser.add_argument("--model", default="english")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    data_folder()
    model = whodid.load(options.model).keeping_vectors()
    parts = {"gum": partial(gum, shows_misses=options.misses), "gap": gap}
    parts |= {"nouns": nouns, "speed": speed}
    for part in options.parts:
        parts[part](model, options.split)


if __name__ == "__main__":
    main()
