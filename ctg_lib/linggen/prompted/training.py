"""Training the head: next-token cross-entropy among the base's choices, given some of a text's attributes."""

import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm

from ctg_lib.decoding.local_model import load_model
from ctg_lib.errors import InputError, check_whole
from ctg_lib.linggen import checkpoint, trainer_state
from ctg_lib.linggen.batches import IGNORED, batches_by_length
from ctg_lib.linggen.identity import check_same_run, corpus_digest
from ctg_lib.linggen.masking import Masking
from ctg_lib.linggen.prompted.choices import Choices, vocabulary_of
from ctg_lib.linggen.prompted.examples import Example, read_examples
from ctg_lib.linggen.prompted.head import Head, HeadConfig
from ctg_lib.linggen.prompted.instruction import impute
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.linggen.trainer_state import TrainerState
from ctg_lib.text.attributes.extractor import extractor_versions

_WARM_UP_STEPS, _VALIDATION_TEXTS = 50, 480
_WEIGHT_DECAY = 0.1
_UNCONDITIONAL_SHARE = 0.08  # of the samples show no target, which is what guidance contrasts with
_WHOLE_SHARE = 0.4  # of the samples are whole texts, and the others end at a random sentence


@dataclass(frozen=True)
class HeadTrainingConfig:
    """How a head is trained. The fields are as in `TrainingConfig`. `minutes` leaves out the reading."""

    architecture: HeadConfig = field(default_factory=HeadConfig)
    masking: Masking = field(default_factory=lambda: Masking(b=1.0, sparse_share=0.6))
    epochs: int = 12
    minutes: float | None = None
    batch_size: int = 16
    learning_rate: float = 2e-3
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole("epochs", self.epochs)
        check_whole("seed", self.seed, minimum=0)
        if self.minutes is not None and self.minutes <= 0:
            raise InputError("minutes must be above 0")


def train_head(
    training: pd.DataFrame,
    validation: pd.DataFrame,
    folder: str | Path,
    config: HeadTrainingConfig,
    *,
    progress: bool = True,
) -> pd.DataFrame:
    """Train or resume a head in a folder, and return its learning curve. The best epoch's weights are kept.

    Args:
        training: The columns `prompt` and `text`, and a column for each attribute, the 40 among them.
        validation: Held-out texts, with the same columns.
        folder: Where the unfinished training and then the checkpoint are saved.
        config: The head and how to train it.
        progress: Whether to show progress bars.
    """
    folder, run = Path(folder), {"settings": asdict(config), "corpus": corpus_digest(training, validation)}
    if not (folder / checkpoint.DESCRIPTION).exists():
        _HeadTrainer(training, validation, config, progress).fit(folder, run)
    check_same_run(folder, checkpoint.read_description(folder)["training"], run, lambda: False)
    return checkpoint.read_curve(folder)


