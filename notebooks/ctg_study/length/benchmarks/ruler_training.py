"""A small Ruler: a model answers at many lengths, and learns from its own answers, labelled by length."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import batched, cycle
from pathlib import Path
from typing import Any

import pandas as pd
import peft
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import get_linear_schedule_with_warmup

from ctg_lib.baselines.ruler import LEVELS, level_of
from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.decoding.local_model import LocalModel, choose_device
from ctg_lib.errors import InputError
from ctg_lib.evaluation.benchmarks import load_requests
from ctg_lib.request import Request
from ctg_lib.runs import run_requests
from ctg_lib.text.counting import count
from ctg_lib.text.sentences import is_complete
from ctg_lib.writer import Writer
from ctg_study.length.benchmarks.experiments import Bench
from ctg_study.length.comparison import compare
from ctg_study.shared.model_names import short_name

_HINTS = (
    "Answer in one short sentence.",
    "Answer in two sentences.",
    "Answer in one paragraph.",
    "Answer in detail.",
)
_LONGEST_ANSWER = 100  # as a target, which sets a ceiling of 556 tokens
_BATCH, _RATE, _TOKEN_RATE = 8, 5e-4, 5e-3
_IGNORED = -100


def own_answers(
    writer: Writer, prompts: Sequence[str], path: Path, seed: int, command: str
) -> list[tuple[str, str]]:
    """Prompts with the finished answers that are a precise match for some level. The hints are left off."""
    asked = [(prompt, hint) for prompt in prompts for hint in _HINTS]
    requests = [Request(f"{prompt}\n\n{hint}", _LONGEST_ANSWER) for prompt, hint in asked]
    items = run_requests(writer, requests, path, seed=seed, command=command)
    return [
        (prompt, item["text"])
        for (prompt, _), item in zip(asked, items, strict=True)
        if item["ending"] == "model"
        and is_complete(item["text"])
        and item["words"] in level_of(item["words"]).precise
    ]


def _batches(model: LocalModel, pairs: Sequence[tuple[str, str]], rng: random.Random) -> list[dict[str, Any]]:
    """Of similar lengths. Only the length token, the answer and its end are learnt."""
    rows = []
    for prompt, answer in pairs:
        question = model.encode_chat([prompt])
        reply = [*model.encode(level_of(count(answer)).token + answer), model.tokenizer.eos_token_id]
        rows.append((torch.tensor(question + reply), torch.tensor([_IGNORED] * len(question) + reply)))
    batches = [
        {
            "input_ids": pad_sequence([ids for ids, _ in batch], batch_first=True),
            "labels": pad_sequence([labels for _, labels in batch], batch_first=True, padding_value=_IGNORED),
        }
        for batch in batched(sorted(rows, key=lambda row: len(row[0])), _BATCH)
    ]
    return rng.sample(batches, len(batches))


def train_ruler(
    base: str,
    pairs: Sequence[tuple[str, str]],
    folder: Path,
    *,
    epochs: int = 1,
    device: str = "auto",
    seed: int = 0,
) -> list[float]:
    """Fit LoRA and the new tokens' embeddings, save the merged model, and return each step's loss."""
    if not pairs:
        raise InputError("no answer was finished at one of Ruler's lengths: give it more prompts")
    torch.manual_seed(seed)
    network, tokenizer = load_network(base), load_tokenizer(base)
    tokens = [level.token for level in LEVELS]
    tokenizer.add_tokens(tokens, special_tokens=True)
    network.resize_token_embeddings(max(len(tokenizer), network.config.vocab_size), mean_resizing=False)
    model, rng, place = LocalModel(network, tokenizer), random.Random(seed), choose_device(device)
    batches = [batch for _ in range(epochs) for batch in _batches(model, pairs, rng)]
    new = tokenizer.convert_tokens_to_ids(tokens)
    lora = peft.LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", trainable_token_indices=new)
    adapted = peft.get_peft_model(network, lora).to(place)
    learnt = {name: weight for name, weight in adapted.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(
        [
            {"params": [weight], "lr": _RATE if "lora_" in name else _TOKEN_RATE}
            for name, weight in learnt.items()
        ]
    )
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    losses = []
    for batch in batches:
        loss = adapted(**{name: part.to(place) for name, part in batch.items()}, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learnt.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    unfinished = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    adapted.merge_and_unload().save_pretrained(unfinished)
    tokenizer.save_pretrained(unfinished)
    unfinished.rename(folder)
    return losses


def trained_ruler(bench: Bench, source: str, prompts: int, items: int, folder: Path) -> Bench:
    """The bench, with its model trained on validation prompts that are not among the first test `items`."""
    if bench.server:
        raise InputError("Ruler changes a model's weights, so it cannot use a server")
    trained = folder / "model" / f"{short_name(bench.model)}-Ruler"
    if not trained.exists():
        tested = {request.prompt for request in load_requests(source, items)}
        offered = [request.prompt for request in load_requests(source, prompts + items, "validation")]
        asked = [prompt for prompt in offered if prompt not in tested][:prompts]  # a file has no splits
        if not asked:
            raise InputError(f"{source} has no prompts left to train Ruler on: add some, or lower items")
        path = trained.with_name(f"{trained.name}.jsonl")
        pairs = own_answers(bench.writer("free"), asked, path, bench.seed, bench.command)
        train_ruler(bench.model, pairs, trained, device=bench.device, seed=bench.seed)
    return replace(bench, model=str(trained))


def match_levels(before: Bench, after: Bench, source: str, items: int, folder: Path) -> pd.DataFrame:
    """Ruler's own test: the model before and after its training, asked for each level in turn."""
    requests = [
        replace(request, words=level.words)
        for request, level in zip(load_requests(source, items), cycle(LEVELS))
    ]
    writers = {"plain": before.writer("plain"), "ruler": after.writer("ruler")}
    return compare(writers, requests, folder, seed=before.seed, command=before.command)
