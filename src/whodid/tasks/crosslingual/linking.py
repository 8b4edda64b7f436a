"""Getting the links between the words of sentence pairs: given, or computed."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from whodid.core.errors import WhodidError
from whodid.runtime.files import write_text
from whodid.runtime.guard import note_read, reserve
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.tasks.crosslingual.aligner import Confidences, computed_links
from whodid.tasks.crosslingual.links import Alignments, Links, checked_links, pharaoh, read_links
from whodid.tasks.crosslingual.parallel import Pair, Side, describe, read_pairs

logger = logging.getLogger(__name__)

_SURE = 0.4  # A link with at least this confidence is sure.
# A translation has sure links for this share of its words. Unrelated text has half that.
_LEAST_LINKED = 0.35
# A warning is given if a larger share of pairs is dissimilar than free translation explains.
_MOST_UNLIKE = 0.1


@dataclass(frozen=True)
class Linking:
    """Where links come from: `alignments`, or else an encoder.

    If `cautious`, a wrong link is worse than a missing one: by default only sure links are kept,
    and a pair that does not look like a translation gets none.
    """

    alignments: Alignments | None
    encoder: str | None
    least: float | None
    save: FilePath | None
    threads: int | None
    cautious: bool

    def __post_init__(self) -> None:
        if self.alignments is not None and (self.encoder is not None or self.least is not None):
            raise WhodidError(
                "`encoder` and `min_link` are for computing alignments, and these are given",
                "Leave them out, or leave out `alignments`",
            )
        check_share("min_link", self.least or 0)

    def pairs(
        self,
        source: Side,
        target: Side,
        format: str | None,
        split: str | None,
        encoding: str | None,
    ) -> list[Pair]:
        if sum(isinstance(f, str) and f == "-" for f in (source, target, self.alignments)) > 1:
            raise WhodidError("standard input can be read only once", "Give - for one file at most")
        if self.encoder:
            for file in Path(self.encoder).glob("*"):
                note_read(file)  # Transformers opens these files itself.
        if self.save is not None:
            reserve(self.save)
        aligned = self.alignments is not None
        return read_pairs(
            source, target, format=format, split=split, aligned=aligned, encoding=encoding
        )

    def links(self, pairs: Sequence[Pair]) -> list[Links]:
        with ExitStack() as stack:
            out = None if self.save is None else stack.enter_context(write_text(self.save))
            if self.alignments is None:
                found = self._compute(pairs)
            elif isinstance(self.alignments, str | os.PathLike):
                found = read_links(self.alignments, pairs)
            else:
                found = checked_links(self.alignments, pairs)
            if out is not None:
                out.writelines(pharaoh(links) + "\n" for links in found)
        return found

    def _compute(self, pairs: Sequence[Pair]) -> list[Links]:
        computed = computed_links(pairs, self.encoder, self.threads)
        found = list(track(computed, "Aligning words", len(pairs)))
        unlike = [index for index, pair in enumerate(pairs) if _is_unlike(pair, found[index])]
        if len(unlike) > _MOST_UNLIKE * len(pairs):
            logger.warning(
                "%s of %s pairs do not look like translations; the first is %s. Check that the "
                "sides are in step, and that the encoder knows both languages.",
                *(f"{len(unlike):,}", f"{len(pairs):,}", describe(pairs, unlike[0] + 1)),
            )
        if self.cautious:
            for index in unlike:
                found[index] = {}
        least = self.least
        if least is None:
            least = _SURE if self.cautious else 0.0
        return [frozenset(link for link in links if links[link] >= least) for links in found]


def _is_unlike(pair: Pair, links: Confidences) -> bool:
    sure = sum(confidence >= _SURE for confidence in links.values())
    return bool(links) and 2 * sure < _LEAST_LINKED * sum(len(side.words) for side in pair)


def check_share(option: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise WhodidError(f"`{option}` cannot be {value}", "Give a number from 0 to 1")
