"""The status of events: how often it is right, what it does to `happened`, and what it costs.

Run: WHODID_DATA=FOLDER python benchmarks/status.py [--split dev] [--parts sentences] [--errors]
The sentences and the rows are model-labelled. Tune on dev, and leave the errors of test unread.
"""

import argparse
import gzip
import json
import time
import zlib
from collections import Counter
from pathlib import Path

from common import data_folder, raw_sentences

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.roles.status import readings_of
from whodid.roles.status.verbs import MODALS, plain_words
from whodid.text.lists import behind_lead_in

HERE = Path(__file__).parent
UNSETTLING = (MODALS - {"need", "dare"}) | {"if", "unless", "?"}
INFINITIVES = [
    ("The manager", "sign the contract"),
    ("Someone", "leave"),
    ("After a long week, she", "open the letter from the bank"),
]


def table(name):
    lines = (HERE / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def row_at(model, text, start):
    rows = whodid.events(text, model=model, any_language=True, threads=1)
    return next((row for row in rows if row["start"] == start), {})


def reading_at(model, text, start):
    """A predicate's status and speaker. The table may join it with another, as in "make a copy"."""
    for labelled in model.label(text, any_language=True, threads=1):
        sentence, _ = behind_lead_in(labelled)
        for index, (status, _, speaker, _) in readings_of(sentence).items():
            if sentence.offsets[index][0] == start:
                return status, speaker and sentence.text_of(speaker)
    return None, None


def sentences(model, options):
    """Each status's sentences go to dev and to test in turn, in the order of their checksums."""
    cases = sorted(table("status_sentences.tsv"), key=lambda c: (c[0], zlib.crc32(c[1].encode())))
    right, total = Counter(), Counter()
    for status, marked, *speaker in cases[options.split == "test" :: 2]:
        text, start = marked.replace("[", "").replace("]", ""), marked.index("[")
        found, according_to = reading_at(model, text, start)
        total.update([status, "all", *["with a speaker"] * len(speaker)])
        if found == status:
            right.update([status, "all"])
        elif options.errors:
            print(f"  {found}, not {status}: {marked}")
        right["with a speaker"] += [according_to] == speaker
    print(f"Written sentences, {options.split}: the status is right (or the speaker, for those)")
    for name in sorted(total):
        print(f"  {name:16}{right[name]:4} of {total[name]}")


def rows(model, options):
    """Rows drawn at random from contracts, news and incident reports."""
    right, total, lines = Counter(), Counter(), {}
    for split, genre, number, start, status in table("status_rows.tsv"):
        if split != options.split:
            continue
        if genre not in lines:
            packed = (data_folder() / f"genres/{genre}.txt.gz").read_bytes()
            lines[genre] = gzip.decompress(packed).decode().split("\n")
        row = row_at(model, lines[genre][int(number) - 1], int(start))
        if row:  # another model may find other events
            kinds = [genre, "all", *["true events"] * (status != "none")]
            total.update(kinds)
            right.update(kinds * (row["status"] == status))
        if row and options.errors and row["status"] != status:
            print(f"  {row['status']}, not {status}: {row['event']!r} in {row['sentence']}")
    print(f"Drawn rows, {options.split}: the status is right")
    for name in sorted(total):
        print(f"  {name:16}{right[name]:4} of {total[name]}")


def infinitives(model, options):
    """Each listed word stands before three events, affirmed and negated. There is no test part."""
    right, total = Counter(), Counter()
    for affirmed, negated, *answers in table("status_infinitives.tsv"):
        for words, answer in zip((affirmed, negated), answers, strict=True):
            for subject, event in INFINITIVES:
                before = f"{subject} {words} to "
                row = row_at(model, f"{before}{event}.", len(before))
                is_right = bool(row) and (row["happened"] > 0.5) == (answer == "yes")
                total[answer] += 1
                right[answer] += is_right
                if options.errors and not is_right:
                    print(f"  {row.get('status')}, not {answer}: {before}{event}.")
    print('"VERB to EVENT": `happened` is over 0.5 for the entailed events alone')
    for answer, name in {"yes": "entailed", "no": "denied", "open": "undecided"}.items():
        print(f"  {name:16}{right[answer] / total[answer]:6.1%} of {total[answer]:,}")


def happened(model, options):
    """Of the events that raters put at least 1.5 from zero, and that are PropBank predicates."""
    gold = whodid.read(data_folder() / f"en/{options.split}.gold_conll")
    labelled = model.label(gold, any_language=True, threads=1)
    found = {(s.words, f.predicate.index): f.predicate.happened for s in labelled for f in s.frames}
    right, total = Counter(), Counter()
    with gzip.open(data_folder() / f"extra/happened/happened-{options.split}.jsonl.gz") as lines:
        for line in map(json.loads, lines):
            is_plain = UNSETTLING.isdisjoint(plain_words(line["words"]))
            kinds = ["all", "no modal, condition or question" if is_plain else "the others"]
            for event in line["events"]:
                ours = found.get((tuple(line["words"]), event["index"]))
                if ours is not None and abs(event["happened"]) >= 1.5:
                    total.update(kinds)
                    right.update(kinds * ((ours > 0.5) == (event["happened"] > 0)))
    print(f"EWT {options.split}, by sentence: `happened` agrees with the raters")
    for name in sorted(total):
        print(f"  {name:34}{right[name] / total[name]:6.1%} of {total[name]:,}")


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def nested(depth):
    """The frames of "They tried to try to ... pay the fee"."""
    words = ("They", *("tried", "to") * depth, "pay", "the", "fee")
    subject = Argument("ARG0", span=(0, 1))
    frames = [
        Frame(Predicate(at), (subject, Argument("ARG1", span=(at + 1, len(words)))))
        for at in range(1, len(words) - 2, 2)
    ]
    return Sentence(words, frames=tuple(frames))


def speed(model, options):
    texts, labelled = raw_sentences(options.split)[::4], []
    list(whodid.events("Both sides warm up.", model=model, threads=1))
    labelling = seconds(lambda: labelled.extend(model.label(texts, any_language=True, threads=1)))
    reading = seconds(lambda: list(map(readings_of, labelled)))
    print(f"Working out the status takes {reading / labelling:.1%} of the time of labelling")
    print(f"Microseconds for each{'nested verb':>14}{'item of a list':>16}")
    for count in (100, 1000):
        chain = nested(count)
        items = "".join(f"({k}) paint wall {k};\n" for k in range(1, count + 1))
        text = f"The tenant shall not:\n{items}"
        each = (
            seconds(lambda chain=chain: list(whodid.events(chain, model=model))),
            seconds(lambda text=text: list(whodid.events(text, model=model, threads=1))),
        )
        print(f"  of {count:<16,}{1e6 * each[0] / count:14,.0f}{1e6 * each[1] / count:16,.0f}")


PARTS = {part.__name__: part for part in (sentences, rows, infinitives, happened, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="english")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--errors", action="store_true", help="print each wrong status")
    options = parser.parse_args()
    model = whodid.load(options.model)
    for name, part in PARTS.items():
        if name in options.parts:
            part(model, options)


if __name__ == "__main__":
    main()
