"""The first stage: the gold English corpora as JSON Lines, with one file for each split."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import whodid
from rebuild import gum
from whodid import Frame, Sentence
from whodid.tasks.corpora.factuality import happened_of

DATA = Path(os.environ.get("WHODID_DATA", "")) / "data"
FRAME_FILES = DATA / "en/propbank-frames.tar.gz"
SETS = ("ewt", "masc", "examples")
SPLITS = ("train", "dev", "test")
_ONE_IN_DEV = 12  # of the texts of the frame files' examples


def gold(corpora: Path, *names: str) -> list[Sentence]:
    """Return the sentences of files that this stage wrote, such as "ewt-dev"."""
    return [sentence for name in names for sentence in whodid.read(corpora / f"{name}.jsonl")]


def prepare_corpora(folder: Path) -> None:
    files = {f"ewt-{split}": list(_ewt(split)) for split in SPLITS}
    files |= {f"masc-{split}": _extra("masc", split) for split in SPLITS}
    files["examples-test"] = _extra("examples", "test")
    # The examples come without a dev split, so one is held out, by text.
    for sentence in _extra("examples", "train"):
        is_dev = zlib.crc32(" ".join(sentence.words).encode()) % _ONE_IN_DEV == 1
        files.setdefault("examples-dev" if is_dev else "examples-train", []).append(sentence)
    with_types = gum.with_entity_types(DATA / "coref/gum-train.conllu.gz")
    files["gum-train"] = [replace(sentence, frames=(), partial=True) for sentence in with_types]
    for name, sentences in files.items():
        whodid.write(sentences, folder / f"{name}.jsonl")


def _extra(name: str, split: str) -> list[Sentence]:
    return list(whodid.read(DATA / f"extra/{name}/{name}-{split}.jsonl.gz"))


def ratings(split: str) -> dict[tuple[tuple[str, ...], int], float]:
    """Return whether each of EWT's events happened, from -3 to 3, by its words and its index."""
    with gzip.open(DATA / f"extra/happened/happened-{split}.jsonl.gz") as lines:
        return {
            (tuple(line["words"]), event["index"]): event["happened"]
            for line in map(json.loads, lines)
            for event in line["events"]
        }


def _ewt(split: str) -> Iterator[Sentence]:
    """Join EWT's heads, spans and ratings of what happened, which lie in three files."""
    rated = ratings(split)

    def joined(words: tuple[str, ...], with_heads: Frame, with_spans: Frame) -> Frame:
        heads = [argument.head for argument in with_heads.arguments]
        arguments = [
            replace(argument, head=next((h for h in heads if h in range(*argument.span)), None))
            for argument in with_spans.arguments
        ]
        rating = rated.get((words, with_heads.predicate.index))
        predicate = replace(
            with_heads.predicate,
            particles=with_spans.predicate.particles,
            happened=None if rating is None else happened_of(rating),
        )
        return Frame(predicate, tuple(arguments))

    files = (whodid.read(DATA / f"en/{split}.{suffix}") for suffix in ("conllu", "gold_conll"))
    for sentence, spanned in zip(*files, strict=True):
        pairs = zip(sentence.frames, spanned.frames, strict=True)
        yield replace(sentence, frames=tuple(joined(sentence.words, *pair) for pair in pairs))
