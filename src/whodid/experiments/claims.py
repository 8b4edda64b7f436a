"""The paper's claims, each as the difference between two settings' scores."""

from typing import NamedTuple

from whodid.experiments.config import Study
from whodid.experiments.plan import IG_B, IG_C, TABLE5, TABLE6, TABLE7, Setting, figure3
from whodid.roles.feature_sets import named_set


class Claim(NamedTuple):
    """A comparison of two settings.

    `paper` is the difference that the paper reports, as a mean over its languages.
    """

    what: str
    paper: str
    better: Setting
    worse: Setting
    measure: str
    worse_measure: str | None = None


def claims_of(study: Study) -> list[Claim]:
    """List the paper's claims, each with the two settings of this study that test it."""
    gold, parsed, joint = (Setting(syntax, IG_C) for syntax in ("gold", "supervised", "joint"))
    dmv_c, dmv = Setting("dmv+c/clusters", IG_C), Setting("dmv/clusters", IG_C)
    language_set, curve, verbs = study.own_features or "", figure3(study), TABLE5["IG_C"]

    def f1(what: str, paper: str, better: Setting, worse: Setting) -> Claim:
        return Claim(f"Table 4: {what}", paper, better, worse, "with_senses")

    def removing(layer: str, paper: str, before: str) -> Claim:
        what = f"Table 6: removing {layer.lower()}"
        return Claim(what, paper, TABLE6[layer], TABLE6[before], "arguments")

    def uas(better: str, worse: str, paper: str) -> Claim:
        return Claim(f"Table 7: {better} over {worse}", paper, TABLE7[better], TABLE7[worse], "uas")

    def of(setting: Setting, features: str) -> Setting:
        return setting._replace(features=features)

    # The paper claims this of Björkelund's sets alone. Zhao's, for Catalan, beats IG_B by 7.8.
    rival = language_set if (named_set(language_set) or "").startswith(IG_B) else ""
    smallest = min(study.curve, default=None)
    return [
        f1("gold trees over a parser's", "+7.0", gold, parsed),
        f1("a parser's trees over marginalized ones", "+5.6", parsed, joint),
        f1("marginalized over DMV+C", "+2.4", joint, dmv_c),
        f1("marginalized over DMV", "+3.2", joint, dmv),
        f1("DMV+C over DMV", "+0.8", dmv_c, dmv),
        f1("IG_C over IG_B, with a parser", "+2.4", parsed, of(parsed, IG_B)),
        f1("IG_C over IG_B, marginalized", "+0.1", joint, of(joint, IG_B)),
        f1("IG_C over IG_B, with DMV+C", "+4.5", dmv_c, of(dmv_c, IG_B)),
        f1(
            "the language's own over IG_B, with a parser",
            "+2.0",
            of(parsed, language_set),
            of(parsed, IG_B),
        ),
        f1("IG_B over the language's own, with DMV+C", "+0.5", of(dmv_c, IG_B), of(dmv_c, rival)),
        Claim(
            "Table 5: oracle spans over the model's",
            "+37.0",
            verbs,
            verbs,
            "oracle_spans",
            "own_spans",
        ),
        removing("Trees", "-7.5", "Nothing"),
        removing("Morphology", "-1.4", "Trees"),
        removing("Tags", "-4.3", "Morphology"),
        removing("Lemmas", "+0.6", "Tags"),
        *(
            Claim(
                f"Figure 3: joint over DMV+C, {when}",
                "above 0",
                curve["Joint", size],
                curve["DMV+C", size],
                "arguments",
            )
            for when, size in (("fewest sentences", smallest), ("all sentences", None))
        ),
        uas("Supervised", "Marginalized, IG_B", "+36.9"),
        uas("Marginalized, IG_B", "Marginalized, IG_C", "+6.4"),
        uas("Marginalized, IG_C", "DMV+C (clusters)", "+3.6"),
        uas("DMV+C (clusters)", "DMV (clusters)", "+18.1"),
        uas("DMV+C (tags)", "DMV (tags)", "+7.3"),
        uas("DMV (tags)", "DMV (clusters)", "+8.1"),
    ]
