"""Converting files, with the heads or spans that the output needs taken from their trees."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import tee

from whodid.core.sentence import Sentence
from whodid.formats.registry import HEAD_FORMATS, SPAN_FORMATS
from whodid.roles.head_rules import HeadRules, head_rules, language_of, with_dependencies
from whodid.roles.subtrees import heads_to_spans, spans_to_heads
from whodid.tasks.jobs.shards import Done, Shard, parsed
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.jobs.stream import Job, file_shards

logger = logging.getLogger(__name__)

_head_rules = cache(head_rules)


@dataclass(frozen=True)
class Converting:
    """Give a shard's sentences the heads or spans that the output's format needs.

    The user's `rules` apply to every sentence. Those of the trees' `language` apply only to
    sentences that lack heads.
    """

    format: str
    rules: HeadRules | None
    language: str | None = None

    def __call__(self, sentences: list[Sentence]) -> list[Sentence]:
        if self.rules or self.language:
            rules = self.rules or _head_rules(self.language)
            sentences = [
                with_dependencies(s, rules) if self.rules or _lacks_heads(s) else s
                for s in sentences
            ]
        if self.format not in HEAD_FORMATS + SPAN_FORMATS:
            return sentences
        supply = heads_to_spans if self.format in SPAN_FORMATS else spans_to_heads
        return [supply(sentence) if sentence.heads else sentence for sentence in sentences]


def _lacks_heads(sentence: Sentence) -> bool:
    return sentence.heads is None and bool(sentence.phrases and sentence.tags)


def converting_job(
    files: Sequence[str],
    reading: Reading,
    format: str,
    rules: str | None,
    cores: int,
    rejects: str | None,
) -> Job:
    shards = file_shards(files, reading)
    language = None
    if rules is None and format in HEAD_FORMATS:
        shards, ahead = tee(shards)
        language = _language_of_trees(ahead)
    step = Converting(format, None if rules is None else head_rules(rules), language)
    return Job(shards, step, ("Converting", "Converted"), cores, rejects)


def _language_of_trees(shards: Iterator[Shard]) -> str | None:
    """Detect the language of the trees from the first shard that has sentences."""
    for shard in shards:
        if sentences := [item.sentence for item in parsed(shard, Done())]:
            language = language_of(sentences)
            if any(map(_lacks_heads, sentences)):
                logger.info("Head rules: %s.", language)
            return language
    return None
