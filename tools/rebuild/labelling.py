"""The stages in which the teachers turn shards of text into lessons."""

import json
import logging
import pickle
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import whodid
from rebuild.accelerator import quick_labeller_in
from rebuild.lessons import best_labels, lessons_of
from rebuild.running import in_parallel
from rebuild.text import HELD_OUT, SHARDS
from rebuild.variants import Shares, clauses_of, variants_of
from whodid import Sentence
from whodid.families.encoder.examples import CERTAIN
from whodid.tasks.corpora.unlabelled import new_sentences

_SURE = 0.7

Verb = tuple[str, str]  # a lemma and a sense


def label_shards(folder: Path, text: Path, *teachers: Path, variants: Shares) -> None:
    """Label each shard that is not yet done, and for raw text some variants of it."""
    held_out = pickle.loads((text / HELD_OUT).read_bytes())

    def label_shard(shard: Path) -> None:
        labellers = list(map(quick_labeller_in, teachers))
        lessons = list(lessons_of(list(whodid.read(shard)), labellers))
        if shard.name.startswith("text"):
            clauses = [clause for lesson in lessons for clause in clauses_of(best_labels(lesson))]
            made = variants_of(clauses, variants, random.Random(shard.name))
            lessons += lessons_of(list(new_sentences(made, held_out)), labellers)
        counts = Counter(verb for lesson in lessons for verb in sure_verbs(lesson))
        (folder / f"{shard.name}.verbs.json").write_text(json.dumps(counts.most_common()))
        whodid.write(lessons, folder / shard.name)
        logging.info("Labelled %s.", shard.name)

    in_parallel(
        label_shard, [s for s in sorted(text.glob(SHARDS)) if not (folder / s.name).exists()]
    )


def sure_verbs(lesson: Sentence) -> Iterator[Verb]:
    """Yield the verbs of whose sense the teachers are sure."""
    for frame, senses in zip(lesson.frames, lesson.extra["senses"], strict=True):
        _, verb, _ = lesson.extra["marks"][frame.predicate.index]
        if verb > CERTAIN / 2 and any(chance > _SURE for *_, chance in senses):
            yield frame.predicate.lemma, frame.predicate.sense


def rare_verbs(lessons: Path, fewer_than: int) -> set[Verb]:
    """Return the senses that the lessons seldom hold, of verbs that have a commoner one."""
    counts: Counter[Verb] = Counter()
    for file in lessons.glob("*.verbs.json"):
        counts.update({tuple(verb): count for verb, count in json.loads(file.read_text())})
    commonest = dict(reversed([verb for verb, _ in counts.most_common()]))
    return {verb for verb, count in counts.items() if count < fewer_than} - set(commonest.items())
