"""How sound projected frames are, judged by the target's gold trees, which projection never sees.

The parallel treebanks have no roles, so this checks where frames land and not what they are
called. Usage: projection.py [fi|de|es|zh] [LINKS], where LINKS is a file to save or to reuse.
"""

import sys
import tempfile
import time
from pathlib import Path

from common import data_folder

import whodid
from whodid.core.tags import is_verb

NEVER_ARGUMENTS = ("punct", "case", "mark", "cc", "det", "conj", "flat", "fixed", "cop")


def is_attached(tree, predicate, word):
    """Whether a word stands where Universal Dependencies puts a predicate's arguments."""
    heads, relations = tree.heads, [relation.split(":")[0] for relation in tree.relations]
    if relations[predicate] in ("cop", "aux"):
        predicate = heads[predicate]
        if word == predicate:
            return True
    if heads[word] == predicate:
        return relations[word] not in NEVER_ARGUMENTS
    if heads[predicate] == word:
        return relations[predicate] in ("acl", "amod", "parataxis")
    while relations[predicate] in ("conj", "xcomp", "advcl"):
        predicate = heads[predicate]
        if heads[word] == predicate and relations[word] in ("nsubj", "obj", "aux"):
            return True
    return False


def report(name, sentences, trees):
    frames = [(f, tree) for s, tree in zip(sentences, trees, strict=True) for f in s.frames]
    verbs = sum(is_verb(tree.tags[frame.predicate.index]) for frame, tree in frames)
    attached = [
        is_attached(tree, frame.predicate.index, argument.head)
        for frame, tree in frames
        for argument in frame.arguments
    ]
    print(
        f"{name}: {len(frames):,} frames, {verbs / len(frames):.1%} on verbs; "
        f"{len(attached):,} arguments, {sum(attached) / len(attached):.1%} attached"
    )


def main(language, links):
    english, target = (
        list(whodid.read(data_folder() / "parallel" / f"{code}_pud.conllu"))
        for code in ("en", language)
    )
    words = [sentence.words for sentence in target]
    labelled = list(whodid.label([s.words for s in english], verbs_only=True, threads=1))
    report("English, as labelled", labelled, english)
    if not links.exists():
        start = time.process_time()
        whodid.project(labelled, words, save_alignments=links, threads=1)
        print(f"Computing links: {time.process_time() - start:.0f} CPU seconds")
    for least in (0.5, 0.7, 0.9):
        projected = whodid.project(labelled, words, alignments=links, min_probability=least)
        report(f"--min-probability {least}", projected, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        language, links = [*sys.argv[1:], *("fi", f"{folder}/links")[len(sys.argv) - 1 :]]
        main(language, Path(links))
