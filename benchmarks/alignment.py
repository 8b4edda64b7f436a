"""`align` on English and its translation, checked against gold trees that it never sees.

An implicit ARG0 should be a predicate with no subject in the target's tree.
Usage: alignment.py ENGLISH TARGET LINKS [fi|de|es|zh], with both sides labelled already.
"""

import sys
from dataclasses import replace

from common import data_folder

import whodid


def lacks_subject(tree, predicate):
    return not any(
        head == predicate and "subj" in relation
        for head, relation in zip(tree.heads, tree.relations, strict=True)
    )


def main(english, target, links, language="zh"):
    trees = list(whodid.read(data_folder() / "parallel" / f"{language}_pud.conllu"))
    sides = (
        [replace(sentence, heads=None, relations=None) for sentence in whodid.read(path)]
        for path in (english, target)
    )
    alignment = whodid.align(*sides, alignments=links)
    print(alignment)
    checks = {True: [], False: []}
    for pair, tree in zip(alignment.to_dict()["pairs"], trees, strict=True):
        for frame in pair["frames"]:
            for match in frame["arguments"]:
                if match["source"] and match["source"]["role"] == "ARG0":
                    checks[match["implicit"]].append(lacks_subject(tree, frame["target"]["index"]))
    for implicit, found in checks.items():
        name = "implicit in the target" if implicit else "others"
        print(f"English ARG0s, {name}: {len(found):,}; no subject there: {sum(found):,}")


if __name__ == "__main__":
    main(*sys.argv[1:])
