"""The LingGen model: a LoRA base model that is conditioned on a vector of encoded attributes."""

from collections.abc import Callable

import torch
from torch import Tensor

from ctg_lib.linggen.config import ModelConfig
from ctg_lib.linggen.encoder import AttributeEncoder
from ctg_lib.linggen.feedback import Feedback, apply_guidance
from ctg_lib.linggen.lora import ALL_TOKENS, LoraLM
from ctg_lib.linggen.scaler import Scaler


class LingGenModel(LoraLM):
    """The base model with the attribute encoder, and with our feedback network if it is configured."""

    def __init__(self, architecture: ModelConfig, scaler: Scaler) -> None:
        super().__init__(architecture, scaler)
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

    def forward(
        self, ids: Tensor, values: Tensor, visible: Tensor, tokens: Tensor | slice = ALL_TOKENS
    ) -> Tensor:
        """The logits of `tokens` after each of the right-padded `ids`, for training.

        `values`, in z-scores, and the mask `visible` are (batch, attributes).
        """
        batch, length = ids.shape
        positions = torch.arange(length, device=ids.device).expand(batch, length)
        for_text = (self.encoder(values, visible), values, visible)
        attribute_vector, values, visible = (part[:, None].expand(-1, length, -1) for part in for_text)
        progress = None
        if feedback := self.feedback:
            progress = feedback.tracker(ids), feedback.tracker.used(ids, positions, tokens)

        def run(embeddings: Tensor, at_head: Tensor) -> Tensor:
            inputs = {"inputs_embeds": embeddings, "position_ids": positions, "use_cache": False}
            return self.run_base(lambda states: states + at_head, tokens, **inputs).logits

        return self.conditioned_forward(
            run, ids, positions, attribute_vector, values, visible, progress, tokens
        )

    def conditioned_forward(
        self,
        run: Callable[[Tensor, Tensor], Tensor],
        input_ids: Tensor,
        position_ids: Tensor,
        attribute_vector: Tensor,
        values: Tensor,
        visible: Tensor,
        progress: tuple[Tensor, Tensor] | None,
        tokens: Tensor | slice = ALL_TOKENS,
        guidance: float = 0.0,
        kept: list[int] | slice = ALL_TOKENS,
    ) -> Tensor:
        """Run the base model with the attribute vector and the feedback added, in training and in decoding.

        Args:
            run: Gives the base's logits, from embeddings and from what to add to its final hidden states.
            input_ids: The tokens, (batch, length).
            position_ids: Each token's position in its text.
            attribute_vector: For each token, the encoder's output for its text.
            values: For each token, its text's targets in z-scores.
            visible: For each token, which of those targets are set.
            progress: The tracker's estimates, and the tokens used so far. None without feedback.
            tokens: The part of the vocabulary to compute logits for.
            guidance: The strength of classifier-free guidance on the gains. It needs the whole vocabulary.
            kept: The positions for which `run` gives logits.
        """
        injection = self.architecture.injection
        embeddings = self.base.get_input_embeddings()(input_ids)
        at_head = attribute_vector if injection == "outputs" else torch.zeros_like(attribute_vector[..., :1])
        if injection == "bos":  # by position, since the start token is often the end token too
            embeddings = embeddings + attribute_vector * (position_ids == 0)[..., None]
        elif injection == "inputs":
            embeddings = embeddings + attribute_vector
        if self.feedback and progress:
            estimates, used = progress
            masks = torch.stack([visible, torch.zeros_like(visible)] if guidance else [visible])
            (for_input, *_), (for_head, *_), (gains, *unconditional_gains) = self.feedback(
                values.expand_as(masks), masks, estimates.expand_as(masks)
            )
            embeddings, at_head = embeddings + for_input, at_head + for_head
        logits = run(embeddings, at_head[:, kept])
        if injection == "logits":
            logits = logits + attribute_vector[:, kept][..., tokens]
        if self.feedback and progress:
            logit_bias, used = self.feedback.tracker.logit_bias, used[:, kept]
            logits += logit_bias(gains[:, kept], used, tokens)
            if guidance:
                extra_gains = guidance * (gains - unconditional_gains[0])[:, kept]
                logits = apply_guidance(
                    logits, lambda subset: logit_bias(extra_gains, used[..., subset], subset)
                )
        return logits
