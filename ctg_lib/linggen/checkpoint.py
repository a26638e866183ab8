"""Checkpoints: a folder with linggen.json and weights.safetensors. Nothing is pickled."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from ctg_lib.errors import InputError
from ctg_lib.io.atomic import write_atomically
from ctg_lib.linggen.config import ModelConfig
from ctg_lib.linggen.lora import LoraLM
from ctg_lib.linggen.model import LingGenModel
from ctg_lib.linggen.prompted.head import Head, HeadConfig
from ctg_lib.linggen.scaler import Scaler

FORMAT, VERSION = "ctg-linggen", 2
_LORA_VERSION = 1  # version 2 only adds the head, so a LoRA model still opens in an earlier release
DESCRIPTION, WEIGHTS = "linggen.json", "weights.safetensors"
SHIPPED = {name: Path(__file__).with_name("weights") / name for name in ("chat", "feedback", "published")}


def locate(name: str | Path) -> Path:
    """The folder of a shipped model's name, or the path itself."""
    return SHIPPED[name] if isinstance(name, str) and name in SHIPPED else Path(name).expanduser()


def weights_digest(folder: Path) -> str:
    """A short hash of a checkpoint's weights, by which run records identify it."""
    return hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:16]


def save_checkpoint(network: LoraLM | Head, folder: Path, training: Mapping[str, Any]) -> None:
    """Save the weights, and then the description, so that a folder with a description is complete."""
    own: dict[str, Any] = (
        {"version": VERSION, "kind": "head"}
        if isinstance(network, Head)
        else {"version": _LORA_VERSION, "start_token": network.start_token}
    )
    description = {
        "format": FORMAT,
        **own,
        "architecture": asdict(network.architecture),
        "scaler": asdict(network.scaler),
        "training": training,
    }
    write_atomically(folder / WEIGHTS, save(network.adapter_state_dict()))
    write_atomically(folder / DESCRIPTION, json.dumps(description, indent=1).encode())


def read_description(folder: Path) -> dict[str, Any]:
    """Read a checkpoint's linggen.json: its architecture, scaler and training."""
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
    except (OSError, ValueError):
        raise InputError(
            f"{folder} has no readable {DESCRIPTION}: name {', '.join(SHIPPED)} or a training's folder"
        ) from None
    if description["version"] > VERSION:
        raise InputError(
            f"{folder} is in format {description['version']}, from a later release: upgrade ctg_lib"
        )
    return description


def read_curve(folder: Path) -> pd.DataFrame:
    """Read the learning curve: the step, seconds, training loss and validation loss at each validation."""
    return pd.DataFrame(read_description(folder)["training"]["curve"])


def load_checkpoint(folder: str | Path) -> LingGenModel:
    """Load a LingGen model from its folder."""
    return load_lora_model(LingGenModel, folder)


def load_lora_model[T: LoraLM](model_class: type[T], folder: str | Path) -> T:
    """Build a model of that class on the checkpoint's base, and load the checkpoint's weights into it."""
    description, weights = read_description(Path(folder)), _read_weights(folder)
    if holds_head(Path(folder)):
        raise InputError(f"{folder} holds a model that takes a prompt, which has no LoRA adapter")
    network = model_class(ModelConfig(**description["architecture"]), Scaler(**description["scaler"]))
    network.start_token = description["start_token"]
    return _with_weights(network, weights, folder)


def holds_head(folder: Path) -> bool:
    """Whether a checkpoint is of a model that takes a prompt, and not of a LoRA model."""
    return read_description(folder).get("kind") == "head"


def load_head(folder: Path) -> Head:
    """Load the head of a model that takes a prompt. Its base model is not loaded."""
    description, weights = read_description(folder), _read_weights(folder)
    sizes = (len(weights.get(name, ())) for name in ("tracker.increments", "projection"))
    head = Head(HeadConfig(**description["architecture"]), Scaler(**description["scaler"]), *sizes)
    return _with_weights(head, weights, folder)


def _read_weights(folder: str | Path) -> dict[str, Tensor]:
    try:
        return load_file(Path(folder, WEIGHTS))
    except (OSError, SafetensorError):
        raise InputError(f"{folder} has no readable {WEIGHTS}: copy the whole folder again") from None


def _with_weights[T: LoraLM | Head](network: T, weights: Mapping[str, Tensor], folder: str | Path) -> T:
    if not network.fits(weights):
        raise InputError(f"the weights in {folder} do not fit its {DESCRIPTION}: copy the whole folder again")
    network.load_state_dict(weights, strict=False)
    network.eval()
    return network
