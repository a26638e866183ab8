import random

import pandas as pd
import pytest
import torch
import transformers as hf

from ctg_lib.decoding.sampler import Sampler
from ctg_lib.linggen import sampling
from ctg_lib.linggen.config import ModelConfig, TrainingConfig
from ctg_study.style.baselines.job import StyleJob
from ctg_study.style.baselines.resources import BaselineResources
from tests.models import END, byte_tokenizer, tiny_network


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    """A tiny base that has learnt random strings of "a" and "b", and the counts of each as attributes."""
    rng, tokenizer, folder = random.Random(0), byte_tokenizer(), tmp_path_factory.mktemp("kit")
    texts = [
        "".join(rng.choices("ab", [share := rng.random(), 1 - share], k=rng.randint(2, 12)))
        for _ in range(700)
    ]
    rows = pd.DataFrame([{"text": text, "a": text.count("a"), "b": text.count("b")} for text in texts])
    network = tiny_network("llama")
    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    for _ in range(150):
        batch = [torch.tensor([END, *tokenizer.encode(" " + text), END]) for text in rng.sample(texts, 16)]
        labels = torch.nn.utils.rnn.pad_sequence(batch, batch_first=True, padding_value=-100)
        network(labels.clamp(min=0), labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    for part in (network, tokenizer):
        part.save_pretrained(folder / "base")
    config = hf.BertConfig(vocab_size=258, hidden_size=16, num_hidden_layers=1, num_attention_heads=2)
    masked = hf.BertForMaskedLM(config)
    masked.cls.predictions.bias.data[tokenizer.encode("ab")] = 20
    tokenizer.mask_token = "<answer>"
    for part in (masked, tokenizer):
        part.save_pretrained(folder / "masked")
    config = TrainingConfig(ModelConfig(str(folder / "base"), max_tokens=16), epochs=6, shortlist=None)
    return BaselineResources(rows[:600], rows[600:], folder, config, discriminator_epochs=8)


@pytest.fixture
def job_for(kit, monkeypatch):
    monkeypatch.setattr(
        sampling, "repeated_ngram_tokens", lambda _: set()
    )  # the toy texts are nothing but repeats
    return lambda seed=0, **targets: StyleJob(kit, targets, Sampler(1), random.Random(seed))
