"""Getting the links between the words of sentence pairs: given, or computed."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from whodid.core.errors import WhodidError
from whodid.core.files import FilePath, write_text
from whodid.core.progress import track
from whodid.crosslingual.aligner import LEAST_LINK, Aligner
from whodid.crosslingual.links import Alignments, Links, checked_links, pharaoh, read_links
from whodid.crosslingual.parallel import Pair, Side, describe, read_pairs

logger = logging.getLogger(__name__)

ENCODER = "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True, kw_only=True)
class Linking:
    """Where links come from: `alignments`, or else an encoder."""

    alignments: Alignments | None
    encoder: str | None
    least: float | None
    save: FilePath | None
    threads: int | None

    def __post_init__(self) -> None:
        if self.alignments is not None and (self.encoder is not None or self.least is not None):
            raise WhodidError(
                "--encoder and --min-link are for computing alignments, and these are given",
                "Leave them out, or leave out --alignments",
            )
        check_share("min-link", self.least or 0)

    def pairs(
        self, source: Side, target: Side, format: str | None, split: str | None
    ) -> list[Pair]:
        if sum(isinstance(f, str) and f == "-" for f in (source, target, self.alignments)) > 1:
            raise WhodidError("standard input can be read only once", "Give - for one file at most")
        aligned = self.alignments is not None
        return read_pairs(source, target, format=format, split=split, aligned=aligned)

    def links(self, pairs: Sequence[Pair]) -> list[Links]:
        with ExitStack() as stack:
            # Opened first, so that a bad path costs no work.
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
        aligner = Aligner(self.encoder or ENCODER, self.threads)
        least = LEAST_LINK if self.least is None else self.least
        found = list(track(aligner.links(pairs, least), "Aligning words", len(pairs)))
        if unlike := [number for number, links in enumerate(found, 1) if links is None]:
            logger.warning(
                f"{len(unlike):,} of {len(pairs):,} pairs do not look like translations and get "
                "no links; the first is %s. If they are many, check that the sides are in step "
                "and that the encoder knows both languages.",
                describe(pairs, unlike[0]),
            )
        return [links or frozenset() for links in found]


def check_share(option: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise WhodidError(f"--{option} cannot be {value}", "Give a number from 0 to 1")
