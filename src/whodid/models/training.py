"""`train`: checking its arguments, and choosing between templates and an encoder."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whodid.core.annotator import Annotator
from whodid.core.errors import Place, WhodidError, one_of
from whodid.core.limits import check_lengths, check_roles
from whodid.learn.features.voice import Voice
from whodid.models.inputs import require_layers
from whodid.models.model import Model, load
from whodid.roles.descriptions import Descriptions
from whodid.roles.folds import held_out_slice
from whodid.roles.recipe import Running
from whodid.roles.rolesets import Rolesets
from whodid.roles.training_data import (
    TREE,
    Sentences,
    cluster_paths,
    input_layers,
    labelled_sentences,
    named_layers,
    one_label_each,
)
from whodid.runtime.paths import FilePath

if TYPE_CHECKING:
    from whodid.families.encoder import EncoderLabeller

logger = logging.getLogger(__name__)

# A corpus whose held-out tenth has fewer loses too much without it, so an encoder is trained twice.
_FEWEST_FRAMES_TO_SPARE = 300

SYNTAXES = ("joint", "none", "gold", "supervised", "dmv", "dmv+c", "constituents")
_RANGES = {
    "epochs": (1, 10_000),
    "seed": (0, 2**32 - 1),
    "l2": (0, 10_000),
    "dropout": (0, 0.9),
    "miss_cost": (0, 10),
}


def train(
    sentences: Sentences,
    *,
    dev: Sentences | None = None,
    syntax: str = "joint",
    use: str | Iterable[str] | None = None,
    clusters: FilePath | Mapping[str, str] | None = None,
    raw_text: FilePath | None = None,
    features: FilePath | None = None,
    select: str | None = None,
    voice: FilePath | None = None,
    prune: bool = False,
    em: str | None = None,
    classifier: str | Iterable[str] | None = None,
    inference: str | None = None,
    without: str | Iterable[str] | None = None,
    head_rules: FilePath | None = None,
    predicted_columns: bool = False,
    encoder: FilePath | None = None,
    encoder_layers: int | None = None,
    from_model: FilePath | None = None,
    checkpoints: FilePath | None = None,
    frames: FilePath | None = None,
    unique_roles: bool | None = None,
    epochs: int | None = None,
    l2: float | None = None,
    dropout: float | None = None,
    miss_cost: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Model:
    """Learn a labeller from sentences with frames, or from files of them.

    The keyword arguments are the flags of `whodid train`; docs/training.md describes them.
    """
    one_of("syntax", syntax, SYNTAXES)
    tuning = {"l2": l2, "dropout": dropout, "miss_cost": miss_cost}
    _check_ranges(epochs=epochs, seed=seed, **tuning)
    for_templates = {"clusters": clusters, "raw_text": raw_text, "features": features}
    is_neural = encoder is not None or from_model is not None
    _refuse(is_neural, "an encoder", select=select, **for_templates, **tuning)
    _refuse(is_neural, "an encoder", voice=voice, prune=prune or None)
    _refuse(from_model is not None, "--from-model", encoder=encoder, encoder_layers=encoder_layers)
    _refuse(not is_neural, "a model without --encoder", encoder_layers=encoder_layers)
    _refuse(is_neural, "an encoder", scheduler=scheduler, workers=workers)
    _refuse(not syntax.startswith("dmv"), f"--syntax {syntax}", em=em)
    for_phrases: dict[str, Any] = {
        "classifier": classifier,
        "inference": inference,
        "without": without,
    }
    has_phrases = syntax == "constituents"
    _refuse(not has_phrases, f"--syntax {syntax}", head_rules=head_rules, **for_phrases)
    for_heads = {"select": select, "unique_roles": unique_roles, "miss_cost": miss_cost}
    _refuse(has_phrases, "--syntax constituents", **for_heads)
    _refuse(has_phrases, "--syntax constituents, which prunes already", prune=prune or None)
    _refuse(raw_text is not None, "--raw-text", clusters=clusters)
    if is_neural and (syntax not in ("joint", "none") or named_layers(use or "none")):
        raise WhodidError(
            "an encoder reads words alone, with a latent tree or none",
            "Give --syntax joint or none, and leave out --use",
        )

    start = _trainable(from_model) if from_model is not None else os.fspath(encoder or "")
    labelled = labelled_sentences(sentences, predicted_columns, "train on")
    held_out = None if dev is None else labelled_sentences(dev, predicted_columns, "tune on")
    labelled, shared = one_label_each(labelled, syntax)
    held_out = held_out and one_label_each(held_out, syntax)[0]
    check_roles({a.role for s in labelled for frame in s.frames or () for a in frame.arguments})
    if not is_neural:
        check_lengths([*labelled, *(held_out or ())])
    rolesets = None if frames is None else Rolesets.read(frames)
    last: list[Annotator] = [shared] if shared.parts else []
    about = {"syntax": syntax, "seed": seed, "predicted_columns": predicted_columns}
    if is_neural:
        from whodid.families.encoder import train_encoder

        if any(sentence.heads for sentence in labelled):
            logger.info("The file's trees are an extra target in training, and never an input.")
        put_back = False
        if not held_out:
            labelled, held_out = held_out_slice(labelled)
            put_back = sum(len(s.frames or ()) for s in held_out) < _FEWEST_FRAMES_TO_SPARE
        if not held_out:
            logger.info(
                "There are too few frames to calibrate on, so the model gives no probabilities. "
                "Give --dev if you need them."
            )
        stage = train_encoder(
            labelled,
            held_out or None,
            encoder=start,
            put_back=put_back,
            layers=encoder_layers,
            latent_tree=syntax == "joint",
            rolesets=rolesets,
            unique_roles=unique_roles,
            epochs=epochs,
            checkpoints=None if checkpoints is None else Path(checkpoints),
            seed=seed,
            threads=threads,
        )
        return Model([stage, *last], about=about)

    last += [] if rolesets is None else [Descriptions(rolesets)]
    resources = clusters, raw_text, features, voice, head_rules, frames
    running = Running(checkpoints, scheduler, workers, (labelled, held_out), resources)
    if has_phrases:
        from whodid.families.constituents.method import Method
        from whodid.families.constituents.recipe import (
            PhraseRecipe,
            check_labels,
            train_constituents,
        )
        from whodid.families.constituents.templates import read_templates

        method = Method.of(**for_phrases).tuned(**_given(epochs=epochs, seed=seed, **tuning))
        check_labels(labelled, method)
        layers = input_layers(use, syntax, labelled)
        in_order = replace(method, without=frozenset()), sorted(method.without), sorted(layers)
        with running.with_settings(about, *in_order):
            phrase_recipe = PhraseRecipe(
                method=method,
                layers=layers,
                templates=read_templates(features),
                head_rules=head_rules,
                voice=Voice.read(voice),
                rolesets=rolesets,
                clusters=cluster_paths(clusters, raw_text, labelled, threads),
            )
            stages, lexicon = train_constituents(labelled, held_out, phrase_recipe, threads)
        return Model([*stages, *last], lexicon, about)

    from whodid.families.templates.recipe import Recipe, train_templates
    from whodid.families.templates.training import OPTIMIZER, RoleTraining

    if syntax == "supervised" and predicted_columns:
        require_layers(labelled, TREE, "--syntax supervised must find in the predicted columns")
        syntax = "gold"  # the file's own predictions stand in for ours
    layers = input_layers(use, syntax, labelled)
    require_layers(held_out or (), layers, "the model is being trained to read")
    if use is None and all(s.entities is not None for s in (*labelled, *(held_out or ()))):
        layers |= {"entities"}
    if rolesets is not None:
        layers |= {"frames"}
    recipe = Recipe(
        syntax=syntax,
        layers=layers | ({"clusters"} if clusters is not None or raw_text is not None else set()),
        features=features or "default",
        select=select,
        voice=None if voice is None else Voice.read(voice),
        prune=prune,
        em=em and one_of("em", em, ("viterbi", "soft", "plain")),
        roles=RoleTraining(
            optimizer=replace(
                OPTIMIZER, **_given(epochs=epochs, l2=l2, dropout=dropout, seed=seed)
            ),
            **_given(miss_cost=miss_cost, unique_roles=unique_roles),
        ),
    )
    recipe.check()
    with running.with_settings(about, sorted(layers), select, prune, em, recipe.roles):
        paths = cluster_paths(clusters, raw_text, labelled, threads)
        stages, lexicon = train_templates(labelled, held_out, paths, rolesets, recipe, threads)
    return Model([*stages, *last], lexicon, about)


def _trainable(path: FilePath) -> "EncoderLabeller":
    from whodid.families.encoder import EncoderLabeller

    match load(path)._stages:
        case (EncoderLabeller() as labeller, *_) if labeller.network.blueprint is not None:
            return labeller
    raise WhodidError(
        "training cannot go on from this model, since it keeps no encoder in trainable form",
        "Give a model made by 'whodid train --encoder'; template models train afresh",
        Place(os.fspath(path)),
    )


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _refuse(applies: bool, setting: str, **options: object) -> None:
    for name in _given(**options) if applies else ():
        raise WhodidError(f"{_flag(name)} does not go with {setting}", "Leave one of them out")


def _check_ranges(**options: float | None) -> None:
    for name, value in _given(**options).items():
        least, most = _RANGES[name]
        if not least <= value <= most:
            raise WhodidError(f"{_flag(name)} cannot be {value}", f"Give {least} to {most:,}")
