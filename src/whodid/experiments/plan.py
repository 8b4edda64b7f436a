"""The settings that each table needs. Tables share a run wherever their settings agree."""

from collections.abc import Iterator
from typing import NamedTuple

from whodid.experiments.config import Study

IG_C, IG_B = "coarse", "bjorkelund"
ALL_LAYERS = "lemma,pos,morph"


class Setting(NamedTuple):
    """The options of one model to train and score.

    `syntax` is gold, supervised, joint, a grammar such as `dmv+c/clusters`, next or previous.
    """

    syntax: str
    features: str | None = None  # If this is None, only the trees are scored.
    use: str = ALL_LAYERS  # as far as the corpus has them
    size: int | None = None  # of the training set, in sentences
    verbs_only: bool = False

    @property
    def trees(self) -> "Setting":
        """A key that is equal for settings that can share their trees."""
        return self if self.syntax in ("gold", "joint") else self._replace(features=None)


def table4(study: Study) -> dict[tuple[str, str], Setting]:
    """Return the setting for each row of Table 4, keyed by syntax and feature set."""
    language_sets = [study.own_features] if study.own_features else []
    syntaxes = {
        "Gold": ("gold", []),
        "Supervised": ("supervised", language_sets),
        "Marginalized": ("joint", []),
        "DMV+C (clusters)": ("dmv+c/clusters", language_sets),
        "DMV (clusters)": ("dmv/clusters", []),
    }
    names = {IG_C: "IG_C", IG_B: "IG_B"}
    return {
        (row, names.get(features, "The language's own")): Setting(syntax, features)
        for row, (syntax, more) in syntaxes.items()
        for features in (IG_C, IG_B, *more)
    }


TABLE5 = {
    "IG_C": Setting("joint", IG_C, verbs_only=True),
    "IG_B": Setting("joint", IG_B, verbs_only=True),
}
TABLE6 = {
    "Nothing": Setting("supervised", IG_C),
    "Trees": Setting("joint", IG_C),
    "Morphology": Setting("joint", IG_C, "lemma,pos"),
    "Tags": Setting("joint", IG_C, "lemma"),
    "Lemmas": Setting("joint", IG_C, "none"),
}
TABLE7 = {
    "Supervised": Setting("supervised"),
    "DMV (tags)": Setting("dmv/tags"),
    "DMV (clusters)": Setting("dmv/clusters"),
    "DMV+C (tags)": Setting("dmv+c/tags"),
    "DMV+C (clusters)": Setting("dmv+c/clusters"),
    "Marginalized, IG_C": Setting("joint", IG_C),
    "Marginalized, IG_B": Setting("joint", IG_B),
    "Attach to the next word": Setting("next"),
    "Attach to the previous word": Setting("previous"),
}
CURVES = {"Joint": "joint", "DMV+C": "dmv+c/clusters"}


def figure3(study: Study) -> dict[tuple[str, int | None], Setting]:
    """Return the setting for each point of Figure 3, keyed by system and training size."""
    return {
        (name, size): Setting(syntax, IG_C, "none", size)
        for name, syntax in CURVES.items()
        for size in (*sorted(study.curve), None)
    }


def settings_of(study: Study) -> Iterator[Setting]:
    """Yield each setting that the study's parts need, once."""
    parts = {
        "table4": table4(study).values(),
        "table5": TABLE5.values() if study.spans else (),
        "table6": TABLE6.values(),
        "figure3": figure3(study).values(),
        "table7": TABLE7.values(),
    }
    yield from dict.fromkeys(setting for part in study.parts for setting in parts[part])
