"""All that an unfinished training needs to go on, in one safetensors file."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from ctg_lib.errors import InputError
from ctg_lib.io.atomic import write_atomically
from ctg_lib.linggen.lora import LoraLM

FILE, VERSION = "unfinished.safetensors", 1


def check_same_run(folder: Path, recorded: dict[str, Any], asked: dict[str, Any]) -> None:
    if changed := [key for key in asked if recorded.get(key) != asked[key]]:
        raise InputError(
            f"{folder} holds a training with other {changed[0]}: use the same, or another folder"
        )


@dataclass
class TrainerState:
    """`run` identifies the training, and `best` holds the weights at the `curve`'s lowest validation."""

    run: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def add_point(self, network: LoraLM, training_loss: float, validation_loss: float) -> None:
        if validation_loss < min((point["validation_loss"] for point in self.curve), default=math.inf):
            self.best = {
                name: tensor.to("cpu", copy=True) for name, tensor in network.adapter_state_dict().items()
            }
        losses = {"training_loss": training_loss, "validation_loss": validation_loss}
        self.curve.append({"step": self.step, "seconds": round(self.seconds, 1), **losses})

    def save(self, folder: Path, network: LoraLM, optimizer: torch.optim.Optimizer) -> None:
        groups = {"now": network.adapter_state_dict(), "best": self.best, **optimizer.state_dict()["state"]}
        tensors = {
            f"{group}/{name}": tensor for group, part in groups.items() for name, tensor in part.items()
        }
        facts = {"run": self.run, "step": self.step, "seconds": self.seconds, "curve": self.curve}
        write_atomically(folder / FILE, save(tensors, {"version": str(VERSION), "facts": json.dumps(facts)}))

    @classmethod
    def resume(
        cls, folder: Path, run: dict[str, Any], network: LoraLM, optimizer: torch.optim.Optimizer
    ) -> "TrainerState":
        """Put the network and optimizer back as they were last saved, if they were."""
        if not (folder / FILE).exists():
            return cls(run)
        with safe_open(folder / FILE, "pt") as file:
            metadata = file.metadata()
        if int(metadata["version"]) > VERSION:
            raise InputError(f"{folder} holds a training from a later release: upgrade ctg_lib")
        facts = json.loads(metadata["facts"])
        check_same_run(folder, facts["run"], run)
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(folder / FILE).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor.clone()
        network.load_state_dict(groups.pop("now"), strict=False)
        best = groups.pop("best")
        optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(i): groups[i] for i in groups}})
        return cls(**facts, best=best)
