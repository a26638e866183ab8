"""Training LingGen: next-token cross-entropy, given a masked view of each text's own attributes."""

import hashlib
import math
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from accelerate import Accelerator
from torch import Tensor
from tqdm.auto import tqdm

from ctg_lib.errors import InputError
from ctg_lib.linggen import checkpoint, trainer_state
from ctg_lib.linggen.batches import IGNORED, Examples
from ctg_lib.linggen.config import TrainingConfig
from ctg_lib.linggen.lora import LoraLM
from ctg_lib.linggen.model import LingGenModel
from ctg_lib.linggen.preparation import fit_tracker, round_to_bfloat16, token_weights
from ctg_lib.linggen.sampled_softmax import SampledSoftmax
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.linggen.trainer_state import TrainerState
from ctg_lib.text.attributes.extractor import extractor_versions

_WARM_UP_STEPS = 30
_VALIDATION_TEXTS = 256
_TRIAL_TEXTS = 16


def data_digest(*splits: pd.DataFrame) -> str:
    return hashlib.sha256("".join(split.to_csv(index=False) for split in splits).encode()).hexdigest()[:16]


def train(
    training: pd.DataFrame,
    validation: pd.DataFrame,
    folder: str | Path,
    config: TrainingConfig,
    *,
    mixed_precision: bool = False,
    gradient_checkpointing: bool = False,
    progress: bool = True,
    kind: type[LoraLM] = LingGenModel,
) -> pd.DataFrame:
    """Train, or resume, into `folder`, and return the learning curve. The best validation step is kept.

    Each frame has the column `text`, and every other column is an attribute to control.
    `mixed_precision` is bfloat16, on a GPU or on a CPU that has it.
    """
    folder = Path(folder)
    run = {
        "settings": asdict(config),
        "data": data_digest(training, validation),
        "precision": "mixed" if mixed_precision else "full",
    }
    if not (folder / checkpoint.DESCRIPTION).exists():
        trainer = _Trainer(kind, training, validation, config, mixed_precision, gradient_checkpointing)
        trainer.fit(folder, run, progress)
    trainer_state.check_same_run(folder, checkpoint.read_description(folder)["training"], run)
    return checkpoint.read_curve(folder)


