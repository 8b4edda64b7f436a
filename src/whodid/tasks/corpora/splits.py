"""A corpus's train, dev and test files."""

import logging
from collections import Counter, defaultdict
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import write
from whodid.runtime.guard import reserve
from whodid.runtime.paths import FilePath, cannot_write

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")


class Splits:
    """The sentences of each split. All are collected first, so an error leaves no mixed corpus."""

    def __init__(self, folder: FilePath) -> None:
        self._folder = Path(folder)
        self._sentences: defaultdict[str, list[Sentence]] = defaultdict(list)
        self._left_out: defaultdict[str, Counter[str]] = defaultdict(Counter)
        if self._folder.is_dir():
            for split in SPLITS:
                reserve(self._folder / f"{split}.jsonl")

    def add(self, split: str, sentence: Sentence) -> None:
        self._sentences[split].append(sentence)

    def leave_out(self, split: str, cause: str) -> None:
        self._left_out[split][cause] += 1

    def write(self, source: FilePath, remedy: str) -> None:
        """Report and write each split. If one is empty, raise an error that names the source."""
        for split in SPLITS:
            sentences = self._sentences[split]
            predicates = sum(len(sentence.frames or ()) for sentence in sentences)
            log.info(
                "%s: %s sentences, %s predicates.", split, f"{len(sentences):,}", f"{predicates:,}"
            )
            report_left_out(self._left_out[split])
            if not sentences:
                cause = f"this gives no sentence of the {split} split"
                raise WhodidError(cause, remedy, Place(str(source)))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self._folder, error) from None
        for split in SPLITS:
            write(self._sentences[split], self._folder / f"{split}.jsonl")


def report_left_out(causes: Counter[str]) -> None:
    for cause, count in causes.most_common():
        log.info("  %s left out: %s.", f"{count:,}", cause)
