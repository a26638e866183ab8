"""Asking a small natural language inference (NLI) model whether one sentence follows from another."""

from collections.abc import Sequence
from functools import cache
from itertools import batched
from typing import Any

from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.landing import config

_BATCH_SIZE = 16


@cache
def _load() -> tuple[Any, Any]:
    name = config.ENTAILMENT_MODEL
    return load_network(name, kind="AutoModelForSequenceClassification"), load_tokenizer(name)


def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each premise and hypothesis, the probability that the first entails the second."""
    import torch

    probabilities: list[float] = []
    for batch in batched(pairs, _BATCH_SIZE):
        network, tokenizer = _load()
        inputs = tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")
        with torch.inference_mode():
            probabilities += (
                network(**inputs).logits.softmax(-1)[:, network.config.label2id["entailment"]].tolist()
            )
    return probabilities
