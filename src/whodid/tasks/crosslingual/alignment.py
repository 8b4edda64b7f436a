"""`align`: match the frames of two labelled sides."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.html.page import page
from whodid.models.model import Model
from whodid.runtime.guard import one_run
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.tasks.crosslingual import report
from whodid.tasks.crosslingual.linking import Linking
from whodid.tasks.crosslingual.links import Alignments
from whodid.tasks.crosslingual.matching import PairMatch, match_pair
from whodid.tasks.crosslingual.page import pair_view
from whodid.tasks.crosslingual.parallel import Side

_MOST_IN_NOTEBOOK = 100


class Alignment:
    """What `align` returns. Printing it gives a report, and a notebook draws both sides."""

    def __init__(self, pairs: Sequence[PairMatch]) -> None:
        self._pairs = tuple(pairs)

    @property
    def similarity(self) -> float | None:
        """The mean frame similarity of the sentence pairs, from 0 to 1."""
        return report.mean_similarity(self._pairs, labelled=True)

    def to_dict(self) -> dict[str, Any]:
        """Return the totals as JSON values, with each sentence pair's matches under `pairs`."""
        return report.summary(self._pairs) | {"pairs": list(map(report.pair_values, self._pairs))}

    def __str__(self) -> str:
        return report.as_text(report.summary(self._pairs))

    def _repr_html_(self) -> str:
        shown = self._pairs[:_MOST_IN_NOTEBOOK]
        html = "".join(pair_view(shown, report.summary(self._pairs)))
        if len(shown) < len(self._pairs):
            html += f"<p>Only the first {len(shown)} are shown.</p>"
        return html


def rendered(alignment: Alignment, format: str) -> Iterator[str]:
    """Yield an alignment in one of the formats text, json, jsonl and html."""
    pairs = alignment._pairs
    if format == "html":
        yield from page(pair_view(pairs, report.summary(pairs)))
    elif format == "text":
        yield f"{alignment}\n"
    else:
        for values in [alignment.to_dict()] if format == "json" else map(report.pair_values, pairs):
            yield json.dumps(values, ensure_ascii=False) + "\n"


@one_run()
def align(
    source: Side,
    target: Side,
    *,
    model: Model | None = None,
    alignments: Alignments | None = None,
    encoder: str | None = None,
    save_alignments: FilePath | None = None,
    min_link: float | None = None,
    format: str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    threads: int | None = None,
) -> Alignment:
    """Match the frames and arguments of translations one to one, by their word links.

    Args:
        source: a file's path, or sentences: `Sentence`s, lists of words, or a string for each.
        target: the same sentences in another language or wording.
        model: labels the sentences that are not labelled yet.
        alignments: a Pharaoh file, or each pair's (source, target) word indices.
        encoder: computes alignments if none are given. By default, the multilingual model does.
        save_alignments: a Pharaoh file to write.
        min_link: the least confidence of a computed link. By default, all are kept.
        format: the format of both files, if it cannot be detected from their names.
        encoding: the encoding of both files, as for `read`.
        split: how text becomes words: by whodid's `rules`, or at `spaces`.
    """
    linking = Linking(alignments, encoder, min_link, save_alignments, threads, cautious=False)
    pairs = linking.pairs(source, target, format, split, encoding)
    sources = _labelled("source", [first for first, _ in pairs], model, threads)
    targets = _labelled("target", [second for _, second in pairs], model, threads)
    linked = zip(sources, targets, linking.links(pairs), strict=True)
    return Alignment([match_pair(*each) for each in track(linked, "Matching", len(pairs))])


def _labelled(
    name: str, side: list[Sentence], model: Model | None, threads: int | None
) -> Iterator[Sentence]:
    """Check a side now, and return an iterator that labels its unlabelled sentences."""
    bare = list(filter(_is_bare, side))
    if not bare or (model is None and any(sentence.frames is not None for sentence in side)):
        return iter(side)
    if model is None:
        raise WhodidError(
            f"the {name} is not labelled with frames",
            "Give a `model` that knows its language, such as the bundled English one",
            side[0].place and Place(side[0].place.file),
        )
    labelled = model.label(bare, threads=threads)
    return (next(labelled) if _is_bare(sentence) else sentence for sentence in side)


def _is_bare(sentence: Sentence) -> bool:
    return sentence.frames is None and bool(sentence.words)
