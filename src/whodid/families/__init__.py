"""The families of models. None imports another, and each is imported only when it is needed."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from whodid.core.errors import one_of

if TYPE_CHECKING:
    from whodid.roles.recipe import Recipe

SYNTAXES = ("joint", "none", "gold", "supervised", "dmv", "dmv+c", "constituents")
# The module that defines each kind of stage in a stored model.
STAGE_MODULES = {
    **{k: f"families.templates.syntax.{k}" for k in ("tagger", "lemmatizer", "parser")},
    **dict.fromkeys(("morphology", "relations"), "families.templates.syntax.classifiers"),
    "grammar": "families.templates.syntax.dmv",
    "roles": "families.templates.model",
    "particles": "families.templates.particles",
    "edges": "families.templates.boundaries",
    "phrase-senses": "families.constituents.senses",
    "phrases": "families.constituents.labeller",
    "encoder": "families.encoder.labeller",
    **{k: f"roles.{k}" for k in ("predicates", "senses", "descriptions")},
    "shared-roles": "roles.joint_labels",
}


def recipe_for(options: Mapping[str, object]) -> "type[Recipe]":
    """Return the recipe class of the model family that the options ask for."""
    has_phrases = one_of("syntax", str(options["syntax"]), SYNTAXES) == "constituents"
    family = "constituents" if has_phrases else "templates"
    if options.keys() & {"encoder", "from_model"}:
        family = "encoder"
    recipe: type[Recipe] = import_module(f"{__name__}.{family}.recipe").RECIPE
    return recipe
