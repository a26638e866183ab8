"""A causal model with LoRA, which a subclass conditions on attributes."""

import warnings
from collections.abc import Callable
from typing import Any

import peft
import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.func import functional_call
from transformers.activations import NewGELUActivation

from ctg_lib.decoding import cache, int8
from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.decoding.local_model import choose_dtype
from ctg_lib.linggen.config import ModelConfig
from ctg_lib.linggen.scaler import Scaler

ALL_TOKENS = slice(None)


def style_dtype(name: str, device: torch.device) -> str:
    """Never half precision: GPT-2's logits are near -100, where bfloat16 has steps of 0.5."""
    return "int8" if choose_dtype(name, device) == "int8" else "float32"


def start_token(tokenizer: Any) -> int:
    return tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id


def encode_text(tokenizer: Any, text: str) -> list[int]:
    """With a space in front, so that the first word is tokenised as all the others are."""
    return tokenizer.encode(" " + text, add_special_tokens=False, split_special_tokens=True, verbose=False)


class LoraLM(nn.Module):
    """A subclass's `forward(ids, values, visible, tokens)` gives the logits of `tokens` after each id."""

    def __init__(self, architecture: ModelConfig, scaler: Scaler) -> None:
        super().__init__()
        self.architecture, self.scaler = architecture, scaler
        self.base, self.tokenizer = load_network(architecture.base), load_tokenizer(architecture.base)
        self.start_token, self.end_token = start_token(self.tokenizer), self.tokenizer.eos_token_id

        lora = peft.LoraConfig(
            r=architecture.lora_rank,
            lora_alpha=architecture.lora_alpha,
            target_modules=architecture.lora_targets,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft sets it for GPT-2, and says so
            peft.inject_adapter_in_model(lora, self.base)

        layers = dict(self.base.named_modules())
        self._head_name = next(name for name in layers if layers[name] is self.base.get_output_embeddings())
        for name, layer in layers.items():
            if isinstance(layer, NewGELUActivation):  # the same function, in one step instead of eight
                self.base.set_submodule(name, nn.GELU("tanh"))
            elif isinstance(layer, nn.Dropout):  # slow on a CPU, and a few epochs of LoRA do not overfit
                layer.p = 0.0

    def encode_text(self, text: str) -> list[int]:
        return encode_text(self.tokenizer, text)

    def adapter_state_dict(self) -> dict[str, Tensor]:
        """All but the base model's own weights."""
        state = self.state_dict()
        return {name: state[name] for name in state if not name.startswith("base.") or "lora_" in name}

    def merge_for_inference(self, dtype: str) -> None:
        """Fold LoRA into the base, for writing. The network can no longer be trained or saved."""
        for name, layer in list(self.base.named_modules()):
            if isinstance(layer, LoraLayer):
                layer.merge()
                self.base.set_submodule(name, layer.get_base_layer())
        self.float()
        if dtype == "int8" and cache.can_cache(self.base):
            int8.quantize(self.base)

    def run_base(self, before_head: Callable[[Tensor], Tensor], tokens: Tensor | slice, **inputs: Any) -> Any:
        """With the final hidden states passed through `before_head`, and logits for `tokens` alone."""
        head = self.base.get_output_embeddings()
        rows = {f"{self._head_name}.{name}": whole[tokens] for name, whole in head.named_parameters()}
        with head.register_forward_pre_hook(lambda _, states: before_head(states[0])):
            return functional_call(self.base, rows, kwargs=inputs, tie_weights=False)
