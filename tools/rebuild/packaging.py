"""The last stages of a ready model: calibrating it, and putting it and its figures in place."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

import whodid
from rebuild.corpora import SETS, gold
from rebuild.distillation import SOME_ROLE
from rebuild.fitting import labeller_in, model_of
from rebuild.running import MODEL
from rebuild.text import ROOT
from whodid import Sentence
from whodid.families.encoder.tuning import calibrated, with_thresholds
from whodid.models import ready
from whodid.tasks.events.calibration import fit_row_calibration

READY = ROOT / "src/whodid/ready"
CARD = ROOT / "docs/models.md"
_CARD_TABLE = re.compile(r"(<!-- (\w+) figures -->\n\n)(.*?)(?=\n\n<!-- end of figures -->)", re.S)
_HEADLINES = {"EWT": "EWT", "MASC": "MASC", "examples": "The frame files' examples"}

GOLD_CREDIT = (
    "Trained on PropBank's annotation of the English Web Treebank and of MASC "
    "(https://github.com/propbank/propbank-release), on the examples in PropBank's frame files, on "
    "UD English-EWT (https://github.com/UniversalDependencies/UD_English-EWT) and on the "
    "factuality judgements of Universal Decompositional Semantics (White et al., 2020), whose "
    "annotations are under CC BY-SA 4.0."
)


def calibrate(folder: Path, trained: Path, corpora: Path, *, credit: str) -> None:
    """Set the thresholds and calibrate the probabilities of arguments and of rows, all on dev."""
    dev = gold(corpora, *(f"{name}-dev" for name in SETS))
    labeller = calibrated(with_thresholds(labeller_in(trained), dev, None), dev)
    model = model_of(labeller, credit=credit)
    weights = fit_row_calibration(model, gold(corpora, "ewt-dev"))
    model.with_row_calibration(weights).save(folder / MODEL)


def calibrate_multilingual(
    folder: Path, trained: Path, projected: Path, *, thresholds: tuple[float, float], credit: str
) -> None:
    """Calibrate on the roles that were projected to the held-out languages.

    The `thresholds` are those of a role and of a predicate.
    """
    lessons = (lesson for file in sorted(projected.glob("dev-*")) for lesson in whodid.read(file))
    labeller, (for_roles, for_predicates) = labeller_in(trained), thresholds
    decoder = replace(labeller.decoder, threshold=for_roles)
    labeller = replace(labeller, decoder=decoder, predicate_threshold=for_predicates)
    labeller = replace(labeller, lone_predicate_threshold=for_predicates / 2)
    dev = list(map(_with_known_roles, lessons))
    model_of(calibrated(labeller, dev), credit=credit).save(folder / MODEL)


def _with_known_roles(lesson: Sentence) -> Sentence:
    frames = [
        replace(frame, arguments=tuple(a for a in frame.arguments if a.role != SOME_ROLE))
        for frame in lesson.frames
    ]
    return replace(lesson, frames=tuple(frames))


def package_multilingual(folder: Path, finished: Path, scored: Path) -> None:
    figures = json.loads((scored / "figures.json").read_text())
    scores = {name: figures[f"{name}, predicates given"]["F1"] for name in ("EWT", "Finnish")}
    _put_in_place(finished, "multilingual", match="head", scores=scores, figures=figures)


def package_english(folder: Path, finished: Path, scored: Path, *, ready_name: str) -> None:
    figures = json.loads((scored / "figures.json").read_text())
    scores = {
        name: figures[f"{title}, predicates given"]["Argument spans, F1"]
        for name, title in _HEADLINES.items()
    }
    _put_in_place(finished, ready_name, match="span", scores=scores, figures=figures)


def _put_in_place(finished: Path, name: str, **measured: Any) -> None:
    """Replace the ready model of this name, its entry in the catalogue and its card's figures."""
    model = whodid.load(finished / MODEL)
    model.save(READY / name)
    base = model.stages[0].network.weights.base
    entry = {
        "name": name,
        "languages": [model.language],
        "megabytes": _megabytes(*(READY / name).iterdir()),
        "download_megabytes": _megabytes(*filter(None, (base.file, base.tokenizer_file)))
        if base
        else 0,
        "licence": "CC BY-SA 4.0",
        **measured,
    }
    with FileLock(finished.parent / "catalogue.lock"):
        others = [listed for listed in ready.catalogue() if listed["name"] != name]
        catalogue = sorted([entry, *others], key=lambda listed: listed["name"])
        (READY / "models.json").write_text(json.dumps(catalogue, indent=2) + "\n")
        CARD.write_text(card_with_figures(CARD.read_text("utf-8"), catalogue), "utf-8")


def _megabytes(*files: Path) -> int:
    return round(sum(file.stat().st_size for file in files) / 1e6)


def card_with_figures(card: str, catalogue: list[dict[str, Any]]) -> str:
    """Return the card with the table of the English models and that of the multilingual one."""
    columns = {entry["name"]: entry["figures"] for entry in catalogue if "figures" in entry}
    tables = {}
    if by_corpus := columns.pop("multilingual", None):
        names = list(next(iter(by_corpus.values())))
        rows = [
            [title, *(f"{row[name]:.1f}" for name in names)] for title, row in by_corpus.items()
        ]
        tables["multilingual"] = _table(names, rows)
    rows = []
    for title, figures in next(iter(columns.values()), {}).items():
        rows.append([f"**{title}**", *[""] * len(columns)])
        rows += [[name, *(f"{c[title][name]:.1f}" for c in columns.values())] for name in figures]
    tables["English"] = _table([f"`{name}`" for name in columns], rows)
    return _CARD_TABLE.sub(lambda found: found[1] + tables.get(found[2], found[3]), card)


def _table(titles: list[str], rows: list[list[str]]) -> str:
    lines = [["", *titles], ["---"] * (len(titles) + 1), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
