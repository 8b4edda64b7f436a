"""The English models: accuracy, calibration, speed beside BERT-base, start-up and memory.

Run: WHODID_DATA=FOLDER python benchmarks/english.py [--model english-large] [--split dev]
The speed part needs the `encoder` extra.
"""

import argparse
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from common import WHODID, data_folder, measure, raw_sentences

import whodid
from whodid.learn.encoders.pieces import Splitter
from whodid.models.ready import bundled, folder_of
from whodid.runtime.storage import load_folder

SPEED_SAMPLE = 10  # one sentence in so many, since the peer is slow
SPEED_ROUNDS = 4  # the two take turns, so that a busy machine slows both


def accuracy(folder: Path, corpus: Path) -> None:
    """Print the figures that `make models` puts in the manual."""
    sys.path.append(str(Path(__file__).parents[1] / "tools"))
    from rebuild.corpora import prepare_corpora
    from rebuild.scoring import figures_of

    with tempfile.TemporaryDirectory() as corpora:
        prepare_corpora(Path(corpora))
        figures = figures_of(whodid.load(folder), Path(corpora), corpus.stem)
    for setting, of_setting in figures.items():
        print(
            setting, *(f"  {name:50}{value:6.1f}" for name, value in of_setting.items()), sep="\n"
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
PARTS = {"footprint": footprint, "accuracy": accuracy, "speed": speed}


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
