"""MASC with roles: PropBank's release joined to the words of MASC's Penn Treebank files."""

import re
from itertools import accumulate, compress
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.tasks.corpora.skeletons import PROPBANK, WHOLE_CHECKOUTS, inside, joined
from whodid.tasks.corpora.splits import Splits

_HELD_OUT = {
    "dev": """
        110CYL200 112C-L015 112C-L016 113CWL018 114CUL058 114CUL059 115CVL035 117CWL009 118CWL048
        20000419_apw_eng A1.E1 Article247_327 Article247_3500 PolkMaria RindnerBonnie pmed.0010029
        sw2025-ms98-a-trans sw2071-ms98-a-trans
    """,
    "test": """
        110CYL068 110CYL070 112C-L012 114CUL057 114CUL060 116CUL034 117CWL008 118CWL049 119CWL041
        20000415_apw_eng 20000424_nyt 602CZL285 Article247_328 Article247_400 Article247_500
        Article247_66 ENRON-pearson-email-25jul02 HistoryJerusalem ReidSandra chZ
        sw2014-ms98-a-trans sw2015-ms98-a-trans
    """,
}
_SPLIT_OF = {name: split for split, names in _HELD_OUT.items() for name in names.split()}
_JOURNAL = "wsj_"  # the Wall Street Journal's files, which are left out
_MARKUP = "CODE"  # the tag of <TURN> and <disfluency>
_SLASHES = {(".", "/"), (".", "/-")}  # one transcript's full stops
_QUOTES = {"`": "'", "``": '"', "''": '"'}
# What the two sources add to a document's name, as in sw2025-ms98-a-trans.ascii-1-NEW.mrg.
_DECORATION = re.compile(r"-NEW|-UTF16|\.ascii-1|\.(?:mrg|gold_skel).*")


def build_masc(propbank: FilePath, treebank: FilePath, folder: FilePath) -> None:
    """Write train.jsonl, dev.jsonl and test.jsonl, and report what is left out."""
    skeletons = _documents(inside(propbank, "data/oanc/masc", PROPBANK), "*.gold_skel")
    sources = _documents(Path(treebank), "*.mrg*")
    if missing := sorted(skeletons.keys() - sources.keys()):
        raise WhodidError(
            f"this has no {missing[0]}.mrg",
            "Give a folder with all of MASC's Penn Treebank files, "
            "such as a checkout of https://github.com/lyonssp/cunning-linguist",
            Place(str(treebank)),
        )
    splits = Splits(folder)
    for name, skeleton in track(skeletons.items(), "Joining", len(skeletons)):
        split = _SPLIT_OF.get(name, "train")
        for outcome in joined(sources[name], "ptb", skeleton):
            if isinstance(outcome, str):
                splits.leave_out(split, outcome)
            elif not outcome[1].frames:
                splits.leave_out(split, "they have no frames")
            else:
                splits.add(split, _with_roles(*outcome, name))
    splits.write(propbank, WHOLE_CHECKOUTS)


def _documents(folder: Path, pattern: str) -> dict[str, Path]:
    paths = (path for path in sorted(folder.rglob(pattern)) if not path.name.startswith(_JOURNAL))
    return {_DECORATION.sub("", path.name): path for path in paths}


def _with_roles(tree: Sentence, marked: Sentence, document: str) -> Sentence:
    """Return the sentence with its roles and without transcript markup.

    Only verbs are annotated, so the sentence is partial.
    """
    is_word = [
        tag != _MARKUP and (tag, word) not in _SLASHES
        for tag, word in zip(tree.tags or (), tree.words, strict=True)
    ]
    moved, frames = [0, *accumulate(map(int, is_word))], []
    for frame in marked.frames or ():
        verb = frame.predicate
        # No lemma, since PropBank's column names a frame file.
        predicate = Predicate(
            moved[verb.index],
            sense=verb.sense,
            particles=tuple(moved[at] for at in verb.particles if is_word[at]),
        )
        spans = ((a.role, moved[a.span[0]], moved[a.span[1]]) for a in frame.arguments if a.span)
        arguments = (Argument(role, span=(start, end)) for role, start, end in spans if start < end)
        frames.append(Frame(predicate, tuple(arguments)))
    words = tuple(_QUOTES.get(word, word) for word in compress(tree.words, is_word))
    return Sentence(words, frames=tuple(frames), partial=True, document=document)
