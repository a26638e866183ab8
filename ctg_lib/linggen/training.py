"""Training LingGen: next-token cross-entropy, given a masked view of each text's own attributes."""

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

from ctg_lib.decoding.loading import load_tokenizer
from ctg_lib.errors import InputError
from ctg_lib.linggen import checkpoint, trainer_state
from ctg_lib.linggen.batches import IGNORED, Examples
from ctg_lib.linggen.config import TrainingConfig
from ctg_lib.linggen.identity import check_same_run, corpus_digest, table_digest
from ctg_lib.linggen.lora import LoraLM, encode_text
from ctg_lib.linggen.model import LingGenModel
from ctg_lib.linggen.preparation import fit_tracker, round_to_bfloat16, token_weights
from ctg_lib.linggen.sampled_softmax import SampledSoftmax
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.linggen.trainer_state import TrainerState
from ctg_lib.text.attributes.extractor import extractor_versions
from ctg_lib.text.attributes.names import LINGGEN_NAMES

_WARM_UP_STEPS = 30
_VALIDATION_TEXTS = 256
_PROBE_TEXTS = 16
# These come straight from the parser, and depend on none of our rules for words, syllables or sentences.
_STABLE_ATTRIBUTES = ("characters", "stop_words", "nouns", "age_of_acquisition")
_PASSAGE_TOLERANCE = 0.02  # a corrected sentence splitter cuts a few documents elsewhere


def train(
    training: pd.DataFrame,
    validation: pd.DataFrame,
    folder: str | Path,
    config: TrainingConfig,
    *,
    mixed_precision: bool = False,
    gradient_checkpointing: bool = False,
    progress: bool = True,
    model_class: type[LoraLM] = LingGenModel,
    are_passages: bool = False,
) -> pd.DataFrame:
    """Train or resume a model in a folder, and return its learning curve. The best validation step is kept.

    Args:
        training: The column `text`, and a column for each attribute to control.
        validation: Held-out texts, with the same columns.
        folder: Where the unfinished training and then the checkpoint are saved.
        config: The model and how to train it.
        mixed_precision: Whether to train in bfloat16, on a GPU or on a CPU that has it.
        gradient_checkpointing: Whether to recompute activations, to save memory.
        progress: Whether to show a progress bar.
        model_class: The model to train: LingGen's, or a fine-tuned baseline's.
        are_passages: Whether the texts were cut from longer documents. A checkpoint of release 0.1 is then
            recognised even if a few of them are now cut elsewhere.
    """
    folder = Path(folder)
    run = {
        "settings": asdict(config),
        "data": table_digest(training, validation),
        "corpus": corpus_digest(training, validation),
        "precision": "mixed" if mixed_precision else "full",
    }
    if not (folder / checkpoint.DESCRIPTION).exists():
        trainer = _Trainer(model_class, training, validation, config, mixed_precision, gradient_checkpointing)
        trainer.fit(folder, run, progress)
    description = checkpoint.read_description(folder)
    tolerance = _PASSAGE_TOLERANCE if are_passages else 1e-9
    check_same_run(
        folder, description["training"], run, lambda: _same_statistics(description, training, tolerance)
    )
    return checkpoint.read_curve(folder)


def _same_statistics(description: dict[str, Any], training: pd.DataFrame, tolerance: float) -> bool:
    """Whether the texts give a checkpoint's count of texts, and its scaler's means and deviations."""
    architecture, scaler = description["architecture"], Scaler(**description["scaler"])
    attributes = training.drop(columns="text")
    if list(attributes) != scaler.names:
        return False
    tokenizer, refitted = load_tokenizer(architecture["base"]), Scaler.fit(attributes)
    texts = sum(len(encode_text(tokenizer, text)) <= architecture["max_tokens"] for text in training.text)
    stable = [name in _STABLE_ATTRIBUTES or name not in LINGGEN_NAMES for name in scaler.names]
    before, now = (np.array([one.mean, one.deviation])[:, stable] for one in (scaler, refitted))
    same_count = math.isclose(texts, description["training"]["texts"], rel_tol=tolerance)
    return same_count and np.allclose(now, before, rtol=tolerance)