class _Trainer:
    def __init__(
        self,
        kind: type[LoraLM],
        training: pd.DataFrame,
        validation: pd.DataFrame,
        config: TrainingConfig,
        mixed: bool,
        checkpointing: bool,
    ) -> None:
        self.config, self.mixed, self.accelerator = config, mixed, Accelerator()
        torch.manual_seed(config.seed)
        self.network = kind(config.architecture, Scaler.fit(training.drop(columns="text")))
        self.training = Examples.prepare(self.network, training)
        self.validation = Examples.prepare(self.network, validation.head(_VALIDATION_TEXTS))
        self.network.base.set_attn_implementation("eager")  # on texts this short, the fastest
        if checkpointing:
            self.network.base.gradient_checkpointing_enable({"use_reentrant": False})
        self.shortlist = config.shortlist and SampledSoftmax(
            token_weights(self.network, self.training), config.shortlist
        )
        if mixed:
            self._round_base()
        self.parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(self.parameters, config.learning_rate, fused=True)
        self.prepared, self.optimizer = self.accelerator.prepare(self.network, optimizer)

    def _round_base(self) -> None:
        device = self.accelerator.device
        inputs, labels, _ = self.training.tensors(range(min(len(self.training.tokens), _TRIAL_TEXTS)))
        round_to_bfloat16(self.network.to(device).eval(), inputs.to(device), labels.to(device))

    def fit(self, folder: Path, run: dict[str, Any], show_progress: bool) -> None:
        config = self.config
        state = TrainerState.resume(folder, run, self.network, self.optimizer)
        if state.step == 0:
            fit_tracker(self.network, self.training)
        order = np.random.default_rng(config.seed)
        batches = [
            batch for _ in range(config.epochs) for batch in self.training.batches(config.batch_size, order)
        ]

        def share_done() -> float:
            return max(state.step / len(batches), state.seconds / 60 / (config.minutes or math.inf))

        losses = []
        is_main = self.accelerator.is_main_process
        look = {"bar_format": "{l_bar}{bar}{elapsed}{postfix}", "disable": not (show_progress and is_main)}
        with tqdm(total=1, **look) as bar:
            while share_done() < 1:
                start = time.perf_counter()
                losses.append(self._step(batches[state.step], state.step, share_done()))
                # The clock sets the learning rate and the last step, so all processes must agree on it.
                seconds = self._mean(torch.tensor(time.perf_counter() - start))
                state.step, state.seconds = state.step + 1, state.seconds + seconds
                if state.step % config.validate_every == 0 or share_done() >= 1:
                    state.add_point(self.network, float(np.mean(losses)), self._validate())
                    if is_main:
                        state.save(folder, self.network, self.optimizer)
                    bar.set_postfix(validation_loss=state.curve[-1]["validation_loss"])
                    losses = []
                bar.update(min(share_done(), 1) - bar.n)
        self.network.load_state_dict(state.best, strict=False)
        facts = {"texts": len(self.training.tokens), "extractor": extractor_versions(), "curve": state.curve}
        self.accelerator.wait_for_everyone()  # none may still be reading the unfinished training
        if is_main:
            checkpoint.save_checkpoint(self.network, folder, run | facts)
            (folder / trainer_state.FILE).unlink()
        self.accelerator.wait_for_everyone()

    def _mean(self, value: Tensor) -> float:
        """Over the processes."""
        return self.accelerator.reduce(value.detach().to(self.accelerator.device), "mean").item()

    def _loss(self, examples: Examples, indices: list[int], rng: np.random.Generator) -> tuple[Tensor, int]:
        """This process's part of the batch, and the batch's tokens. The parts average to the mean loss."""
        device, processes = self.accelerator.device, self.accelerator.num_processes
        rank = self.accelerator.process_index
        own = slice(rank % len(indices), None, processes)  # one left without a text must still take part
        inputs, labels, values = (tensor.to(device) for tensor in examples.tensors(indices))
        visible = torch.from_numpy(self.config.masking.visible(len(indices), values.shape[1], rng)).to(device)
        is_text = labels != IGNORED
        weight = (rank < len(indices)) * processes * is_text[own].sum() / is_text.sum()
        with torch.autocast(device.type, torch.bfloat16, enabled=self.mixed):
            if self.shortlist and self.network.training:
                tokens, corrections = self.shortlist.draw(labels[is_text], rng)
                logits = self.prepared(inputs[own], values[own], visible[own], tokens) + corrections
                labels = torch.searchsorted(tokens, labels).where(is_text, IGNORED)
            else:
                logits = self.prepared(inputs[own], values[own], visible[own])
            loss = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), labels[own].flatten(), ignore_index=IGNORED
            )
        return weight * loss, int(is_text.sum())

    def _step(self, indices: list[int], step: int, share_done: float) -> float:
        """All its randomness comes from the step's number, so a resumed run equals an unbroken one."""
        rng = np.random.default_rng([self.config.seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        for group in self.optimizer.param_groups:
            group["lr"] = self.config.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1 - share_done)
        self.network.train()
        loss, _ = self._loss(self.training, indices, rng)
        if not math.isfinite(mean := self._mean(loss)):
            raise InputError(f"training diverged at step {step}: lower the learning rate, in a new folder")
        self.accelerator.backward(loss)
        self.accelerator.clip_grad_norm_(self.parameters, 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return mean

    @torch.no_grad()
    def _validate(self) -> float:
        """Loss for each token, under the same masks every time."""
        self.network.eval()
        rng = np.random.default_rng(self.config.seed)
        batches = self.validation.batches(self.config.batch_size, rng)
        losses, tokens = zip(*(self._loss(self.validation, indices, rng) for indices in batches), strict=True)
        return float(np.average(list(map(self._mean, losses)), weights=tokens))
