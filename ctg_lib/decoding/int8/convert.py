"""Converting a model to int8, and checking the result against the model itself."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from jinja2 import TemplateError
from tqdm import tqdm

from ctg_lib.decoding.backend import chat_messages
from ctg_lib.decoding.int8.export import ROWS_AT_ONCE, export, with_placeholders
from ctg_lib.decoding.int8.quantize import quantize
from ctg_lib.decoding.int8.runner import EMBEDDINGS, FACTS, GRAPH, WEIGHTS
from ctg_lib.decoding.int8.tokenizer import SavedTokenizer
from ctg_lib.decoding.local_model import TEMPLATE_OPTIONS
from ctg_lib.decoding.runner import probe
from ctg_lib.decoding.torch_runner import TorchRunner

_MOST_OTHER_WEIGHTS = 0.25  # as a share of the linear layers': these stay in float32, inside the graph
_TRIAL_TURNS = ["Wie spät ist es?  It's 9:30 — 你好 🦜", " Half past nine.\n", "Thanks."]


class NotConvertible(Exception):
    """The model has no faithful int8 graph. The message says why."""


def convert(network: Any, folder: Path) -> np.ndarray:
    """Write the network's int8 graph into the folder. Return the probe's float32 result, to check it by."""
    with (
        with_placeholders(network) as linears,
        tqdm(
            desc="Converting to int8, once",
            total=2 * len(linears),
            disable=None,
            leave=False,
            bar_format="{l_bar}{bar}{elapsed}",
        ) as bar,
    ):
        linear_weights = sum(layer.tensors()[0].numel() for layer in linears)
        stacked = sum(weight.numel() for weight in network.parameters() if weight.ndim > 2)
        if stacked > _MOST_OTHER_WEIGHTS * linear_weights:
            raise NotConvertible("its weights are not in linear layers, as with a mixture of experts")
        try:
            runner = TorchRunner(network.float())
            if runner.info.cached_length < runner.info.context_length:
                raise NotConvertible("our KV cache cannot serve it")
            expected = probe(runner, is_cached=True)
            graph = export(runner, linears)
        except (RuntimeError, AttributeError, TypeError, ValueError, AssertionError) as error:
            cause = str(error).strip().partition("\n")[0][:120]
            raise NotConvertible(f"its forward pass cannot be traced ({cause})") from error
        bar.update(len(linears))
        with (folder / WEIGHTS).open("wb") as file:
            quantize(graph, linears, file, bar.update)
        (folder / GRAPH).write_bytes(graph.SerializeToString())
        _save_embeddings(network, runner.info.vocab_size, folder / EMBEDDINGS)
        facts = {
            "info": runner.info._replace(vocab_size=expected.shape[1])._asdict(),
            "head_width": network.get_output_embeddings().tensors()[0].shape[1],
            "attention_shapes": runner.attention_shapes,
            "buffers": [buffer.shape[1:] for buffer in runner.cache.buffers],
        }
    (folder / FACTS).write_text(json.dumps(facts))
    return expected


@torch.no_grad()
def _save_embeddings(network: Any, vocab_size: int, path: Path) -> None:
    """Save what the embedding layer gives for each token, which includes any scaling that it does."""
    embed = network.get_input_embeddings()
    np.save(path, torch.cat([embed(ids).half() for ids in torch.arange(vocab_size).split(ROWS_AT_ONCE)]))


def save_tokenizer(tokenizer: Any, folder: Path) -> bool:
    """Save the tokenizer for a quick start, and return whether the saved one behaves as it does."""

    def trial(own: Any) -> list[Any]:
        text = _TRIAL_TURNS[0]
        if own.chat_template:
            text = own.apply_chat_template(chat_messages(_TRIAL_TURNS), **TEMPLATE_OPTIONS)
        tokens = own.encode(text, verbose=False)
        return [text, tokens, own.decode(tokens, clean_up_tokenization_spaces=False), len(own)]

    try:
        SavedTokenizer.save(tokenizer, folder)
        return trial(SavedTokenizer(folder)) == trial(tokenizer)
    except (AttributeError, TemplateError):  # it is written in Python, or its template needs more than Jinja
        return False
