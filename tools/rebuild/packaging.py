"""The last stages of a ready model: calibrating it, and putting it and its figures in place."""

import json
import re
from pathlib import Path
from typing import Any

import whodid
from rebuild.corpora import SETS, gold
from rebuild.fitting import labeller_in, model_of
from rebuild.running import MODEL
from rebuild.text import ROOT
from whodid.families.encoder.tuning import calibrated, with_thresholds
from whodid.tasks.events.calibration import fit_row_calibration

READY = ROOT / "src/whodid/ready"
CARD = ROOT / "docs/models.md"
_CARD_TABLE = re.compile(r"(?<=<!-- figures -->\n\n).*?(?=\n\n<!-- end of figures -->)", re.S)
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


def package_multilingual(folder: Path, trained: Path, *, credit: str) -> None:
    """Its figures come from benchmarks/new_language.py, which also trains it further."""
    model_of(labeller_in(trained), credit=credit).save(READY / "multilingual")


def package_english(folder: Path, finished: Path, scored: Path, *, ready_name: str) -> None:
    """Replace the ready model of this name, its entry in the catalogue and its card's figures."""
    model = whodid.load(finished / MODEL)
    model.save(READY / ready_name)
    figures = json.loads((scored / "figures.json").read_text())
    base = model.stages[0].network.weights.base
    entry = {
        "name": ready_name,
        "languages": ["en"],
        "megabytes": _megabytes(*(READY / ready_name).iterdir()),
        "download_megabytes": _megabytes(base.on_disk()) if base else 0,
        "licence": "CC BY-SA 4.0",
        "match": "span",
        "scores": {
            name: figures[f"{title}, predicates given"]["Argument spans, F1"]
            for name, title in _HEADLINES.items()
        },
        "figures": figures,
    }
    others = [e for e in json.loads((READY / "models.json").read_text()) if e["name"] != ready_name]
    catalogue = sorted([entry, *others], key=lambda listed: listed["name"])
    (READY / "models.json").write_text(json.dumps(catalogue, indent=2) + "\n")
    CARD.write_text(card_with_figures(CARD.read_text("utf-8"), catalogue), "utf-8")


def _megabytes(*files: Path) -> int:
    return round(sum(file.stat().st_size for file in files) / 1e6)


def card_with_figures(card: str, catalogue: list[dict[str, Any]]) -> str:
    """Return the card with a table that has a column for each model that has figures."""
    columns = {entry["name"]: entry["figures"] for entry in catalogue if "figures" in entry}
    rows = [["", *(f"`{name}`" for name in columns)], ["---"] * (len(columns) + 1)]
    for title, figures in next(iter(columns.values())).items():
        rows.append([f"**{title}**", *[""] * len(columns)])
        rows += [[name, *(f"{c[title][name]:.1f}" for c in columns.values())] for name in figures]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return _CARD_TABLE.sub(lambda _: table, card)
