"""The English models: accuracy, calibration, speed beside BERT-base, start-up and memory.

Run: WHODID_DATA=FOLDER python benchmarks/english.py [--model english-large] [--split dev]
The speed part needs the `encoder` extra.
"""

import argparse
import gzip
import json
import time
from importlib.util import find_spec
from pathlib import Path

from common import WHODID, data_folder, measure, raw_sentences

import whodid
from whodid.families.encoder.calibration import Outcomes
from whodid.learn.encoders.pieces import Splitter
from whodid.models.ready import bundled, folder_of
from whodid.runtime.storage import load_folder

SPEED_SAMPLE = 10  # one sentence in so many, since the peer is slow
SPEED_ROUNDS = 4  # the two take turns, so that a busy machine slows both


def accuracy(folder: Path, corpus: Path) -> None:
    model = whodid.load(folder)
    gold = {
        "head": list(whodid.read(corpus)),
        "span": list(whodid.read(corpus.with_suffix(".gold_conll"))),
    }
    print(f"EWT {corpus.stem}, from gold words alone; invented predicates are charged")
    print(f"{'':42}{'Precision':>10}{'Recall':>8}{'F1':>8}")

    def row(name, counts):
        print(f"{name:42}{counts.precision:10.2f}{counts.recall:8.2f}{counts.f1:8.2f}")

    for predicates, setting in (("given", "predicates given"), ("find", "predicates found")):
        system = list(model.label(gold["span"], predicates=predicates, threads=1))
        for match, expected in gold.items():
            scores = whodid.score(expected, system, match=match)
            row(f"Argument {match}s, {setting}", scores.arguments)
        verbal = whodid.score(gold["span"], system, match="span", verbs_only=True)
        row("  spans of verbs alone", verbal.arguments)
        if predicates == "find":
            row("Predicates", scores.predicates)
        print(f"{'Sense accuracy, ' + setting:42}{scores.senses.recall:26.2f}")
        error = 100 * Outcomes.of(gold["span"], system).calibration_error()
        print(f"{'Calibration error, ' + setting:42}{error:26.2f}")
        if predicates == "given":
            happened(system, corpus)
    alone = [next(model.label(s, predicates="find", threads=1)) for s in gold["span"][::-10]]
    changed = sum(a.frames != b.frames for a, b in zip(alone, system[::-10], strict=True))
    print(f"Sentences that differ when labelled alone: {changed} of {len(alone)}")


def happened(system, corpus: Path) -> None:
    """Of the events that raters put at least 1.5 from zero, and that are PropBank predicates."""
    found = {(s.words, f.predicate.index): f.predicate.happened for s in system for f in s.frames}
    with gzip.open(corpus.parents[1] / f"extra/happened/happened-{corpus.stem}.jsonl.gz") as lines:
        events = [
            (found.get((tuple(line["words"]), event["index"])), event["happened"])
            for line in map(json.loads, lines)
            for event in line["events"]
            if abs(event["happened"]) >= 1.5
        ]
    right = [(ours > 0.5) == (rated > 0) for ours, rated in events if ours is not None]
    if right:
        name = f"Happened, of {len(right):,} events in {len(events):,}"
        print(f"{name:42}{100 * sum(right) / len(right):26.2f}")


def genres(folder: Path, corpus: Path) -> None:
    """The examples have no dev file."""
    model, extra = whodid.load(folder), corpus.parents[1] / "extra"
    rolesets = model.stages[0].network.senses.rolesets
    print(f"{'Predicates given':24}{'Span F1':>9}{'Senses':>9}{'Calibration':>13}{'Unlisted':>10}")
    for file in sorted(extra.glob(f"[em]*/*-{corpus.stem}.jsonl.gz")):
        gold = list(whodid.read(file))
        system = list(model.label(gold, any_language=True, threads=1))
        scores, error = whodid.score(gold, system, match="span"), Outcomes.of(gold, system)
        lacking = [
            argument.role[3] not in {role.number for role in roles}
            for frame in (frame for sentence in system for frame in sentence.frames)
            if (roles := rolesets.roles(frame.predicate.sense))
            for argument in frame.arguments
            if argument.role[3:].isdigit()
        ]
        print(
            f"{file.name.partition('.')[0]:24}{scores.arguments.f1:9.2f}{scores.senses.recall:9.2f}"
            f"{100 * error.calibration_error():13.2f}{sum(lacking) / len(lacking):10.2%}"
        )


def speed(folder: Path, corpus: Path) -> None:
    if not find_spec("transformers"):
        print("Speed skipped: BERT-base needs the encoder extra.")
        return
    import torch
    import transformers

    torch.set_num_threads(1)
    # Time does not depend on the weights, and the bundled model has BERT's vocabulary.
    bert = transformers.BertModel(transformers.BertConfig(), add_pooling_layer=False).eval()
    splitter = Splitter.restore(load_folder(bundled("english"))["stages"][0]["network"]["splitter"])
    model = whodid.load(folder)

    def once_per_predicate(sentence):
        """The encoder alone, on gold words and predicates, in one batch without padding."""
        ids = torch.as_tensor(splitter.pieces(sentence.words).ids)
        if sentence.frames:
            with torch.inference_mode():
                bert(ids.repeat(len(sentence.frames), 1))

    texts = raw_sentences(corpus.stem)
    sample = list(zip(texts, whodid.read(corpus), strict=True))[::SPEED_SAMPLE]
    once_per_predicate(next(sentence for _, sentence in sample if sentence.frames))
    list(model.label("Both sides warm up.", threads=1))
    ours = theirs = 0.0
    for turn in range(SPEED_ROUNDS):
        share = sample[turn::SPEED_ROUNDS]
        started = time.process_time()
        list(model.label([text for text, _ in share], threads=1))
        between = time.process_time()
        for _, sentence in share:
            once_per_predicate(sentence)
        ours, theirs = ours + between - started, theirs + time.process_time() - between
    words = sum(len(sentence.words) for _, sentence in sample)
    print(f"Words a CPU second on one thread, over {words:,} words")
    print(f"  whodid, text to frames          {words / ours:8,.0f}")
    print(f"  BERT-base, once per predicate   {words / theirs:8,.0f}")
    print(f"  ratio                           {theirs / ours:8.1f}")


def footprint(folder: Path, corpus: Path) -> None:
    label = [*WHODID, "label", "-m", folder, "--threads", 1]
    started = time.perf_counter()
    seconds, megabytes = measure([*label, "--text", "The kids ran the marathon."])
    waited = time.perf_counter() - started
    print(f"First result: {waited:.1f} s ({seconds:.1f} CPU s), {megabytes:.0f} MB")
    _, megabytes = measure([*label, corpus, "--predicates", "find", "--to", "jsonl"])
    print(f"Peak memory over EWT {corpus.stem}: {megabytes:.0f} MB")
    print(f"On disk: {sum(file.stat().st_size for file in folder.iterdir()) / 1e6:.1f} MB")


# Memory comes first, since a child's peak counts what its parent held when it started.
PARTS = {"footprint": footprint, "accuracy": accuracy, "genres": genres, "speed": speed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="english")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for name, part in PARTS.items():
        if name in options.parts:
            part(Path(folder_of(options.model)), data_folder() / "en" / f"{options.split}.conllu")


if __name__ == "__main__":
    main()
