"""Writing cross-validation folds for a user's parser, and reading back its parses."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.penn.brackets import Parse, bracketed, escaped, parses
from whodid.runtime.files import read_lines, write_text
from whodid.runtime.paths import FilePath, cannot_write
from whodid.runtime.scratch import scratch_beside

_ORDER = "order.txt"  # This file lists each sentence's fold, one per line.
_PARSED = "parsed.ptb"


def write_folds(sentences: Sequence[Sentence], assigned: Sequence[int], path: FilePath) -> None:
    """Write a folder of folds. It appears only when complete, and replaces no other files."""
    trees = list(map(bracketed, sentences))
    words = [" ".join(map(escaped, sentence.words)) for sentence in sentences]
    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise WhodidError(
            "exists already, and may hold parses",
            "Choose another path or remove it",
            Place(os.fspath(path)),
        )
    try:
        with scratch_beside(target, is_folder=True) as scratch:
            _write_lines(scratch / _ORDER, (str(fold + 1) for fold in assigned))
            for fold in set(assigned):
                folder = scratch / f"fold-{fold + 1}"
                folder.mkdir()
                held_out = [n for n, home in enumerate(assigned) if home == fold]
                others = [n for n, home in enumerate(assigned) if home != fold]
                _write_lines(folder / "train.ptb", (trees[n] for n in others))
                _write_lines(folder / "test.ptb", (trees[n] for n in held_out))
                _write_lines(folder / "test.txt", (words[n] for n in held_out))
            if target.exists():
                target.rmdir()
            scratch.rename(target)
    except OSError as error:
        raise cannot_write(path, error) from None


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with write_text(path) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def parsed_folds(path: FilePath) -> Iterator[Parse]:
    """Return the parser's trees in the order of the corpus."""
    folder = Path(path)
    if not (folder / _ORDER).is_file():
        raise WhodidError(
            f"this folder has no {_ORDER}",
            "Give `treebank` a file of trees, or a folder that 'whodid folds' wrote",
            Place(str(folder)),
        )
    order = [line.strip() for _, line in read_lines(folder / _ORDER) if line.strip()]
    files = {fold: folder / f"fold-{fold}" / _PARSED for fold in order}
    for file in files.values():
        if not file.is_file():
            raise WhodidError(
                "is missing",
                "Train your parser on the train.ptb beside it, and save its trees of test.txt here",
                Place(str(file)),
            )
    # The files are read whole, since there may be more folds than the limit on open files.
    trees = {fold: list(parses(read_lines(file), str(file))) for fold, file in files.items()}
    for fold, fold_trees in trees.items():
        if len(fold_trees) != order.count(fold):
            raise WhodidError(
                f"has {len(fold_trees):,} tree(s) for {order.count(fold):,} sentence(s)",
                "Give one tree for each line of test.txt, and (()) where the parser fails",
                Place(str(files[fold])),
            )
    unread = {fold: iter(fold_trees) for fold, fold_trees in trees.items()}
    return (next(unread[fold]) for fold in order)
