"""How well a text keeps to its prompt, by a sentence encoder, and to its style."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import pandas as pd
import torch

from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.linggen.checkpoint import SHIPPED, read_description
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.request import Request
from ctg_lib.runs import named

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@torch.inference_mode()
def similarities(first: Sequence[str], second: Sequence[str], encoder: str = ENCODER) -> np.ndarray:
    """The cosine of each pair's mean token embeddings."""
    network, tokenizer = load_network(encoder, kind="AutoModel").eval(), load_tokenizer(encoder)

    def embed(texts: Sequence[str]) -> torch.Tensor:
        inputs = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        return (network(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(dim=1)

    left, right = (torch.cat([embed(some) for some in batched(texts, 32)]) for texts in (first, second))
    return torch.cosine_similarity(left, right).numpy()


def with_grades(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the grade that was asked for and the one that was measured, or NaN where none was set."""
    asked, got = (
        rows[name].map(lambda own: own.get("readability", np.nan)) for name in ("style", "achieved")
    )
    return rows.assign(grade=asked, grade_achieved=got)


def with_measures(rows: pd.DataFrame, requests: Sequence[Request]) -> pd.DataFrame:
    """Adds each text's similarity to its prompt, its grades, and its MSE on LingGen's scale."""
    prompts = {request.id: request.prompt for request in named(requests)}
    scaler = Scaler(**read_description(SHIPPED["feedback"])["scaler"])
    asked, got = (pd.DataFrame(list(rows[name]), rows.index) for name in ("style", "achieved"))
    return with_grades(rows).assign(
        similarity=similarities(list(rows.id.map(prompts)), list(rows.text)),
        mse=pd.DataFrame(scaler.squared_errors(asked, got), rows.index).mean(axis=1),
    )
