"""A small Ruler: a model answers at many lengths, and learns from its own answers, labelled by length."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import peft
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import PrinterCallback, Trainer, TrainingArguments

from ctg_lib.baselines.ruler import LEVELS, level_of
from ctg_lib.decoding.devices import choose_device
from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.torch_runner import TorchRunner
from ctg_lib.errors import InputError
from ctg_lib.evaluation.benchmarks import load_requests
from ctg_lib.request import Request
from ctg_lib.runs import run_requests
from ctg_lib.text.counting import count
from ctg_lib.text.sentences import is_complete
from ctg_study.length.comparison import compare
from ctg_study.length.runner import Runner
from ctg_study.shared.model_names import short_name

_HINTS = (
    "Answer in one short sentence.",
    "Answer in two sentences.",
    "Answer in one paragraph.",
    "Answer in detail.",
)
_LONGEST_ANSWER = 100  # as a target, which sets a ceiling of 556 tokens
_LORA_LEARNING_RATE, _TOKEN_LEARNING_RATE = 5e-4, 5e-3
_IGNORE_INDEX = -100


def own_answers(runner: Runner, prompts: Sequence[str], path: Path) -> list[tuple[str, str]]:
    """Have the model answer at several lengths, and pair the prompts with the answers fit to learn from.

    Those are finished, and a precise match for some level.
    """
    asked = [(prompt, hint) for prompt in prompts for hint in _HINTS]
    requests = [Request(f"{prompt}\n\n{hint}", _LONGEST_ANSWER) for prompt, hint in asked]
    items = run_requests(runner.writer("free"), requests, path, seed=runner.seed, command=runner.command)
    return [
        (prompt, item["text"])
        for (prompt, _), item in zip(asked, items, strict=True)
        if item["ending"] == "model"
        and is_complete(item["text"])
        and item["words"] in level_of(item["words"]).precise
    ]


def _encode(model: LocalModel, prompt: str, answer: str) -> dict[str, list[int]]:
    """A training example, in which only the length token, the answer and its end are learnt."""
    question = model.encode_chat([prompt])
    reply = [*model.encode(level_of(count(answer)).token + answer), model.tokenizer.eos_token_id]
    return {"input_ids": question + reply, "labels": [_IGNORE_INDEX] * len(question) + reply}


def _collate(examples: list[dict[str, list[int]]]) -> dict[str, torch.Tensor]:
    """Pad on the right, where no learnt token attends. So the tokenizer need not have a pad token."""
    return {
        name: pad_sequence([torch.tensor(one[name]) for one in examples], batch_first=True, padding_value=pad)
        for name, pad in {"input_ids": 0, "labels": _IGNORE_INDEX}.items()
    }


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
    model = LocalModel(TorchRunner(network), tokenizer)
    new = tokenizer.convert_tokens_to_ids(tokens)
    lora = peft.LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", trainable_token_indices=new)
    adapted = peft.get_peft_model(network, lora)
    groups = [
        {"params": [weight], "lr": _LORA_LEARNING_RATE if "lora_" in name else _TOKEN_LEARNING_RATE}
        for name, weight in adapted.named_parameters()
        if weight.requires_grad
    ]
    with TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            num_train_epochs=epochs,
            per_device_train_batch_size=8,
            train_sampling_strategy="group_by_length",
            warmup_steps=0.05,
            use_cpu=choose_device(device) == "cpu",
            seed=seed,
            logging_steps=1,
            save_strategy="no",
            disable_tqdm=True,
            remove_unused_columns=False,
            dataloader_pin_memory=False,
        )
        examples = [_encode(model, prompt, answer) for prompt, answer in pairs]
        trainer = Trainer(
            adapted, arguments, _collate, examples, optimizers=(torch.optim.AdamW(groups), None)
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    network.config.use_cache = True  # the trainer turns it off
    unfinished = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    adapted.merge_and_unload().save_pretrained(unfinished)
    tokenizer.save_pretrained(unfinished)
    unfinished.rename(folder)
    return [step["loss"] for step in trainer.state.log_history if "loss" in step]


def trained_ruler(runner: Runner, source: str, prompts: int, items: int, folder: Path) -> Runner:
    """Train the model on validation prompts outside the first test `items`, and return its runner."""
    if runner.server:
        raise InputError("Ruler changes a model's weights, so it cannot use a server")
    trained = folder / "model" / f"{short_name(runner.model)}-Ruler"
    if not trained.exists():
        tested = {request.prompt for request in load_requests(source, items)}
        offered = [request.prompt for request in load_requests(source, prompts + items, "validation")]
        asked = [prompt for prompt in offered if prompt not in tested][:prompts]  # a file has no splits
        if not asked:
            raise InputError(f"{source} has no prompts left to train Ruler on: add some, or lower items")
        path = trained.with_name(f"{trained.name}.jsonl")
        pairs = own_answers(runner, asked, path)
        train_ruler(runner.model, pairs, trained, device=runner.device, seed=runner.seed)
    return replace(runner, model=str(trained))


def match_levels(before: Runner, after: Runner, source: str, items: int, folder: Path) -> pd.DataFrame:
    """Run Ruler's own test: the model before and after its training, asked for each level in turn."""
    requests = [
        replace(request, words=level.words)
        for request, level in zip(load_requests(source, items), cycle(LEVELS))
    ]
    writers = {"plain": before.writer("plain"), "ruler": after.writer("ruler")}
    return compare(before, writers, requests, folder)
