"""The names that pronouns get, the types of participants, and GAP, all from raw text.

Run: WHODID_DATA=FOLDER python benchmarks/names.py [--split dev] [--misses]
"""

import argparse
import csv
import gzip
import re
import sys
from collections import Counter
from pathlib import Path

from common import data_folder

from whodid.models.english import english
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


def participants(text):
    """Yield each agent and patient once, with its sentence."""
    table = Tabulating()
    for sentence, events in table.by_sentence(table.labelled(text, any_language=True, threads=1)):
        cells = (cell for event in events for cell in event.cells)
        distinct = {cell.spans: cell for cell in cells if cell.column in ("agent", "patient")}
        yield from ((sentence, cell) for cell in distinct.values())


def gum(split, shows_misses):
    counts = Counter()
    for document in gum_documents(split):
        text, word_at = raw_text(document)
        for sentence, cell in participants(text):
            places = [word_at.get(start) for start, _ in sentence.offsets[slice(*cell.spans[0])]]
            if None in places:
                continue
            known = [document.mentions[place] for place in places if place in document.mentions]
            leading = [gold for gold in known if gold.span[0] == places[0][1]]
            if leading and cell.name and leading[-1].span[1] > places[-1][1]:
                kind = leading[-1].kind
                counts["typed"] += 1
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


def words_of(name):
    return [word.lower() for sentence in split_text(name) for word in sentence.words]


def gap(split):
    file = data_folder() / f"coref/gap-{'validation' if split == 'dev' else split}.tsv.gz"
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    model, name_of = english().keeping_vectors(), {}
    texts = {str(number): row["Text"] for number, row in enumerate(rows)}
    for sentence, names in with_names(model.label(texts, any_language=True, threads=1), model):
        for mention, entity, _ in names.references if names else ():
            if entity:
                name_of[sentence.document, names.sentence.offsets[mention.head][0]] = entity.name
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["gum", "gap"])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    data_folder()
    if "gum" in options.parts:
        gum(options.split, options.misses)
    if "gap" in options.parts:
        gap(options.split)


if __name__ == "__main__":
    main()
