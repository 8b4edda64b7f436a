"""`train`: choosing a family's recipe, preparing its data once, and making a model."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from whodid.core.limits import check_roles
from whodid.core.sentence import Sentence
from whodid.families import recipe_for
from whodid.models.language import MULTILINGUAL
from whodid.models.loading import load
from whodid.models.model import Model
from whodid.roles.descriptions import Descriptions
from whodid.roles.joint_labels import JointLabels, with_joint_labels
from whodid.roles.recipe import Recipe, Run, check_range, given
from whodid.roles.rolesets import Rolesets
from whodid.roles.training_data import Sentences, TrainingData, labelled_sentences
from whodid.runtime.checkpoints import checkpoints_in
from whodid.runtime.paths import FilePath, cannot_write
from whodid.runtime.resuming import Progress, digest_of_files
from whodid.text.englishness import is_mostly_english


def train(
    sentences: Sentences,
    *,
    dev: Sentences | None = None,
    syntax: str | None = None,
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
    low_rank: int | None = None,
    from_model: FilePath | None = None,
    language: str | None = None,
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
    family: type[Recipe] | None = None,
    **others: Any,
) -> Model:
    """Learn a labeller from sentences with frames, or from files of them.

    The keyword arguments are the flags of `whodid train`; docs/training.md describes them. `family`
    is a recipe of your own, as in docs/contributing.md, and takes any `others`.
    """
    start = None if from_model is None else load(from_model)
    syntax = syntax or (start.syntax if start and start.language else None) or "joint"
    options = given(syntax=syntax, use=use, clusters=clusters, raw_text=raw_text, features=features)
    options |= given(select=select, voice=voice, prune=prune or None, em=em, without=without)
    options |= given(classifier=classifier, inference=inference, head_rules=head_rules)
    options |= given(encoder=encoder, encoder_layers=encoder_layers, from_model=from_model)
    options |= given(unique_roles=unique_roles, epochs=epochs, l2=l2, dropout=dropout)
    options |= given(low_rank=low_rank)
    options |= given(miss_cost=miss_cost, scheduler=scheduler, workers=workers) | others
    recipe = (family or recipe_for(options)).of(options)
    check_range("seed", seed, 0, 2**32 - 1)

    def prepared(found: list[Sentence]) -> tuple[list[Sentence], JointLabels]:
        return with_joint_labels(recipe.prepared(found), by_span=recipe.labels_spans)

    labelled, joint_labels = prepared(labelled_sentences(sentences, predicted_columns, "train on"))
    check_roles({a.role for s in labelled for frame in s.frames or () for a in frame.arguments})
    gold_dev = [] if dev is None else labelled_sentences(dev, predicted_columns, "tune on")
    held_out = prepared(gold_dev)[0] if gold_dev else []
    rolesets = None if frames is None else Rolesets.read(frames) or None
    language = language or (_language_in_common(start, labelled) if start else None)
    adapts = bool(start and language and start.language == language)
    stages = list(start.stages if start else ())
    data = TrainingData(labelled, held_out, rolesets, stages, predicted_columns, adapts)
    recipe.check(data)
    run = Run(seed, threads, None if checkpoints is None else Path(checkpoints))
    with _resumable(recipe, data, run, frames):
        stages, lexicon = recipe.train(data, run)
    stages += [joint_labels] if joint_labels.parts else []
    stages += [] if rolesets is None or recipe.describes_roles else [Descriptions(rolesets)]
    about = {"syntax": recipe.syntax, "seed": seed, "predicted_columns": predicted_columns}
    model = Model(stages, lexicon, about | given(language=language))
    if not gold_dev:
        return model
    calibration = import_module("whodid.tasks.events.calibration")  # a higher layer, so found late
    return model.with_row_calibration(calibration.fit_row_calibration(model, gold_dev, threads))


def _language_in_common(start: Model, sentences: list[Sentence]) -> str | None:
    if start.language == MULTILINGUAL:  # all that it has been taught is English
        return MULTILINGUAL if is_mostly_english(s.words for s in sentences) else None
    refused = sum(refusal is not None for _, refusal in start.refusals(sentences))
    return start.language if 4 * refused < len(sentences) else None


@contextmanager
def _resumable(
    recipe: Recipe, data: TrainingData, run: Run, frames: FilePath | None
) -> Iterator[None]:
    """Take up the folder of checkpoints, unless it is of other data or settings."""
    if run.checkpoints is None:
        yield
        return
    try:
        run.checkpoints.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(run.checkpoints, error) from None
    options = {f.name: getattr(recipe, f.name) for f in fields(recipe) if f.compare}
    resources = [
        digest_of_files([file]) if isinstance(file, str | os.PathLike) else file
        for file in (frames, *map(options.pop, recipe.files))
    ]
    settings = {k: sorted(v) if isinstance(v, set | frozenset) else v for k, v in options.items()}
    identity = {
        "input": hashlib.sha256(ascii((data.digest(), resources)).encode()).hexdigest(),
        "settings": repr((settings, run.seed)),
        "version of whodid": version("whodid"),
    }
    Progress(run.checkpoints).claim(identity)
    with checkpoints_in(run.checkpoints):
        yield
