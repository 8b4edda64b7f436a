"""Adapting a ready model to 300 sentences of a genre, and what that costs on EWT.

Run: WHODID_DATA=FOLDER python benchmarks/adapting.py [TRAIN TEST] [--model NAME] [--split dev]
By default the genre is MASC's: it adapts on the dev file, and is scored on the test file.
"""

import argparse
import time

from common import data_folder

import whodid

SENTENCES = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", metavar="TRAIN TEST")
    parser.add_argument("--model", default="english")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="of EWT")
    options, data = parser.parse_args(), data_folder()
    train, test = options.files or [data / f"extra/masc/masc-{k}.jsonl.gz" for k in ("dev", "test")]
    started = time.process_time()
    sentences = list(whodid.read(train))[:SENTENCES]
    adapted = whodid.train(sentences, from_model=options.model, threads=1)
    print(f"Adapting took {time.process_time() - started:.0f} CPU seconds")
    print(f"{'Span F1, predicates given':28}{'Before':>8}{'After':>8}")
    for name, file in ("The genre", test), ("EWT", data / f"en/{options.split}.gold_conll"):
        gold = list(whodid.read(file))
        before, after = (
            whodid.score(gold, model.label(gold, threads=1), match="span").arguments.f1
            for model in (whodid.load(options.model), adapted)
        )
        print(f"{name:28}{before:8.2f}{after:8.2f}")


if __name__ == "__main__":
    main()
