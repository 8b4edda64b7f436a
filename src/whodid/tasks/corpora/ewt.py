"""The English Web Treebank with roles: PropBank's release joined to UD's words and trees.

PropBank publishes the roles without the words. Documents pair by file name, sentences by position.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame, Sentence
from whodid.formats import read, write
from whodid.formats.columns.brackets import marks_predicates
from whodid.formats.columns.conllu import treebank_tags
from whodid.roles.subtrees import spans_to_heads
from whodid.runtime.files import read_lines
from whodid.runtime.guard import reserve
from whodid.runtime.paths import FilePath, cannot_write
from whodid.runtime.progress import track

log = logging.getLogger(__name__)

_SPLITS = ("train", "dev", "test")


def build_ewt(propbank: FilePath, ud: FilePath, folder: FilePath) -> None:
    """Write train.jsonl, dev.jsonl and test.jsonl, and report what is left out."""
    skeletons = _inside(propbank, "data/google/ewt", "propbank/propbank-release")
    sources, lists = (
        _inside(ud, f"not-to-release/{name}", "UniversalDependencies/UD_English-EWT")
        for name in ("sources", "file-lists")
    )
    for split in _SPLITS if Path(folder).is_dir() else ():
        reserve(Path(folder, f"{split}.jsonl"))
    by_name = {path.stem: path for path in skeletons.rglob("*.gold_skel")}
    splits = {}
    for split in _SPLITS:  # all are joined first, so that a fault leaves no mixed corpus
        names = [line.strip() for _, line in read_lines(lists / f"files.{split}") if line.strip()]
        left_out: Counter[str] = Counter()
        splits[split] = [
            sentence
            for name in track(names, f"Joining {split}", len(names))
            for sentence in _join(sources / name, by_name.get(Path(name).stem), left_out)
        ]
        if not splits[split]:
            raise WhodidError(
                f"no sentence of the {split} split pairs with one of PropBank's",
                "Check that both checkouts are whole",
                Place(str(skeletons)),
            )
        _report(split, splits[split], left_out)
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    for split, sentences in splits.items():
        write(sentences, Path(folder, f"{split}.jsonl"))


def _inside(checkout: FilePath, part: str, repository: str) -> Path:
    if not Path(checkout, part).is_dir():
        raise WhodidError(
            f"this has no folder {part}",
            f"Give a checkout of https://github.com/{repository}; PropBank's comes first",
            Place(str(checkout)),
        )
    return Path(checkout, part)


def _join(source: Path, skeleton: Path | None, left_out: Counter[str]) -> Iterator[Sentence]:
    trees = list(read(source, "conllu"))
    roles = list(read(skeleton, "conll12")) if skeleton else []
    if len(trees) != len(roles):
        cause = "has another number of sentences" if skeleton else "is not in PropBank"
        left_out[f"their document {cause}"] += len(trees)
        return
    for tree, marked in zip(trees, roles, strict=True):
        if len(tree.words) != len(marked.words):
            left_out["the numbers of words differ"] += 1
        elif not marks_predicates(marked):
            left_out["a V span misses its predicate"] += 1
        else:
            frames = tuple(_with_lemma(frame, tree) for frame in marked.frames or ())
            yield spans_to_heads(
                replace(tree, tags=treebank_tags(tree), frames=frames, _source=None)
            )


def _with_lemma(frame: Frame, tree: Sentence) -> Frame:
    """PropBank's column names a frame file, such as "observe" for the noun "observation"."""
    lemma = (tree.lemmas or tree.words)[frame.predicate.index]
    return replace(frame, predicate=replace(frame.predicate, lemma=lemma))


def _report(split: str, sentences: list[Sentence], left_out: Counter[str]) -> None:
    predicates = sum(len(sentence.frames or ()) for sentence in sentences)
    log.info("%s: %s sentences, %s predicates.", split, f"{len(sentences):,}", f"{predicates:,}")
    for cause, count in left_out.most_common():
        log.info("  %d left out: %s.", count, cause)
