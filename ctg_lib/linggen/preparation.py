"""Steps before training: weighing tokens, fitting the tracker, and rounding the base to bfloat16."""

import numpy as np
import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor

from ctg_lib.errors import InputError
from ctg_lib.linggen.batches import IGNORED, Examples
from ctg_lib.linggen.lora import LoraLM
from ctg_lib.linggen.model import LingGenModel

_PROBE_TEXTS = 16
_MAX_LOSS_INCREASE = 0.2  # nats a token


@torch.no_grad()
def token_weights(network: LoraLM, examples: Examples) -> np.ndarray:
    """Each token's weight in the sampled softmax: its frequency, plus its mean probability under the base.

    The second term brings in what the model must unlearn, such as line breaks.
    """
    inputs, labels, _ = examples.tensors(range(min(_PROBE_TEXTS, len(examples.tokens))))
    expected = network.base.eval()(inputs).logits[labels != IGNORED].softmax(dim=-1).mean(dim=0).numpy()
    counts = np.bincount(np.concatenate(examples.tokens), minlength=len(expected)) + 1
    return expected + counts / counts.sum()


def fit_tracker(network: LoraLM, examples: Examples) -> None:
    """Fit the feedback's tracker to the training texts, if the model has feedback."""
    if not (isinstance(network, LingGenModel) and network.feedback):
        return
    tracker, scaler = network.feedback.tracker, network.scaler
    # Behind a letter, since SentencePiece drops the space of a token that stands first.
    anchor = network.encode_text("a")
    alone, *pairs = network.tokenizer.batch_decode(
        [anchor, *([*anchor, token] for token in range(len(tracker.increments)))]
    )
    pieces = [pair[len(alone) :] for pair in pairs]
    pieces[network.start_token] = ""
    texts = [text[1:-1] for text in examples.tokens]
    tracker.fit(pieces, texts, examples.values * scaler.deviation + scaler.mean)


@torch.no_grad()
def round_to_bfloat16(network: LoraLM, inputs: Tensor, labels: Tensor) -> None:
    """Round the frozen weights once, where autocast would at every step, and check the harm on one batch.

    A base with very large activations, such as pythia-70m, would train without complaint and write badly.
    """

    def loss(mixed: bool) -> float:
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=mixed):
            logits = network.base(inputs, use_cache=False).logits.flatten(0, 1)
            return torch.nn.functional.cross_entropy(logits, labels.flatten(), ignore_index=IGNORED).item()

    full = loss(mixed=False)
    for layer in network.base.modules():
        if isinstance(layer, LoraLayer):
            layer.get_base_layer().bfloat16()
    if (rounded := loss(mixed=True)) > full + _MAX_LOSS_INCREASE:
        raise InputError(
            f"bfloat16 raises the loss of {network.architecture.base} from {full:.2f} to {rounded:.2f}: "
            "train it without mixed_precision"
        )
