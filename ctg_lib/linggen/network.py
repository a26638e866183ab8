"""A causal model with LoRA, an attribute encoder, and the place where the encoder's vector goes in."""

import warnings
from typing import Any

import peft
import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.func import functional_call
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.activations import NewGELUActivation

from ctg_lib.decoding import cache, int8
from ctg_lib.decoding.model import loading
from ctg_lib.linggen.encoder import AttributeEncoder
from ctg_lib.linggen.feedback import Feedback, guide
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.linggen.settings import Architecture

_ALL = slice(None)


class StyledNetwork(nn.Module):
    def __init__(self, architecture: Architecture, scaler: Scaler) -> None:
        super().__init__()
        self.architecture, self.scaler = architecture, scaler
        with loading(architecture.base):
            options = {"trust_remote_code": False}
            self.base = AutoModelForCausalLM.from_pretrained(architecture.base, dtype="float32", **options)
            self.tokenizer = AutoTokenizer.from_pretrained(architecture.base, **options)
        bos, self.end_token = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        self.start_token: int = self.end_token if bos is None else bos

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

        # Read from the layers, because OPT-350M's embeddings are narrower than its hidden size.
        input_width = self.base.get_input_embeddings().embedding_dim
        vocabulary, output_width = self.base.get_output_embeddings().weight.shape
        width = {"outputs": output_width, "logits": vocabulary}.get(architecture.injection, input_width)
        self.encoder = AttributeEncoder(len(scaler.names), architecture.encoder_width, width)
        self.feedback = (
            Feedback(vocabulary, scaler.mean, scaler.deviation, (input_width, output_width))
            if architecture.feedback
            else None
        )

    def encode_text(self, text: str) -> list[int]:
        """With a space in front, so that the first word is tokenised as all the others are."""
        return self.tokenizer.encode(
            " " + text, add_special_tokens=False, split_special_tokens=True, verbose=False
        )

    def learnt_state(self) -> dict[str, Tensor]:
        """All but the base model's own weights."""
        state = self.state_dict()
        return {name: state[name] for name in state if not name.startswith("base.") or "lora_" in name}

    def finalize(self, dtype: str) -> None:
        """Fold LoRA into the base, for writing. The network can no longer be trained or saved."""
        for name, layer in list(self.base.named_modules()):
            if isinstance(layer, LoraLayer):
                layer.merge()
                self.base.set_submodule(name, layer.get_base_layer())
        self.float()
        if dtype == "int8" and cache.can_cache(self.base):
            int8.quantize(self.base)

    def forward(self, ids: Tensor, values: Tensor, visible: Tensor, tokens: Tensor | slice = _ALL) -> Tensor:
        """The logits of `tokens` after each of the right-padded `ids`. The rest are (batch, attributes)."""
        batch, length = ids.shape
        positions = torch.arange(length, device=ids.device).expand(batch, length)
        for_text = (self.encoder(values, visible), values, visible)
        control, values, visible = (part[:, None].expand(-1, length, -1) for part in for_text)
        progress = None
        if feedback := self.feedback:
            progress = feedback.tracker(ids), feedback.tracker.used(ids, positions, tokens)
        return self.steer(ids, positions, control, values, visible, progress, tokens, use_cache=False).logits

    def steer(
        self,
        input_ids: Tensor,
        position_ids: Tensor,
        control: Tensor,
        values: Tensor,
        visible: Tensor,
        progress: tuple[Tensor, Tensor] | None,
        tokens: Tensor | slice = _ALL,
        guidance: float = 0.0,
        **options: Any,
    ) -> Any:
        """Run the base model. Each token comes with its text's encoded vector, `control`, and its targets.

        `progress` is the tracker's estimates, and the tokens used so far. `guidance`, for writing
        with the whole vocabulary, exaggerates the part of the gains that is due to the targets.
        """
        injection, kept = self.architecture.injection, options.get("logits_to_keep", slice(None))
        embeddings = self.base.get_input_embeddings()(input_ids)
        at_head = control if injection == "outputs" else torch.zeros_like(control[..., :1])
        if injection == "bos":  # by position, since the start token is often the end token too
            embeddings = embeddings + control * (position_ids == 0)[..., None]
        elif injection == "inputs":
            embeddings = embeddings + control
        if self.feedback and progress:
            estimates, used = progress
            masks = torch.stack([visible, torch.zeros_like(visible)] if guidance else [visible])
            (for_input, *_), (for_head, *_), (gains, *unasked) = self.feedback(
                values.expand_as(masks), masks, estimates.expand_as(masks)
            )
            embeddings, at_head = embeddings + for_input, at_head + for_head
        head = self.base.get_output_embeddings()
        inputs = {"inputs_embeds": embeddings, "position_ids": position_ids, **options}
        rows = {f"{self._head_name}.{name}": whole[tokens] for name, whole in head.named_parameters()}
        with head.register_forward_pre_hook(lambda _, inputs: inputs[0] + at_head[:, kept]):
            output = functional_call(self.base, rows, kwargs=inputs, tie_weights=False)
        if injection == "logits":
            output.logits = output.logits + control[:, kept][..., tokens]
        if self.feedback and progress:
            tilt, used = self.feedback.tracker.tilt, used[:, kept]
            output.logits += tilt(gains[:, kept], used, tokens)
            if guidance:
                push = guidance * (gains - unasked[0])[:, kept]
                output.logits = guide(output.logits, lambda some: tilt(push, used[..., some], some))
        return output
