"""Running a Hugging Face model in PyTorch: on a GPU, in floating point, or if it cannot be converted."""

import warnings
from contextlib import ExitStack
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ctg_lib.decoding.attention import attention_implementation
from ctg_lib.decoding.batches import AttentionIndices, AttentionShape, Batch
from ctg_lib.decoding.cache import KVCache
from ctg_lib.decoding.runner import ModelInfo, ModelRunner, probe, relative_error

_ATTENTION_LAYERS = {"full_attention", "sliding_attention", "attention"}
_FLOAT32_TOLERANCE, _HALF_TOLERANCE = 0.01, 0.25


class TorchRunner(ModelRunner):
    """It uses the tree cache only as far as that gives the network's own logits, which it checks at once."""

    def __init__(self, network: Any) -> None:
        self.network, config = network.eval(), network.config.get_text_config()
        self.device, self.dtype = str(network.device), str(network.dtype).removeprefix("torch.")
        zeros = partial(torch.zeros, dtype=network.dtype, device=network.device)
        self.cache = KVCache(
            torch.inference_mode(False)(lambda shape: zeros(shape))
        )  # writable outside a pass
        self.attention_shapes: list[AttentionShape] = []  # the distinct ones among the layers
        if getattr(config, "attn_logit_softcapping", None):  # transformers' default drops the cap
            network.set_attn_implementation("eager")
        declared = network.generation_config.eos_token_id
        stops = [
            token for token in (declared if isinstance(declared, list) else [declared]) if token is not None
        ]
        self.info = ModelInfo(getattr(config, "max_position_embeddings", 2048), 0, config.vocab_size, stops)
        if self._cache_is_faithful():
            self.info = self.info._replace(cached_length=self._cached_length(config))

    def _cache_is_faithful(self) -> bool:
        """Whether attention is all that mixes tokens, and a few cached logits equal the plain ones."""
        network = self.network
        layer_types = getattr(network.config.get_text_config(), "layer_types", None)
        is_stateless = (
            set(layer_types) <= _ATTENTION_LAYERS
            if layer_types
            else not getattr(network, "_is_stateful", False)
        )
        if not (network.is_backend_compatible() and network._supports_sdpa and is_stateless):
            return False
        try:
            cached = probe(self, is_cached=True)
        except (TypeError, ValueError, RuntimeError, AttributeError, KeyError, IndexError):
            return False  # its layers call attention in a way of their own
        tolerance = _FLOAT32_TOLERANCE if self.dtype == "float32" else _HALF_TOLERANCE
        return relative_error(cached, probe(self, is_cached=False)) < tolerance

    def _cached_length(self, config: Any) -> int:
        """The longest context for which the cache is right. A short probe cannot show these limits."""
        lengths: list[Any] = [self.info.context_length]
        rope = getattr(config, "rope_parameters", None) or {}
        if rope.get("rope_type") == "longrope":  # past this length, every token's frequencies change
            lengths.append(rope["original_max_position_embeddings"])
        window, layer_types = getattr(config, "sliding_window", None), getattr(config, "layer_types", None)
        slides = window and (not layer_types or "sliding_attention" in layer_types)
        if slides and not any(shape.window for shape in self.attention_shapes):  # it is only in their mask
            lengths.append(window)
        return min(lengths)

    @torch.inference_mode()
    def run(self, batch: Batch, inputs_embeds: Any = None, head_offset: Any = None) -> np.ndarray:
        tensor = partial(torch.as_tensor, device=self.network.device)
        inputs: dict[str, Any] = {
            "position_ids": tensor(batch.position_ids),
            "logits_to_keep": tensor(batch.kept),
        }
        if inputs_embeds is None:
            inputs["input_ids"] = tensor(batch.input_ids)
        else:
            inputs["inputs_embeds"] = inputs_embeds
        with ExitStack() as stack:
            if batch.is_cached:
                self.cache.admit(batch.tokens)
                stack.enter_context(attention_implementation(self.network))
                inputs["tree_cache"] = cache(partial(self._indices, batch)), partial(self._write, count())
            if head_offset is not None:
                head = self.network.get_output_embeddings()
                stack.enter_context(head.register_forward_pre_hook(lambda _, states: states[0] + head_offset))
            logits = self.network(**inputs, use_cache=False).logits[0]
        # A network that ignores `logits_to_keep` gives every token's, and only the last is wanted then.
        return logits[-len(batch.kept) :].float().log_softmax(dim=-1).cpu().numpy()

    @torch.inference_mode()
    def embed(self, tokens: np.ndarray) -> np.ndarray:
        ids = torch.as_tensor(tokens, device=self.device)
        return self.network.get_input_embeddings()(ids).float().cpu().numpy()

    def _indices(self, batch: Batch, shape: AttentionShape) -> AttentionIndices[Tensor]:
        if shape not in self.attention_shapes:
            self.attention_shapes.append(shape)
        indices = AttentionIndices(
            *(torch.as_tensor(own, device=self.device) for own in batch.indices(shape))
        )
        return indices._replace(mask=indices.mask.to(self.network.dtype))

    def _write(self, numbers: count, new: Tensor, rows: Tensor) -> Tensor:
        """Write into the next buffer, which the first pass creates."""
        if (number := next(numbers)) == len(self.cache.buffers):
            self.cache.add_buffer(new.shape[0], new.shape[2])
        buffer = self.cache.buffers[number].view(-1, new.shape[2])
        return buffer.index_put_((rows,), new.to(buffer.dtype))


def load_on_torch(network: Any) -> TorchRunner:
    """A runner for the network, with a warning if it has to run without the cache."""
    runner = TorchRunner(network)
    if runner.info.cached_length < runner.info.context_length:
        limit = f" past {runner.info.cached_length:,} tokens" * bool(runner.info.cached_length)
        warnings.warn(f"{type(network).__name__} runs without a cache{limit}, and slowly", stacklevel=2)
    return runner
