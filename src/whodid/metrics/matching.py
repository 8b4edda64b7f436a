"""Score a system in one pass over the gold and system sentences, counting what matches."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import starmap

import numpy as np

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Sentence
from whodid.core.tags import is_verb
from whodid.metrics.attachment import AttachmentTally
from whodid.metrics.counts import Counts, accuracy
from whodid.metrics.pairing import paired_frames, paired_sentences
from whodid.metrics.role_maps import Renamer, RoleMap
from whodid.metrics.rules import Rules, choose_rules, first_lacking
from whodid.metrics.scores import FRAME_MEASURES, RESAMPLED, Method, Scores

FramePair = tuple[Frame | None, Frame | None]


def score(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    *,
    match: str | None = None,
    rules: str = "conll09",
    charge_invented: bool | None = None,
    verbs_only: bool = False,
    role_map: RoleMap | None = None,
) -> Scores:
    """Score a system's sentences against the same sentences with gold frames. Both stream.

    Args:
        match: `head` or `span`. By default, what every argument on both sides has; if that is
            both, heads (under `conll05` and `conll12`, spans).
        rules: whose conventions to follow: `conll09`, `conll08`, `conll08+su` (support
            predicates and arguments count), `conll05` or `conll12`.
        charge_invented: whether a predicate that the gold lacks, and its arguments, count
            against precision. By default they do, except under the `conll05` rules.
        verbs_only: leave out, on both sides, predicates whose gold tag is not a verb's.
        role_map: new names for roles on both sides, as a dict or a file of pairs. The usual
            spellings (`A0`, `ARG0`, `PBArg_0`) need none.
    """
    scoring = Scoring(match, rules, charge_invented, verbs_only, role_map)
    scoring.add(gold, system)
    return scoring.result()


class Scoring:
    """The running totals of `score`. Totals for consecutive parts of a corpus can be merged."""

    def __init__(
        self,
        match: str | None,
        rules: str,
        charge_invented: bool | None,
        verbs_only: bool,
        role_map: RoleMap | None,
    ) -> None:
        self._rules, self._verbs_only = choose_rules(rules, match, charge_invented), verbs_only
        self._renamer = Renamer(role_map)
        # Whether the files allow matching by head or by span is known only at their end, so both
        # tallies are kept until one meets an argument that it cannot match.
        self._tallies = {way: _Tally(self._rules, way) for way in self._rules.matches}
        self._obstacles: dict[str, WhodidError] = {}
        self._sentences = self._unannotated = self.words = 0

    def add(self, gold: Iterable[Sentence], system: Iterable[Sentence], before: int = 0) -> None:
        for expected, given in starmap(self._renamer.both, paired_sentences(gold, system, before)):
            self._sentences += 1
            self._unannotated += expected.frames is None
            self.words += len(expected.words)
            pairs = scored_pairs(expected, given, self._rules, self._verbs_only)
            for way, tally in list(self._tallies.items()):
                if pairs and (obstacle := _obstacle(pairs, way, expected, given)):
                    self._give_up(way, obstacle)
                else:
                    tally.add(expected, given, pairs)

    def _give_up(self, way: str, obstacle: WhodidError) -> None:
        self._obstacles.setdefault(way, obstacle)
        self._tallies.pop(way, None)
        if not self._tallies:
            raise _unmatchable(list(self._obstacles.values()))

    def absorb(self, later: "Scoring") -> None:
        for way, obstacle in later._obstacles.items():
            self._give_up(way, obstacle)
        for way, tally in self._tallies.items():
            tally.absorb(later._tallies[way])
        self._renamer.absorb(later._renamer)
        self._sentences += later._sentences
        self._unannotated += later._unannotated

    def result(self) -> Scores:
        tally, renamer = next(iter(self._tallies.values())), self._renamer
        syntax, without_punctuation = (each.result() for each in tally.trees)
        copied_trees = tally.trees[0].is_copied
        if self._sentences == self._unannotated and syntax is None:
            copied = ", and the system's trees are the gold's own" if copied_trees else ""
            raise WhodidError(
                f"the gold has no role annotation{copied}"
                if self._sentences
                else "there are no sentences to score",
                "Give the file with the right frames first, and the system's output second",
            )
        roles: defaultdict[str, Counts] = defaultdict(Counts)
        for role, counts in tally.roles.items():
            roles[renamer.spelled(role)] += counts
        return Scores(
            **{name: tally.totals[name] for name in FRAME_MEASURES},
            roles=dict(sorted(roles.items())),
            syntax=syntax,
            syntax_without_punctuation=without_punctuation,
            copied_trees=copied_trees,
            method=Method(
                match=tally.match,
                rules=self._rules.name,
                charge_invented=self._rules.charge_invented,
                verbs_only=self._verbs_only,
                role_map=renamer.checksum,
                respelled=renamer.respelled,
            ),
            mapped_roles=dict(sorted(renamer.mapped.items())),
            sentences=self._sentences - self._unannotated,
            unannotated=self._unannotated,
            _by_sentence=np.array(tally.by_sentence, np.int64).reshape(-1, len(RESAMPLED), 3),
        )


def scored_pairs(
    gold: Sentence, system: Sentence, rules: Rules, verbs_only: bool
) -> list[FramePair] | None:
    """Pair up the frames that the rules score, or return None if the gold is not annotated."""
    if gold.frames is None:
        return None

    def is_scored(frame: Frame) -> bool:
        if not verbs_only:
            return rules.scored(frame)
        if gold.tags is None:
            raise WhodidError(
                "scoring verbs only needs the gold's part-of-speech tags, and it has none",
                "Use a gold file with tags, or score all predicates",
                gold.place,
            )
        return rules.scored(frame) and is_verb(gold.tags[frame.predicate.index])

    expected, given = (list(filter(is_scored, side.frames or ())) for side in (gold, system))
    return list(paired_frames(expected, given, by_lemma=rules.pair_by_lemma))


def _obstacle(
    pairs: list[FramePair], match: str, gold: Sentence, system: Sentence
) -> WhodidError | None:
    for pair in pairs:
        for side, frame, sentence in zip(("gold", "system"), pair, (gold, system), strict=True):
            if frame is not None and (role := first_lacking(frame, match)) is not None:
                return WhodidError(
                    f"the {side}'s argument {role} has no {match}",
                    f"Match by {'span' if match == 'head' else 'head'}, "
                    f"or give files in which every argument has a {match}",
                    sentence.place,
                )
    return None


def _unmatchable(obstacles: list[WhodidError]) -> WhodidError:
    if len(obstacles) == 1:
        return obstacles[0]
    first, last = obstacles
    where = "" if first.place is None else f" ({first.place})"
    return WhodidError(
        f"{last.cause}, and {first.cause}{where}, so arguments match neither way",
        "Give two files with heads, or two with spans; JSON Lines output holds both",
        last.place,
    )


class _Tally:
    """Running totals for one way of matching."""

    def __init__(self, rules: Rules, match: str) -> None:
        self.rules = rules
        self.match = match
        self.totals: defaultdict[str, Counts] = defaultdict(Counts)
        self.roles: defaultdict[str, Counts] = defaultdict(Counts)
        self.by_sentence = array("q")
        self.trees = AttachmentTally(punctuation=True), AttachmentTally(punctuation=False)

    def add(self, gold: Sentence, system: Sentence, pairs: list[FramePair] | None) -> None:
        frames_right = None if pairs is None else self._add_frames(pairs)
        for trees in self.trees:
            trees.add(gold, system, frames_right)

    def absorb(self, later: "_Tally") -> None:
        for ours, others in (self.totals, later.totals), (self.roles, later.roles):
            for name, counts in others.items():
                ours[name] += counts
        self.by_sentence += later.by_sentence
        for trees, more in zip(self.trees, later.trees, strict=True):
            trees.absorb(more)

    def _add_frames(self, pairs: list[FramePair]) -> bool:
        """Count one sentence's frames, and tell whether all of them are right."""
        here: defaultdict[str, Counts] = defaultdict(Counts)
        for gold, system in pairs:
            for name, counts in self._compare(gold, system).items():
                here[name] += counts
        right = here["propositions"].perfect
        here["exact_sentences"] = accuracy(right, 1)
        for name, counts in here.items():
            self.totals[name] += counts
        for name in RESAMPLED:
            self.by_sentence.extend((here[name].correct, here[name].system, here[name].gold))
        return right

    def _compare(self, gold: Frame | None, system: Frame | None) -> dict[str, Counts]:
        def predicate(right: bool) -> Counts:
            return Counts(int(right), int(system is not None), int(gold is not None))

        if gold is None and not self.rules.charge_invented:
            return {"predicates": predicate(False)}
        found = sense_right = sense_known = same_words = False
        if gold is not None and system is not None:
            found = True
            sense_known = gold.predicate.sense is not None
            sense_right = self.rules.same_sense(gold.predicate.sense, system.predicate.sense)
            same_words = set(gold.predicate.particles) == set(system.predicate.particles)

        expected, given = self.rules.items(gold, self.match), self.rules.items(system, self.match)
        for item in expected | given:
            in_gold, in_system = item in expected, item in given
            self.roles[item[0]] += Counts(int(in_gold and in_system), int(in_system), int(in_gold))
        places = Counter(place for _, place in expected) & Counter(place for _, place in given)
        labelled = Counts(len(expected & given), len(given), len(expected))
        unlabelled = Counts(places.total(), len(given), len(expected))
        sense_accepted = sense_right or not self.rules.proposition_needs_sense
        return {
            "arguments": labelled,
            "with_senses": labelled + predicate(sense_right),
            "unlabelled": unlabelled,
            "unlabelled_with_predicates": unlabelled + predicate(found),
            "predicates": predicate(found),
            "predicates_with_particles": predicate(same_words),
            "senses": accuracy(sense_known and sense_right, int(sense_known)),
            "propositions": predicate(found and sense_accepted and labelled.perfect),
        }
