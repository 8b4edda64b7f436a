"""What the tutorial's features and pruning do for the role model, with gold dependency trees.

Trains on EWT train and scores argument heads on dev. Predicates and every layer are given.
"""

import argparse
import time

from common import data_folder

import whodid
from whodid.learn.features.pruning import kept_pairs
from whodid.roles.layout import GoldRoles, role_inventory

ROWS = ("default", "default,prune", "tutorial", "tutorial,prune")


def report_pruning(sentences: list[whodid.Sentence]) -> None:
    label_of = {role: label for label, role in enumerate(role_inventory(sentences), 1)}
    is_argument = [label > 0 for s in sentences for label in GoldRoles.of(s, label_of).labels]
    kept = kept_pairs(sentences, sentences[0].layers)
    print(f"Pruning keeps {kept[is_argument].mean():.1%} of arguments, {kept.mean():.1%} of pairs.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, help=" ".join(ROWS))
    parser.add_argument("--sentences", type=int, help="train on only the first so many")
    options = parser.parse_args()
    folder = data_folder() / "en"
    train = list(whodid.read(folder / "train.conllu"))[: options.sentences]
    dev = list(whodid.read(folder / "dev.conllu"))
    report_pruning(dev)
    whodid.train(train[:50], syntax="gold", threads=1)  # so that no row pays for compiling
    for row in options.rows:
        features, _, prune = row.partition(",")
        started = time.process_time()
        model = whodid.train(
            train,
            syntax="gold",
            features=features,
            prune=bool(prune),
            frames=folder / "propbank-frames.tar.gz",
            threads=1,
        )
        seconds = time.process_time() - started
        found = whodid.score(dev, model.label(dev, spans="none", threads=1)).arguments
        print(f"{row:16} F1 {found.f1:.2f}  trained in {seconds:.0f} CPU s", flush=True)


if __name__ == "__main__":
    main()
