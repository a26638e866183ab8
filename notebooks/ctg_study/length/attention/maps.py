"""Where a model looks: its attention maps, and what they give to markers and to the first token."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import entr

from ctg_lib.decoding.attention import attention_implementation
from ctg_lib.decoding.batches import Batch
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.devices import choose_device, choose_dtype
from ctg_lib.decoding.local_model import LocalModel, load_model
from ctg_lib.decoding.torch_runner import TorchRunner
from ctg_lib.errors import InputError
from ctg_lib.result import Result

NEUTRAL = "[a side note]"  # it interrupts as a marker does, but says nothing of length


def load_for_attention(name: str, device: str, dtype: str) -> LocalModel:
    """Load a model in PyTorch, since the int8 graph reports no attention."""
    return load_model(
        name, device, "float32" if choose_dtype(dtype, choose_device(device)) == "int8" else dtype
    )


def attention_maps(model: LocalModel, context: Context) -> np.ndarray:
    """The attention weights, averaged over heads, with the shape (layers, queries, keys).

    Only the eager implementation reports them, so it is switched on for this pass.
    """
    assert isinstance(model.runner, TorchRunner)
    network, layers = model.runner.network, list[torch.Tensor]()
    with (
        attention_implementation(network, "eager"),
        network.register_forward_pre_hook(
            lambda _, args, options: (args, options | {"output_attentions": True}), with_kwargs=True
        ),
        network.register_forward_hook(lambda _, __, output: layers.extend(output.get("attentions") or ())),
    ):
        model.forward(Batch(context.lineage(), [context.length - 1], is_cached=False))
    if not layers:
        raise InputError(f"{type(network).__name__} reports no attention: choose a transformer")
    return torch.stack([layer[0].float().mean(dim=0) for layer in layers]).cpu().numpy()


@dataclass(frozen=True)
class Transcript:
    """A prompt and its answer as tokens. `is_marker` has an entry for each token of the answer."""

    context: Context
    is_marker: np.ndarray

    @classmethod
    def of(cls, model: LocalModel, message: str, result: Result, label: str | None = None) -> "Transcript":
        """Tokenize a result with its inserted markers, or `label` for each. Imitated ones are left out."""
        pieces, done = [], 0
        for marker in result.markers:
            if not marker.imitated:
                pieces += [result.text[done : marker.offset], f" {label or marker.label}"]
                done = marker.offset
        first, *rest = [*pieces, result.text[done:]]
        encoded = [model.encode(first), *map(model.encode_continuation, rest)]
        context = Context.start(model.encode_chat([message])).extend(t for piece in encoded for t in piece)
        return cls(context, np.repeat(np.arange(len(encoded)) % 2 == 1, [len(piece) for piece in encoded]))

    @property
    def start(self) -> int:
        return self.context.length - len(self.is_marker)


def marker_shares(maps: np.ndarray, is_marker: np.ndarray) -> tuple[np.ndarray, float]:
    """The markers' share of the attention within the answer, by layer, and their share of its tokens.

    Both are means over the text's tokens after the first marker, and NaN if there is none.
    """
    within = maps[:, -len(is_marker) :, -len(is_marker) :]
    readers = ~is_marker & (is_marker.cumsum() > 0)
    if not readers.any():
        return np.full(len(maps), np.nan), np.nan
    shares = within[:, readers][..., is_marker].sum(axis=-1) / within[:, readers].sum(axis=-1)
    even = is_marker.cumsum() / np.arange(1, len(is_marker) + 1)
    return shares.mean(axis=1), float(even[readers].mean())


def first_token_shares(maps: np.ndarray, start: int) -> tuple[np.ndarray, float]:
    """The first token's share of the attention from `start` on, by layer, and its share of the tokens."""
    return maps[:, start:, 0].mean(axis=1), float(np.mean(1 / np.arange(start + 1, maps.shape[1] + 1)))


def entropies(maps: np.ndarray, start: int, without_first: bool = False) -> np.ndarray:
    """For each layer, the rows' mean entropy, as a share of the log t that t visible tokens allow."""
    skip = int(without_first)
    start = max(start, skip + 1)
    rows = maps[:, start:, skip:] / maps[:, start:, skip:].sum(axis=-1, keepdims=True)
    return (entr(rows).sum(axis=-1) / np.log(np.arange(start + 1, maps.shape[1] + 1) - skip)).mean(axis=1)
