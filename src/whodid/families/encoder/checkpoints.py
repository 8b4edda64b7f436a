"""Save and resume the state of training, as one safetensors file."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from whodid.core.errors import Place, WhodidError
from whodid.runtime.files import replacing
from whodid.runtime.paths import cannot_write
from whodid.runtime.resuming import require_same_run

_REMEDY = "Delete it to start afresh, or choose another folder for checkpoints"


@dataclass(frozen=True)
class NetworkCheckpoint:
    """A file that holds the trainable weights and the optimizer's state."""

    file: Path
    encoder: str  # with its revision, which may move while the options stay the same

    def save(self, steps: int, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
        tensors: dict[str, torch.Tensor] = {}
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                state = {"value": weight, **optimizer.state.get(weight, {})}
                tensors |= {f"{name}/{k}": v.detach().cpu().contiguous() for k, v in state.items()}
        try:
            with replacing(self.file, again=True) as scratch:
                save_file(tensors, scratch, {"encoder": self.encoder, "steps done": str(steps)})
        except SafetensorError as error:
            raise cannot_write(self.file, OSError(0, str(error))) from None

    def resume(self, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> int:
        """Load the state if there is one, and return how many steps are done."""
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self.file.parent, error) from None
        if not self.file.exists():
            return 0
        try:
            with safe_open(self.file, "pt") as saved:
                notes = saved.metadata() or {}
                require_same_run(
                    {"encoder": notes["encoder"]}, {"encoder": self.encoder}, self.file.parent
                )
                weights = dict(network.named_parameters())
                for key in saved.keys():  # noqa: SIM118 (it is no dictionary)
                    name, part = key.split("/")
                    weight, tensor = weights[name], saved.get_tensor(key)
                    if part == "value":
                        weight.detach().copy_(tensor)
                    else:
                        optimizer.state[weight][part] = tensor.to(weight.device, copy=True)
                return int(notes["steps done"])
        except (SafetensorError, OSError, KeyError, ValueError, RuntimeError) as error:
            cause = f"this checkpoint cannot be read ({error})"
            raise WhodidError(cause, _REMEDY, Place(str(self.file))) from None
