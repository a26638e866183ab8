"""A causal language model with a LoRA adapter, which a subclass conditions on attributes."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import peft
import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.func import functional_call
from transformers.activations import NewGELUActivation

from ctg_lib.decoding.devices import choose_dtype
from ctg_lib.decoding.int8.store import converted
from ctg_lib.decoding.loading import load_network, load_tokenizer, revision_of
from ctg_lib.decoding.runner import ModelRunner
from ctg_lib.decoding.torch_runner import load_on_torch
from ctg_lib.linggen.config import ModelConfig
from ctg_lib.linggen.scaler import Scaler

ALL_TOKENS = slice(None)


def style_dtype(name: str, device: str) -> str:
    """Choose int8 or float32. Half precision is too coarse: near -100, GPT-2's logits would step by 0.5."""
    return "int8" if choose_dtype(name, device) == "int8" else "float32"


def start_token(tokenizer: Any) -> int:
    """The token that begins a text: the BOS token, or the EOS token if there is none."""
    return tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id


def encode_text(tokenizer: Any, text: str) -> list[int]:
    """Tokenise a text after a space, so that its first word is tokenised as all the others are."""
    return tokenizer.encode(" " + text, add_special_tokens=False, split_special_tokens=True, verbose=False)


class LoraLM(nn.Module):
    """A frozen base model with a LoRA adapter, its tokenizer and the attributes' scaler.

    A subclass defines `forward(ids, values, visible, tokens)`, for the logits of `tokens` after each id.
    """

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
        """The state dict without the base model's frozen weights. This is what a checkpoint stores."""
        state = self.state_dict()
        return {name: state[name] for name in state if not name.startswith("base.") or "lora_" in name}

    def fits(self, weights: Mapping[str, Tensor]) -> bool:
        """Whether saved weights have exactly the names and shapes of `adapter_state_dict`."""
        expected = {name: tensor.shape for name, tensor in self.adapter_state_dict().items()}
        return {name: tensor.shape for name, tensor in weights.items()} == expected

    def inference_runner(self, device: str, dtype: str, folder: Path) -> ModelRunner:
        """Merge LoRA into the base, and return a runner for that. The model can then not be trained or saved.

        `folder` is the checkpoint that the weights came from, by which an int8 conversion is found again.
        """
        for name, layer in list(self.base.named_modules()):
            if isinstance(layer, LoraLayer):
                layer.merge()
                self.base.set_submodule(name, layer.get_base_layer())
        self.to(device, torch.float32).eval()
        if dtype == "int8":
            revision = revision_of(str(folder)) + revision_of(self.architecture.base)
            if found := converted(str(folder.resolve()), revision, lambda: self.base, lambda: self.tokenizer):
                return found[0]
        return load_on_torch(self.base)

    def run_base(self, before_head: Callable[[Tensor], Tensor], tokens: Tensor | slice, **inputs: Any) -> Any:
        """Run the base model, with `before_head` applied to its final hidden states.

        Only the logits of `tokens` are computed.
        """
        head = self.base.get_output_embeddings()
        rows = {f"{self._head_name}.{name}": whole[tokens] for name, whole in head.named_parameters()}
        with head.register_forward_pre_hook(lambda _, states: before_head(states[0])):
            return functional_call(self.base, rows, kwargs=inputs, tie_weights=False)
