"""What training learns from the texts before its first step."""

import numpy as np
import torch

from ctg_lib.linggen.batches import IGNORED, Examples
from ctg_lib.linggen.lora import LoraLM
from ctg_lib.linggen.model import LingGenModel

_PROBE_TEXTS = 16


@torch.no_grad()
def token_weights(network: LoraLM, examples: Examples) -> np.ndarray:
    """For the shortlist: how often each token occurs, plus how often the base model expects it.

    The second part lists what the model must unlearn, such as line breaks.
    """
    inputs, labels, _ = examples.tensors(range(min(_PROBE_TEXTS, len(examples.tokens))))
    expected = network.base.eval()(inputs).logits[labels != IGNORED].softmax(dim=-1).mean(dim=0).numpy()
    counts = np.bincount(np.concatenate(examples.tokens), minlength=len(expected)) + 1
    return expected + counts / counts.sum()


def fit_tracker(network: LoraLM, examples: Examples) -> None:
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
