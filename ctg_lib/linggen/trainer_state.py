"""The state of an unfinished training, saved in one safetensors file so that it can resume."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from ctg_lib.errors import InputError
from ctg_lib.io.atomic import write_atomically
from ctg_lib.linggen.identity import check_same_run
from ctg_lib.linggen.lora import LoraLM
from ctg_lib.linggen.prompted.head import Head

FILE, VERSION = "unfinished.safetensors", 1
_LOSS_TOLERANCE = 0.005  # the share by which redefined attributes may move a validation loss


@dataclass
class TrainerState:
    """How far a training has come.

    Attributes:
        run: The settings and data digests that identify the training.
        step: Optimizer steps taken.
        seconds: Time spent on those steps.
        curve: The losses at each validation.
        best: The weights at the lowest validation loss.
    """

    run: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def add_point(self, network: LoraLM | Head, training_loss: float, validation_loss: float) -> None:
        """Add a validation to the curve, and keep the weights if its loss is the lowest yet."""
        if validation_loss < min((point["validation_loss"] for point in self.curve), default=math.inf):
            self.best = {
                name: tensor.to("cpu", copy=True) for name, tensor in network.adapter_state_dict().items()
            }
        losses = {"training_loss": training_loss, "validation_loss": validation_loss}
        self.curve.append({"step": self.step, "seconds": round(self.seconds, 1), **losses})

    def save(self, folder: Path, network: LoraLM | Head, optimizer: torch.optim.Optimizer) -> None:
        """Save this state with the network's weights and the optimizer's state."""
        groups = {"now": network.adapter_state_dict(), "best": self.best, **optimizer.state_dict()["state"]}
        tensors = {
            f"{group}/{name}": tensor for group, part in groups.items() for name, tensor in part.items()
        }
        facts = {"run": self.run, "step": self.step, "seconds": self.seconds, "curve": self.curve}
        write_atomically(folder / FILE, save(tensors, {"version": str(VERSION), "facts": json.dumps(facts)}))

    @classmethod
    def resume(
        cls,
        folder: Path,
        run: dict[str, Any],
        network: LoraLM | Head,
        optimizer: torch.optim.Optimizer,
        validate: Callable[[], float],
    ) -> "TrainerState":
        """Restore the network and optimizer from the folder and return the saved state, or start a new one.

        `validate` computes the network's validation loss. If the folder's digest cannot identify its texts,
        they are taken to be these when the saved weights give the saved loss again.
        """
        if not (folder / FILE).exists():
            return cls(run)
        with safe_open(folder / FILE, "pt") as file:
            metadata = file.metadata()
        if int(metadata["version"]) > VERSION:
            raise InputError(f"{folder} holds a training from a later release: upgrade ctg_lib")
        facts = json.loads(metadata["facts"])
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(folder / FILE).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor.clone()
        weights, best = groups.pop("now"), groups.pop("best")

        def repeats_validation_loss() -> bool:
            if not network.fits(weights):
                return False
            network.load_state_dict(weights, strict=False)
            return math.isclose(validate(), facts["curve"][-1]["validation_loss"], rel_tol=_LOSS_TOLERANCE)

        check_same_run(folder, facts.pop("run"), run, repeats_validation_loss)
        network.load_state_dict(weights, strict=False)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(i): groups[i] for i in groups}})
        return cls(run, **facts, best=best)
