"""One ONNX graph, run by ONNX Runtime and checked, since it may come from anyone."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from whodid.core.arrays import Floats
from whodid.core.errors import WhodidError

onnxruntime.disable_telemetry_events()  # for those builds for Windows that ignore the environment

_EXTERNAL_FOLDER = "session.model_external_initializers_file_folder_path"
_LARGEST_SCORE = 1e9

Inputs = Mapping[str, NDArray[Any]]


class Graph:
    """Runs on the calling thread alone. `weights` are those that `model` names and lacks."""

    def __init__(self, model: bytes, weights: Mapping[str, NDArray[Any]]) -> None:
        self.model = model
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan is kept for each shape, and shapes vary
        options.log_severity_level = 4  # failures are raised, and need not be printed too
        # A graph may name files to take its weights from. Below this path there can be none.
        options.add_session_config_entry(_EXTERNAL_FOLDER, os.devnull)
        options.add_session_config_entry("session.load_model_format", "ONNX")
        try:
            values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
            if values:
                options.add_external_initializers(list(weights), values)  # the session copies them
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no common class of their own
            raise ValueError(f"ONNX Runtime cannot load the network: {error}") from None
        self._inputs = [value.name for value in self._session.get_inputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self._outputs = {value.name for value in self._session.get_outputs()}

    def run(self, inputs: Inputs, outputs: Sequence[str]) -> list[Floats]:
        """A graph takes the inputs that it knows. One of format 1 gives its outputs unnamed."""
        return self.run_each([inputs], outputs)[0]

    def run_each(self, calls: Sequence[Inputs], outputs: Sequence[str]) -> list[list[Floats]]:
        """Make several calls back to back.

        The weights then stay in the processor's cache, and the GIL is free for another thread.
        """
        named = list(outputs) if self._outputs.issuperset(outputs) else None
        try:
            feeds = [{name: inputs[name] for name in self._inputs} for inputs in calls]
            results: list[list[Floats]] = [self._session.run(named, feed) for feed in feeds]
        except Exception as error:
            raise unusable(str(error)) from None
        # Kernels index by these without checks.
        if not all(len(found) == len(outputs) and all(map(_is_finite, found)) for found in results):
            raise unusable("its outputs are not finite scores")
        return results


def _is_finite(output: object) -> bool:
    if not isinstance(output, np.ndarray) or output.dtype != np.float32:
        return False
    return bool(np.vdot(output, output) < _LARGEST_SCORE**2)


def require_shapes(*pairs: tuple[Floats, tuple[int, ...]]) -> None:
    for output, shape in pairs:
        if output.shape != shape:
            raise unusable(f"an output has the shape {output.shape}, not {shape}")


def unusable(detail: str) -> WhodidError:
    return WhodidError(f"the model's network fails ({detail})", "Copy or train the model again")
