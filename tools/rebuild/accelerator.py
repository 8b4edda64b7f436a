"""Running a model's encoder on a GPU where there is one, which labels text many times faster."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch

from rebuild.fitting import labeller_in
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.objective import has_bfloat16
from whodid.families.encoder.runtime import WORD_INPUTS
from whodid.families.encoder.training import new_network, starting_encoder
from whodid.runtime.graph import Inputs

_PIECES_A_CALL = 8192


class TorchEncoder:
    """Stands in for a labeller's graph of its encoder."""

    def __init__(self, labeller: EncoderLabeller) -> None:
        exported = labeller.network
        vocabulary = Vocabulary.learn([], exported.splitter, exported.senses, labeller.decoder)
        network = new_network(starting_encoder(labeller), vocabulary, labeller).eval()
        self._words, self._device = network.words, network.tag.weight.device
        self._words.context_layers = exported.prototypes.layers if exported.prototypes else None

    def run_each(self, calls: Sequence[Inputs], outputs: Sequence[str]) -> list[list[np.ndarray]]:
        return list(map(self._run, calls))

    @torch.inference_mode()
    def _run(self, inputs: Inputs) -> list[np.ndarray]:
        tensors = [torch.as_tensor(inputs[name], device=self._device) for name in WORD_INPUTS]
        with torch.autocast(self._device.type, torch.bfloat16, has_bfloat16(self._device)):
            return [output.float().cpu().numpy() for output in self._words(*tensors)]


@cache
def quick_labeller_in(stage: Path) -> EncoderLabeller:
    """Return the labeller that a stage saved, for labelling only. Each process loads it once."""
    labeller = labeller_in(stage)
    if not torch.cuda.is_available():
        return labeller
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles again for each shape of batch
    encoder = TorchEncoder(labeller)
    network = replace(labeller.network, encoder=encoder, pieces_a_call=_PIECES_A_CALL)
    return replace(labeller, network=network)
