"""The kinds of stage that a stored model can hold. Their names never change."""

from collections.abc import Sequence
from importlib import import_module

from whodid.core.annotator import Annotator, Stored
from whodid.core.errors import WhodidError
from whodid.learn.features.lexicon import Lexicon

# Each is imported only when met, so that an encoder model never loads Numba.
_TEMPLATE_STAGES = {
    "tagger": "whodid.families.templates.syntax.tagger:Tagger",
    "morphology": "whodid.families.templates.syntax.morphology:MorphologyTagger",
    "lemmatizer": "whodid.families.templates.syntax.lemmatizer:Lemmatizer",
    "parser": "whodid.families.templates.syntax.parser:Parser",
    "relations": "whodid.families.templates.syntax.relations:RelationLabeller",
    "predicates": "whodid.roles.predicates:PredicateFinder",
    "senses": "whodid.roles.senses:SenseModel",
    "roles": "whodid.families.templates.model:RoleModel",
    "particles": "whodid.families.templates.particles:ParticleFinder",
    "edges": "whodid.families.templates.boundaries:SpanEdges",
    "phrase-senses": "whodid.families.constituents.senses:PhraseSenses",
    "phrases": "whodid.families.constituents.labeller:PhraseLabeller",
}
_CLASSES = {
    **_TEMPLATE_STAGES,
    "grammar": "whodid.families.templates.syntax.dmv:Grammar",
    "shared-roles": "whodid.roles.joint_labels:SharedRoles",
    "descriptions": "whodid.roles.descriptions:Descriptions",
    "encoder": "whodid.families.encoder.labeller:EncoderLabeller",
}
_KINDS = {name: kind for kind, name in _CLASSES.items()}


def store_stages(stages: Sequence[Annotator]) -> list[Stored]:
    return [
        {"kind": _KINDS[f"{type(stage).__module__}:{type(stage).__name__}"], **stage.store()}
        for stage in stages
    ]


def restore_stage(stored: Stored, lexicon: Lexicon | None) -> Annotator:
    kind = stored["kind"]
    if kind not in _CLASSES:
        raise WhodidError(f"the model has a stage of the unknown kind {kind!r}", "Upgrade whodid")
    module, name = _CLASSES[kind].split(":")
    restore = getattr(import_module(module), name).restore
    shared: list[object] = [lexicon] if kind in _TEMPLATE_STAGES else []
    if kind == "grammar":
        shared = [lexicon and lexicon.clusters]
    stage: Annotator = restore(stored, *shared)
    return stage
