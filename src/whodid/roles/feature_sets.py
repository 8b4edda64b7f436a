"""Load the templates for the role and sense factors, from a named set or a file."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.learn.features.subwords import is_glossed
from whodid.learn.features.template_files import TemplateSet, built_in, read_templates
from whodid.runtime.paths import FilePath

logger = logging.getLogger(__name__)

FACTORS = ("role", "link", "role-link")
# Each set, with the selection that it gets unless told otherwise.
NAMED_SETS = {
    "default": "none",
    "subword": "none",
    "tutorial": "none",
    "coarse": "authors",
    "bjorkelund": "authors",
    **{f"bjorkelund-{language}": "none" for language in ("de", "en", "es", "zh")},
    "zhao-ca": "none",
}
_PAPER_NAMES = {
    "ig-c": "coarse",
    "ig-b": "bjorkelund",
    "z-ca": "zhao-ca",
    **{f"b-{language}": f"bjorkelund-{language}" for language in ("de", "en", "es", "zh")},
}


def named_set(features: FilePath) -> str | None:
    """Return the name of the built-in set that `features` refers to, or None."""
    name = os.fspath(features).lower().replace("_", "-")
    return name if name in NAMED_SETS else _PAPER_NAMES.get(name)


def best_set(sentences: Sequence[Sentence], layers: frozenset[str]) -> str:
    """Choose `subword` for bare or glossed words, and `default` for tags or morphology."""
    if "morph" not in layers:
        return "default" if "pos" in layers else "subword"
    analyses = (morphology for sentence in sentences for morphology in sentence.morphology or ())
    return "subword" if any(map(is_glossed, analyses)) else "default"


def note_lacking_layers(features: FilePath, layers: frozenset[str]) -> None:
    """Log how many templates a published set loses for each layer that is missing.

    A missing tree is not reported, because the paper itself uses a latent tree.
    """
    if named_set(features) in (None, "default", "subword", "tutorial"):
        return
    have = len(load_set(features, layers)[0]["role"])
    for layer in ("clusters", "lemma", "pos", "morph"):
        if lost := len(load_set(features, layers | {layer})[0]["role"]) - have:
            logger.info(
                f"The set {os.fspath(features)} has {have} role templates here, and would have "
                f"{lost} more with the layer '{layer}'."
            )


def load_set(features: FilePath, layers: frozenset[str]) -> tuple[TemplateSet, str]:
    """Return the templates that `layers` allows, and the set's default way to select bigrams."""
    if name := named_set(features):
        found = built_in(name, layers, FACTORS)
        if name in ("subword", "tutorial"):  # these add to the default
            unread = {"clusters"} if name == "subword" else set()
            default = built_in("default", layers - unread, FACTORS)
            found = {f: tuple(dict.fromkeys(usual + found[f])) for f, usual in default.items()}
        return found, NAMED_SETS[name]
    if not Path(features).exists():
        raise WhodidError(
            f"{os.fspath(features)!r} is neither a feature set nor a file",
            f"Give a file of templates, or one of {', '.join(NAMED_SETS)}",
        )
    templates = read_templates(features, layers, FACTORS)
    if not templates["role"]:
        raise WhodidError(
            "has no template for roles",
            "Write one a line, like pos(a) + side",
            Place(os.fspath(features)),
        )
    senses = templates["sense"] or built_in("default", layers, FACTORS)["sense"]
    return templates | {"sense": senses}, "none"