class _HeadTrainer:
    """The training loop. The head is small, so it trains on the CPU wherever the base model runs."""

    def __init__(
        self, training: pd.DataFrame, validation: pd.DataFrame, config: HeadTrainingConfig, progress: bool
    ) -> None:
        self.config, self.shows_progress = config, progress
        base, max_tokens = config.architecture.base, config.architecture.max_tokens
        self.model = load_model(base)
        scaler = Scaler.fit(training.drop(columns=["prompt", "text"]))
        self.training = read_examples(self.model, base, training, max_tokens, progress)
        self.validation = read_examples(self.model, base, validation.head(_VALIDATION_TEXTS), max_tokens)
        if not (self.training and self.validation):
            raise InputError(f"a split has no text within {max_tokens} tokens: add shorter ones")
        torch.manual_seed(config.seed)
        self.start = vocabulary_of(self.model).stop_token
        width = self.model.runner.embed(np.array([self.start])).shape[1]
        self.head = Head(config.architecture, scaler, self.model.runner.info.vocab_size, width)
        self.optimizer = torch.optim.AdamW(
            self.head.parameters(), config.learning_rate, weight_decay=_WEIGHT_DECAY, fused=True
        )

    def _project_vocabulary(self) -> Tensor:
        parts = np.array_split(np.arange(self.model.runner.info.vocab_size), 16)
        return torch.cat([self.head.project(self.model.runner.embed(part)) for part in parts])

    def _fit_buffers(self) -> None:
        """Fit what gradient descent does not: the projection, the tracker and the correlations."""
        texts = [[self.start, *example.tokens] for example in self.training]
        values = np.array([example.endings[len(example.tokens)] for example in self.training])
        self.head.fit_projection(self.model.runner.embed(np.unique(np.concatenate(texts))))
        self.head.tracker.fit(
            vocabulary_of(self.model).pieces, texts, values, self._project_vocabulary().numpy()
        )
        z_scores = (values - self.head.scaler.mean) / self.head.scaler.deviation
        self.head.correlation.copy_(torch.from_numpy(z_scores.T @ z_scores / len(z_scores)))

    def fit(self, folder: Path, run: dict[str, Any]) -> None:
        """Train from the last saved epoch to the end, and save the best weights as a checkpoint."""
        config, head = self.config, self.head
        state = TrainerState.resume(folder, run, head, self.optimizer, self._validate)
        if state.step == 0:
            self._fit_buffers()
        self.components = self._project_vocabulary()
        order, lengths = np.random.default_rng(config.seed), [len(one.tokens) for one in self.training]
        epochs = [batches_by_length(lengths, config.batch_size, order) for _ in range(config.epochs)]
        batches = [batch for epoch in epochs for batch in epoch]

        def share_done() -> float:
            return max(state.step / len(batches), state.seconds / 60 / (config.minutes or math.inf))

        losses = []
        with tqdm(
            total=1, bar_format="{l_bar}{bar}{elapsed}{postfix}", disable=not self.shows_progress
        ) as bar:
            while share_done() < 1:
                began = time.perf_counter()
                losses.append(self._step(batches[state.step], state.step, share_done()))
                state.step, state.seconds = state.step + 1, state.seconds + time.perf_counter() - began
                if state.step % len(epochs[0]) == 0 or share_done() >= 1:
                    state.add_point(head, float(np.mean(losses)), self._validate())
                    state.save(folder, head, self.optimizer)
                    bar.set_postfix(validation_loss=state.curve[-1]["validation_loss"])
                    losses = []
                bar.update(min(share_done(), 1) - bar.n)
        head.load_state_dict(state.best)
        facts = {"texts": len(self.training), "extractor": extractor_versions(), "curve": state.curve}
        checkpoint.save_checkpoint(head, folder, run | facts)
        (folder / trainer_state.FILE).unlink()

    def _sample(self, example: Example, rng: np.random.Generator) -> tuple[Tensor, ...]:
        """A random view of an example, which ends after one of its sentences and shows some attributes."""
        is_whole, scaler = rng.random() < _WHOLE_SHARE, self.head.scaler
        length = len(example.tokens) if is_whole else int(rng.choice(list(example.endings)))
        z_scores = (example.endings[length] - scaler.mean) / scaler.deviation
        [visible] = self.config.masking.visible(1, len(z_scores), rng) & ~np.isnan(z_scores)
        visible &= rng.random() >= _UNCONDITIONAL_SHARE
        values = impute(np.where(visible, z_scores, np.nan), self.head.correlation.numpy())
        tokens = [self.start, *example.tokens[:length]]
        ids, log_probs, log_weights = (torch.from_numpy(part[: length + 1]) for part in example.choices)
        previous = torch.tensor(tokens)
        labels = (ids == previous.roll(-1)[:, None]).int().argmax(dim=-1)
        seen = (ids[:, :, None] == previous[1:]) & (
            torch.arange(length) < torch.arange(length + 1)[:, None, None]
        )
        progress = self.head.progress(tokens, {n: own for n, own in example.endings.items() if n <= length})
        choices = ids.long(), log_probs.float(), log_weights.float()
        return (
            previous,
            *choices,
            seen.any(dim=-1),
            progress,
            labels,
            torch.tensor(values).float(),
            torch.tensor(visible),
        )

    def _loss(self, examples: Sequence[Example], rng: np.random.Generator) -> tuple[Tensor, int]:
        """The mean cross-entropy of some examples' tokens, and the number of those tokens."""
        *parts, labels, values, visible = zip(
            *(self._sample(example, rng) for example in examples), strict=True
        )
        previous, *columns, is_used, progress = (pad_sequence(list(part), batch_first=True) for part in parts)
        padded_labels = pad_sequence(list(labels), batch_first=True, padding_value=IGNORED)
        choices = Choices(*columns)
        distinct = choices.tokens.unique()
        steps, _ = self.head.read(self.components[distinct], distinct, previous, choices, is_used, progress)
        bias = self.head(steps, torch.stack(values), torch.stack(visible))
        logits = self.head.sharpness * choices.log_probs + choices.log_weights + bias
        loss = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), padded_labels.flatten(), ignore_index=IGNORED
        )
        return loss, sum(map(len, labels))

    def _step(self, indices: list[int], step: int, share_done: float) -> float:
        """Take one optimizer step, seeded by its number so that a resumed run equals an unbroken one."""
        rng = np.random.default_rng([self.config.seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        for group in self.optimizer.param_groups:
            group["lr"] = self.config.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1 - share_done)
        self.head.train()
        loss, _ = self._loss([self.training[index] for index in indices], rng)
        if not loss.isfinite():
            raise InputError(f"training diverged at step {step}: lower the learning rate, in a new folder")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.head.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item()

    @torch.no_grad()
    def _validate(self) -> float:
        """The mean validation loss of a token, under the same masks every time."""
        self.head.eval()
        rng = np.random.default_rng(self.config.seed)
        batches = batches_by_length([len(one.tokens) for one in self.validation], self.config.batch_size, rng)
        losses, tokens = zip(
            *(self._loss([self.validation[i] for i in batch], rng) for batch in batches), strict=True
        )
        return float(np.average(losses, weights=tokens))
