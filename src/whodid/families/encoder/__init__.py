"""An encoder as the role model's scorer: PyTorch trains it, and ONNX Runtime labels with it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from whodid.core.errors import WhodidError, missing_extra
from whodid.core.sentence import Sentence
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.roles.rolesets import Rolesets
from whodid.runtime.threads import thread_count

__all__ = ["EncoderLabeller", "train_encoder"]

logger = logging.getLogger(__name__)

_TRAINING_PACKAGES = ("torch", "transformers", "onnx", "safetensors")


def train_encoder(
    sentences: Sequence[Sentence],
    dev: Sequence[Sentence] | None,
    *,
    encoder: str | EncoderLabeller,
    put_back: bool = False,
    layers: int | None = None,
    latent_tree: bool = False,
    rolesets: Rolesets | None = None,
    unique_roles: bool | None = None,
    epochs: int | None = None,
    checkpoints: Path | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> EncoderLabeller:
    """Fine-tune an encoder on sentences whose arguments have heads, spans or both.

    Tags, lemmas and trees are learned from where they are present, and never read as input.

    Args:
        dev: sentences on which to set thresholds and calibrate probabilities. Without any,
            thresholds are set on the training sentences, and no probabilities are given.
        put_back: `dev` was cut from a corpus too small to spare it, so train again on both.
        encoder: a Hugging Face model's name or folder, or a labeller to go on from.
        layers: keep only this many of the encoder's lowest layers.
        latent_tree: sum over dependency trees, and output one. Trees in the data guide it.
        unique_roles: whether a frame gets each core role at most once. By default, what tunes best.
        checkpoints: a folder to save to after each epoch, and to resume from.
    """
    if not all(map(find_spec, _TRAINING_PACKAGES)):
        named = f"the encoder {encoder!r}" if isinstance(encoder, str) else "an encoder"
        raise missing_extra("encoder", f"training with {named}")
    for name, count in (("layers", layers), ("epochs", epochs)):
        if count is not None and count < 1:
            raise WhodidError(f"cannot train with {count} {name}", "Ask for 1 or more")
    sentences = _labelled(sentences, "train on")
    dev = [] if dev is None else _labelled(dev, "tune on")
    from whodid.families.encoder.training import Settings, train

    settings = Settings(
        encoder=encoder,
        layers=layers,
        latent_tree=latent_tree,
        unique_roles=unique_roles,
        epochs=epochs,
        seed=seed,
        threads=thread_count(threads),
    )
    last = checkpoints and checkpoints / "checkpoint.safetensors"
    if not (put_back and dev):
        return train(sentences, dev, rolesets, settings, last)
    first = checkpoints and checkpoints / "tuning.checkpoint.safetensors"
    tuned = train(sentences, dev, rolesets, settings, first)
    logger.info("Training again with the %d held-out sentences put back.", len(dev))
    whole = train([*sentences, *dev], [], rolesets, settings, last)
    return replace(
        whole,
        decoder=replace(tuned.decoder, roles=whole.roles),
        predicate_threshold=tuned.predicate_threshold,
        when_given=tuned.when_given,
        when_found=tuned.when_found,
    )


def _labelled(sentences: Sequence[Sentence], purpose: str) -> list[Sentence]:
    if not any(sentence.frames for sentence in sentences):
        raise WhodidError(f"there is no predicate to {purpose}", "Give sentences with frames")
    return [sentence for sentence in sentences if sentence.words and sentence.frames is not None]
