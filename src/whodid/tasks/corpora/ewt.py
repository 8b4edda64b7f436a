"""The English Web Treebank with roles: PropBank's release joined to UD's words and trees."""

from dataclasses import replace
from pathlib import Path

from whodid.core.sentence import Sentence
from whodid.formats.columns.conllu import treebank_tags
from whodid.roles.subtrees import spans_to_heads
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.tasks.corpora.factuality import read_factuality
from whodid.tasks.corpora.skeletons import PROPBANK, WHOLE_CHECKOUTS, inside, joined
from whodid.tasks.corpora.splits import SPLITS, Splits


def build_ewt(
    propbank: FilePath, ud: FilePath, folder: FilePath, happened: FilePath | None = None
) -> None:
    """Write train.jsonl, dev.jsonl and test.jsonl, and report what is left out."""
    skeletons = inside(propbank, "data/google/ewt", PROPBANK)
    sources, lists = (
        inside(ud, f"not-to-release/{name}", "UniversalDependencies/UD_English-EWT")
        for name in ("sources", "file-lists")
    )
    splits = Splits(folder)
    by_name = {path.stem: path for path in skeletons.rglob("*.gold_skel")}
    for split in SPLITS:
        events = {} if happened is None else read_factuality(happened, split)
        names = [line.strip() for _, line in read_lines(lists / f"files.{split}") if line.strip()]
        for name in track(names, f"Joining {split}", len(names)):
            for outcome in joined(sources / name, "conllu", by_name.get(Path(name).stem)):
                if isinstance(outcome, str):
                    splits.leave_out(split, outcome)
                else:
                    splits.add(split, _completed(*outcome, events.get(outcome[0].words, {})))
    splits.write(skeletons, WHOLE_CHECKOUTS)


def _completed(tree: Sentence, marked: Sentence, happened: dict[int, float]) -> Sentence:
    # PropBank's lemma column names a frame file, such as "observe" for the noun "observation".
    lemmas, frames = tree.lemmas or tree.words, []
    for frame in marked.frames or ():
        index = frame.predicate.index
        predicate = replace(frame.predicate, lemma=lemmas[index], happened=happened.get(index))
        frames.append(replace(frame, predicate=predicate))
    return spans_to_heads(
        replace(tree, tags=treebank_tags(tree), frames=tuple(frames), _source=None)
    )
