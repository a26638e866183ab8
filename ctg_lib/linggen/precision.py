"""Mixed precision, for the base models that bear it."""

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor

from ctg_lib.errors import InputError
from ctg_lib.linggen.batches import IGNORED
from ctg_lib.linggen.lora import LoraLM

_MOST_LOSS_ADDED = 0.2  # nats a token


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
    if (rounded := loss(mixed=True)) > full + _MOST_LOSS_ADDED:
        raise InputError(
            f"bfloat16 raises the loss of {network.architecture.base} from {full:.2f} to {rounded:.2f}: "
            "train it without mixed_precision"
        )
