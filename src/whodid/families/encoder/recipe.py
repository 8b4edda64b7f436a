"""An encoder model's options, and how its sentences are split between training and tuning."""

import logging
import os
from dataclasses import dataclass, replace
from importlib.util import find_spec

from whodid.core.errors import Place, WhodidError, missing_extra
from whodid.core.sentence import Sentence
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.metrics import score
from whodid.roles.folds import held_out_slice
from whodid.roles.recipe import Names, Recipe, Run, Trained, check_range, conflict, given
from whodid.roles.training_data import TrainingData, named_layers
from whodid.runtime.paths import FilePath

logger = logging.getLogger(__name__)

_TRAINING_PACKAGES = ("torch", "transformers", "onnx")
# If the held-out tenth has fewer frames than this, the corpus is too small to do without it, so the
# model is trained again on all the sentences.
_FEWEST_FRAMES_TO_SPARE = 300


@dataclass(frozen=True, kw_only=True)
class EncoderRecipe(Recipe):
    """Trains an encoder model. Tags, lemmas and trees are training targets, and never input."""

    family, files, describes_roles = "an encoder", ("encoder", "from_model"), True

    use: Names | None = None
    encoder: FilePath | None = None
    encoder_layers: int | None = None
    low_rank: int | None = None
    from_model: FilePath | None = None
    unique_roles: bool | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        check_range("epochs", self.epochs, 1, 10_000)
        check_range("encoder_layers", self.encoder_layers, 1, 1000)
        check_range("low_rank", self.low_rank, 1, 256)
        if self.from_model is not None:
            for name in given(encoder=self.encoder, encoder_layers=self.encoder_layers):
                raise conflict(name, "`from_model`")
        if self.syntax not in ("joint", "none") or named_layers(self.use or "none"):
            raise WhodidError(
                "an encoder reads words alone, with a latent tree or none",
                "Give `syntax` as joint or none, and leave out `use`",
            )

    def train(self, data: TrainingData, run: Run) -> Trained:
        start = self._start(data)
        if not all(map(find_spec, _TRAINING_PACKAGES)):
            named = f"the encoder {start!r}" if isinstance(start, str) else "an encoder"
            raise missing_extra("encoder", f"training with {named}")
        from whodid.families.encoder.training import train

        if any(sentence.heads for sentence in data.sentences):
            logger.info("The file's trees are an extra target in training, and never an input.")
        rest, held_out = (data.sentences, data.dev) if data.dev else held_out_slice(data.sentences)
        tuning = data._replace(sentences=rest, dev=held_out)
        if not held_out and not data.adapts:
            logger.info(
                "There are too few frames to calibrate on, so the model gives no probabilities. "
                "Give `dev` if you need them."
            )
        trains_once = data.dev or not 0 < _frames_in(held_out) < _FEWEST_FRAMES_TO_SPARE
        tuned = train(
            start, self, tuning, run, "checkpoint" if trains_once else "tuning.checkpoint"
        )
        if data.adapts and isinstance(start, EncoderLabeller):
            _report_change(start, tuned, held_out)
        if trains_once:
            return Trained([tuned])
        logger.info("Training again with the %d held-out sentences put back.", len(held_out))
        if isinstance(start, EncoderLabeller):  # Dropping the tuned network frees its memory.
            tuned = replace(tuned, network=start.network)
        whole = train(start, self, data._replace(sentences=rest + held_out), run)
        decoder = replace(tuned.decoder, roles=whole.decoder.roles)
        return Trained([replace(tuned, network=whole.network, decoder=decoder)])

    def _start(self, data: TrainingData) -> str | EncoderLabeller:
        match data.start:
            case []:
                return os.fspath(self.encoder or "")
            case [EncoderLabeller() as labeller, *_] if labeller.is_trainable:
                return labeller
        raise WhodidError(
            "training cannot go on from this model, since it keeps no encoder in trainable form",
            "Give a model that was trained with `encoder`; template models train afresh",
            Place(os.fspath(self.from_model or "")),
        )


RECIPE = EncoderRecipe


def _frames_in(sentences: list[Sentence]) -> int:
    return sum(len(sentence.frames or ()) for sentence in sentences)


def _report_change(start: EncoderLabeller, end: EncoderLabeller, held_out: list[Sentence]) -> None:
    if not held_out:
        logger.warning("There are too few frames to tell whether this helped. Give `dev` to see.")
        return
    before, after = (score(held_out, each.annotate(held_out)).arguments.f1 for each in (start, end))
    logger.log(
        logging.INFO if after > before else logging.WARNING,
        f"Adapting {'helped' if after > before else 'did not help'}: argument F1 on "
        f"{_frames_in(held_out):,} held-out frames went from {before:.1f} to {after:.1f}.",
    )
