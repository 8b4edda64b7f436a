"""Analyse a system's errors by confused roles, by distance, and by the F1 that each kind costs."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

from whodid.core.sentence import Argument, Frame, Sentence
from whodid.core.spelling import CONTINUATION
from whodid.metrics.counts import Counts
from whodid.metrics.matching import scored_pairs
from whodid.metrics.oracle import extent, fixes, kinds
from whodid.metrics.pairing import paired_sentences
from whodid.metrics.report import table
from whodid.metrics.role_maps import Renamer, RoleMap
from whodid.metrics.rules import Item, choose_rules
from whodid.metrics.scores import Method

_DISTANCES = {"0-1": 1, "2-3": 3, "4-7": 7, "8-15": 15, "16+": 10**9}  # in words, each up to this
_CONFUSIONS_SHOWN = 15


class Case(NamedTuple):
    """A frame with an error."""

    number: int  # of its sentence, from 1
    sentence: Sentence
    gold: Frame | None
    system: Frame | None


class ErrorAnalysis:
    """Builds the error tables. `cases` maps each table row to the frames that it counts."""

    def __init__(
        self,
        gold: Iterable[Sentence],
        system: Iterable[Sentence],
        method: Method,
        role_map: RoleMap | None,
    ) -> None:
        self._rules = choose_rules(method.rules, method.match, method.charge_invented)
        self._match, self._renamer = method.match, Renamer(role_map)
        self._by_distance: dict[str, Counts] = dict.fromkeys(_DISTANCES, Counts())
        self._confusions: Counter[tuple[str, str]] = Counter()
        self._changes: dict[str, list[Counts]] = {kind: [] for kind in kinds(method.match)}
        self.cases: dict[Hashable, list[Case]] = defaultdict(list)
        for number, pair in enumerate(paired_sentences(gold, system), 1):
            expected, given = self._renamer.both(*pair)
            for frames in scored_pairs(expected, given, self._rules, method.verbs_only) or ():
                if frames[0] is not None or method.charge_invented:
                    self._add(Case(number, expected, *frames))

    def _add(self, case: Case) -> None:
        gold, system = (self._rules.items(side, self._match) for side in (case.gold, case.system))
        frame = case.gold or case.system
        assert frame is not None
        rows: set[Hashable] = set()
        for item in gold | system:
            name = _distance(item, frame.predicate.index)
            self._by_distance[name] += Counts(
                int(item in gold & system), int(item in system), int(item in gold)
            )
            if item not in gold & system:
                rows.add(name)
        for kind, (wrong, right) in fixes(gold, system, self._match):
            self._changes[kind].append(Counts(len(right), len(right) - len(wrong), 0))
            rows.add(kind)
            if kind == "fix labels":
                pair = self._renamer.spelled(right[0][0]), self._renamer.spelled(wrong[0][0])
                self._confusions[pair] += 1
                rows.add(pair)
        for row in rows:
            self.cases[row].append(case)

    def marks(self, case: Case) -> tuple[dict[Argument, str], dict[Argument, str]]:
        """Say what is wrong with each argument that only the gold, or only the system, has."""
        gold, system = (self._rules.items(f, self._match) for f in (case.gold, case.system))
        missed, wrong = gold - system, system - gold
        gold_marks = dict.fromkeys(missed, "missed")
        system_marks = {item: _fault(item, missed, self._match) for item in wrong}
        return _by_argument(case.gold, gold_marks), _by_argument(case.system, system_marks)

    def to_dict(self) -> dict[str, Any]:
        def sentences(row: Hashable) -> list[int]:
            return sorted({case.number for case in self.cases.get(row, ())})

        total = sum(self._by_distance.values(), Counts())
        oracle = [{"fix": "none", "f1": total.f1, "count": 0, "sentences": []}]
        for kind, changes in self._changes.items():
            total = sum(changes, total)
            f1 = 100.0 if total.perfect else total.f1
            oracle.append(
                {"fix": kind, "f1": f1, "count": len(changes), "sentences": sentences(kind)}
            )
        confusions = sorted(self._confusions.items(), key=lambda pair: (-pair[1], pair[0]))
        return {
            "confusions": [
                {"gold": pair[0], "system": pair[1], "count": count, "sentences": sentences(pair)}
                for pair, count in confusions
            ],
            "by_distance": [
                {"distance": name}
                | {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
                | asdict(counts)
                | {"sentences": sentences(name)}
                for name, counts in self._by_distance.items()
                if counts != Counts()
            ],
            "oracle": oracle,
        }


def _fault(item: Item, missed: set[Item], match: str) -> str:
    role, place = item
    if any(place == other_place for _, other_place in missed):
        return "wrong role"
    return f"wrong {match}" if any(role == other_role for other_role, _ in missed) else "extra"


def _by_argument(frame: Frame | None, marks: dict[Item, str]) -> dict[Argument, str]:
    """Give each argument the mark of its item, which is a head or the pieces of a span."""

    def is_of(argument: Argument, item: Item) -> bool:
        role, place = item
        if isinstance(place, tuple):
            return argument.role.removeprefix(CONTINUATION) == role and argument.span in place
        return (argument.role, argument.head) == item

    arguments = frame.arguments if frame else ()
    return {a: mark for a in arguments for item, mark in marks.items() if is_of(a, item)}


def _distance(item: Item, predicate: int) -> str:
    """Return the bin for the distance from the predicate to the argument's nearest word."""
    start, end = extent(item)
    words = max(start - predicate, predicate - (end - 1), 0)
    return list(_DISTANCES)[bisect_left(list(_DISTANCES.values()), words)]


def errors_as_text(figures: dict[str, Any]) -> str:
    """Format the result of `ErrorAnalysis.to_dict()` as plain-text tables."""
    confused = [
        [*(repr(row[side])[1:-1] for side in ("gold", "system")), row["count"]]
        for row in figures["confusions"][:_CONFUSIONS_SHOWN]
    ]
    by_distance = ("distance", "precision", "recall", "f1", "gold")
    tables = {
        ("After each fix, in turn", "F1", "Errors"): [
            [row["fix"], row["f1"], row["count"]] for row in figures["oracle"]
        ],
        ("Words from the predicate", "Precision", "Recall", "F1", "Gold"): [
            [row[name] for name in by_distance] for row in figures["by_distance"]
        ],
        ("Gold role", "Taken for", "Times"): confused,
    }
    return "\n\n".join(table(header, rows) for header, rows in tables.items() if rows)