class _Trainer:
    """The training loop, on one process or on several under accelerate."""

    def __init__(
        self,
        model_class: type[LoraLM],
        training: pd.DataFrame,
        validation: pd.DataFrame,
        config: TrainingConfig,
        mixed: bool,
        checkpointing: bool,
    ) -> None:
        self.config, self.mixed, self.accelerator = config, mixed, Accelerator()
        torch.manual_seed(config.seed)
        self.network = model_class(config.architecture, Scaler.fit(training.drop(columns="text")))
        self.training = Examples.prepare(self.network, training)
        self.validation = Examples.prepare(self.network, validation.head(_VALIDATION_TEXTS))
        self.network.base.set_attn_implementation("eager")  # on texts this short, the fastest
        if checkpointing:
            self.network.base.gradient_checkpointing_enable({"use_reentrant": False})
        self.sampled_softmax = config.shortlist and SampledSoftmax(
            token_weights(self.network, self.training), config.shortlist
        )
        if mixed:
            self._round_base()
        self.parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(self.parameters, config.learning_rate, fused=True)
        self.prepared, self.optimizer = self.accelerator.prepare(self.network, optimizer)

    def _round_base(self) -> None:
        device = self.accelerator.device
        inputs, labels, _ = self.training.tensors(range(min(len(self.training.tokens), _PROBE_TEXTS)))
        round_to_bfloat16(self.network.to(device).eval(), inputs.to(device), labels.to(device))

    def fit(self, folder: Path, run: dict[str, Any], show_progress: bool) -> None:
        """Train from the last saved step to the end, and save the best weights as a checkpoint."""
        config = self.config
        state = TrainerState.resume(folder, run, self.network, self.optimizer, self._validate)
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
        bar_options = {
            "bar_format": "{l_bar}{bar}{elapsed}{postfix}",
            "disable": not (show_progress and is_main),
        }
        with tqdm(total=1, **bar_options) as bar:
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
        """Average a value over the processes."""
        return self.accelerator.reduce(value.detach().to(self.accelerator.device), "mean").item()

    def _loss(self, examples: Examples, indices: list[int], rng: np.random.Generator) -> tuple[Tensor, int]:
        """This process's share of a batch's cross-entropy, and the batch's number of tokens.

        The shares are weighted so that they average to the batch's mean loss.
        """
        device, processes = self.accelerator.device, self.accelerator.num_processes
        rank = self.accelerator.process_index
        shard = slice(rank % len(indices), None, processes)  # one left without a text must still take part
        inputs, labels, values = (tensor.to(device) for tensor in examples.tensors(indices))
        visible = torch.from_numpy(self.config.masking.visible(len(indices), values.shape[1], rng)).to(device)
        is_text = labels != IGNORED
        weight = (rank < len(indices)) * processes * is_text[shard].sum() / is_text.sum()
        with torch.autocast(device.type, torch.bfloat16, enabled=self.mixed):
            if self.sampled_softmax and self.network.training:
                tokens, corrections = self.sampled_softmax.draw(labels[is_text], rng)
                logits = self.prepared(inputs[shard], values[shard], visible[shard], tokens) + corrections
                labels = torch.searchsorted(tokens, labels).where(is_text, IGNORED)
            else:
                logits = self.prepared(inputs[shard], values[shard], visible[shard])
            loss = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), labels[shard].flatten(), ignore_index=IGNORED
            )
        return weight * loss, int(is_text.sum())

    def _step(self, indices: list[int], step: int, share_done: float) -> float:
        """Take one optimizer step, seeded by its number so that a resumed run equals an unbroken one."""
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
        """The mean validation loss of a token, under the same masks every time."""
        self.network.eval()
        rng = np.random.default_rng(self.config.seed)
        batches = self.validation.batches(self.config.batch_size, rng)
        losses, tokens = zip(*(self._loss(self.validation, indices, rng) for indices in batches), strict=True)
        return float(np.average(list(map(self._mean, losses)), weights=tokens))
