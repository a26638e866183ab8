"""Writing with a trained LingGen. There is no prompt: a text begins at the start token."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ctg_lib.decoding.cache import Context, Tree
from ctg_lib.decoding.loop import Task, run, together
from ctg_lib.decoding.model import Model, choose_device
from ctg_lib.decoding.sampler import Sampler, item_seed
from ctg_lib.errors import check_whole
from ctg_lib.linggen.checkpoint import load_checkpoint
from ctg_lib.linggen.network import StyledNetwork
from ctg_lib.linggen.requests import check_targets
from ctg_lib.text.attributes.extractor import Attribute, measure

_ROWS = 64  # candidates in one pass


@dataclass(frozen=True)
class Styled:
    """In raw units. `achieved` lacks any added attribute that has no function to measure it."""

    text: str
    target: dict[str, float]
    achieved: dict[str, float]
    ending: str  # "model", or "limit" if it ran out of tokens
    seed: int


class SteeredModel(Model):
    """A styled network on the token loop. Each tree of contexts has its own targets."""

    def __init__(self, styled: StyledNetwork) -> None:
        super().__init__(styled.base, styled.tokenizer)
        self.styled = styled.eval()
        self._targets: WeakKeyDictionary[Tree, tuple[Tensor, Tensor, Tensor]] = WeakKeyDictionary()

    @torch.inference_mode()
    def begin(self, z_scores: np.ndarray) -> Context:
        """The start of a text with these targets. NaN leaves an attribute free."""
        values = torch.tensor(z_scores, dtype=torch.float32, device=self.network.device)
        visible, start = ~values.isnan(), Context(self.styled.start_token)
        self._targets[start.tree] = self.styled.encoder(values[None], visible[None])[0], values, visible
        return start

    def read(self, tokens: Sequence[Context], **inputs: Any) -> Any:
        targets = zip(*(self._targets[token.tree] for token in tokens), strict=True)
        control, values, visible = (torch.stack(part)[None] for part in targets)
        progress = None
        if feedback := self.styled.feedback:
            texts = [torch.tensor([prefix.token for prefix in token.lineage()]) for token in tokens]
            progress = torch.stack([feedback.progress(text)[-1] for text in texts])[None]
        return self.styled.steer(control=control, values=values, visible=visible, progress=progress, **inputs)


class LingGen:
    """Writes short texts with the attributes asked for. `extra` measures attributes that you added."""

    def __init__(self, network: StyledNetwork, extra: Mapping[str, Attribute] | None = None) -> None:
        self.scaler, self._model, self._extra = network.scaler, SteeredModel(network), extra

    @classmethod
    def from_pretrained(
        cls, folder: str | Path, *, device: str = "auto", extra: Mapping[str, Attribute] | None = None
    ) -> "LingGen":
        return cls(load_checkpoint(folder).to(choose_device(device)), extra)

    def generate(
        self, *, candidates: int = 16, temperature: float = 0.8, seed: int = 0, **targets: float
    ) -> Styled:
        return self.generate_many([targets], candidates=candidates, temperature=temperature, seed=seed)[0]

    def generate_many(
        self,
        requests: Iterable[Mapping[str, float]],
        *,
        candidates: int = 16,
        temperature: float = 0.8,
        seed: int = 0,
    ) -> list[Styled]:
        """For each request, the candidate that measures closest. The paper draws one candidate."""
        check_whole("candidates", candidates)
        check_whole("seed", seed, minimum=0)
        sampler, checked = Sampler(temperature), [dict(targets) for targets in requests]
        for targets in checked:
            check_targets(targets, self.scaler)
        tasks = (
            self._write(targets, candidates, sampler, item_seed(seed, i)) for i, targets in enumerate(checked)
        )
        return run(self._model.predict, tasks, batch_size=max(_ROWS // candidates, 1))

    def _write(self, targets: dict[str, float], candidates: int, sampler: Sampler, seed: int) -> Task[Styled]:
        wanted, rng = pd.DataFrame([targets]), random.Random(seed)
        start = self._model.begin(self.scaler.z_scores(wanted)[0])
        samples = yield from together([self._sample(start, sampler, rng) for _ in range(candidates)])
        achieved = measure([text for text, _ in samples], self._extra)
        errors = np.nansum(self.scaler.squared_errors(wanted, achieved), axis=1)
        is_unusable = [not text or ending == "limit" for text, ending in samples]
        best = int(np.lexsort(np.array([errors, is_unusable]))[0])
        text, ending = samples[best]
        measured = {name: achieved[name].iloc[best].item() for name in targets if name in achieved}
        return Styled(text, targets, measured, ending, seed)

    def _sample(self, context: Context, sampler: Sampler, rng: random.Random) -> Task[tuple[str, str]]:
        model, end = self._model, self._model.styled.end_token
        tokens: list[int] = []
        while len(tokens) <= model.styled.architecture.max_tokens:
            [log_probs] = yield [context]
            token = sampler.draw(log_probs, rng, banned=model.special_tokens - {end})
            if token == end:
                return model.decode(tokens).strip(), "model"
            tokens.append(token)
            context = Context(token, context)
        return model.decode(tokens).strip(), "limit"
