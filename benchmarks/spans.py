"""Gold heads to spans by gold trees, scored against the gold spans of the English Web Treebank.

Run: WHODID_DATA=FOLDER python benchmarks/spans.py [--split dev]
"""

import argparse
from dataclasses import replace

from common import data_folder

from whodid.formats import read
from whodid.metrics import score
from whodid.roles.subtrees import heads_to_spans

RULES = {
    "Plain rule (Johansson and Nugues, 2008)": lambda s: heads_to_spans(s, plain=True),
    "Default rule": heads_to_spans,
    "Default rule, no relations": lambda s: heads_to_spans(replace(s, relations=None)),
    "Default rule, no relations or tags": lambda s: heads_to_spans(
        replace(s, relations=None, tags=None)
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["train", "dev", "test"], default="test")
    split = parser.parse_args().split
    folder = data_folder() / "en"
    with_heads = list(read(folder / f"{split}.conllu"))
    with_spans = list(read(folder / f"{split}.gold_conll"))

    print(f"EWT {split}; gold predicates, argument heads and trees; CoNLL-2005 span matching")
    print(f"{'':40}{'Precision':>10}{'Recall':>8}{'F1':>8}")
    for name, convert in RULES.items():
        counts = score(with_spans, map(convert, with_heads), match="span").arguments
        print(f"{name:40}{counts.precision:10.2f}{counts.recall:8.2f}{counts.f1:8.2f}")


if __name__ == "__main__":
    main()
