import json
import os
import pickle
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from ctg_lib import InputError, LingGen, count
from ctg_lib.linggen import sampling, trainer_state, training
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.checkpoint import DESCRIPTION, WEIGHTS, load_checkpoint
from ctg_lib.linggen.config import ModelConfig, TrainingConfig
from ctg_lib.linggen.masking import Masking
from ctg_lib.linggen.training import train
from tests.models import babble, byte_tokenizer, tiny_network


def config(base, **options):
    architecture = ModelConfig(base, feedback=True, encoder_width=10, lora_rank=4, max_tokens=24)
    return TrainingConfig(architecture, Masking("none", sparse_share=0.5), learning_rate=0.01, **options)


@pytest.fixture(scope="module")
def trained(bases, toy_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    train(*toy_corpus, folder, config(bases["llama"], epochs=15, validate_every=100), progress=False)
    return folder


def test_length_and_an_added_attribute_are_controlled(trained, monkeypatch):
    monkeypatch.setattr(
        sampling, "repeated_ngram_tokens", lambda _: set()
    )  # the toy texts are nothing but repeats
    requests = [{"total_words": n, "uses_b": b} for n in (2, 4, 7) for b in (0, 1)]
    results = list(LingGen.from_pretrained(trained).generate_each(requests, candidates=1, temperature=0))
    wanted = [" ".join("ab"[r["uses_b"]] * r["total_words"]) for r in requests]
    assert sum(result.text == text for result, text in zip(results, wanted, strict=True)) >= 4
    assert [result.achieved for result in results] == [{"total_words": count(r.text)} for r in results]


def test_candidates_are_chosen_by_measurement_and_seeded(trained, monkeypatch):
    monkeypatch.setattr(LingGenBackend, "predict", lambda _, contexts: babble(contexts))
    linggen = LingGen.from_pretrained(trained, extra={"uses_b": lambda doc: "b" in doc.text})
    request = {"total_words": 3, "uses_b": 1}
    one, many = (list(linggen.generate_each([request] * 4, candidates=k, temperature=1)) for k in (1, 96))
    assert [result.achieved for result in many] == [request] * 4 != [result.achieved for result in one]
    assert len({result.text for result in many}) == 4
    assert linggen.generate(**request, candidates=96, temperature=1, seed=many[3].seed) == many[3]


@pytest.mark.slow
def test_a_checkpoint_gives_equal_logits_in_a_new_process(trained):
    call = "(torch.tensor([[256, 3, 4]]), torch.ones(1, 2), torch.ones(1, 2).bool())[0, -1].tolist()"
    imports = "import sys, torch; from ctg_lib.linggen.checkpoint import load_checkpoint"
    program = f"{imports}; print(load_checkpoint(sys.argv[1]){call})"
    printed = subprocess.run([sys.executable, "-c", program, trained], capture_output=True, check=True).stdout
    assert json.loads(printed) == eval(
        f"network{call}", {"network": load_checkpoint(trained), "torch": torch}
    )


@pytest.mark.parametrize("missing", [WEIGHTS, DESCRIPTION])
def test_half_a_checkpoint_is_an_error(trained, tmp_path, missing):
    (shutil.copytree(trained, tmp_path / "copy") / missing).unlink()
    with pytest.raises(InputError, match=missing):
        load_checkpoint(tmp_path / "copy")


def test_an_interrupted_training_ends_as_an_unbroken_one(bases, toy_corpus, tmp_path, monkeypatch):
    short, step = config(bases["gpt2"], epochs=1, validate_every=5), training._Trainer._step
    train(*toy_corpus, tmp_path / "whole", short, progress=False)
    steps = []

    def interrupted(self, places, number, share):
        steps.append(number)
        if len(steps) == 13:
            raise KeyboardInterrupt
        return step(self, places, number, share)

    monkeypatch.setattr(training._Trainer, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(*toy_corpus, tmp_path / "broken", short, progress=False)
    for folder in ("broken", "whole"):
        with pytest.raises(InputError, match="other settings"):
            train(*toy_corpus, tmp_path / folder, replace(short, seed=1), progress=False)
    train(*toy_corpus, tmp_path / "broken", short, progress=False)
    assert steps == [*range(13), *range(10, 23)]
    torch.testing.assert_close(*(load_file(tmp_path / folder / WEIGHTS) for folder in ("broken", "whole")))


@pytest.mark.slow
def test_a_training_that_is_killed_and_runs_out_of_disk_ends_as_an_unbroken_one(bases, toy_corpus, tmp_path):
    faults = pytest.importorskip("tests.faults", reason="needs Unix", exc_type=ImportError)
    short, rng = config(bases["gpt2"], epochs=3, validate_every=4), random.Random(0)
    saved, run = tmp_path / "broken" / trainer_state.FILE, (*toy_corpus, tmp_path / "broken", short)
    for _ in range(3):
        assert faults.kill_while_writing(saved, rng.uniform(0, 0.1), train, *run) == -9
    before = saved.read_bytes()
    with faults.disk_full_at(rng.randrange(len(before))), pytest.raises(OSError, match="too large"):
        train(*run, progress=False)
    assert saved.read_bytes() == before
    for folder in ("broken", "whole"):
        train(*toy_corpus, tmp_path / folder, short, progress=False)
    weights = (load_file(tmp_path / folder / WEIGHTS) for folder in ("broken", "whole"))
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)


def test_the_best_validation_step_is_kept(bases, toy_corpus, tmp_path, monkeypatch):
    losses, weights = [3.0, 1.0, 2.0], []

    def validate(self):
        weights.append(
            {name: tensor.to("cpu", copy=True) for name, tensor in self.network.adapter_state_dict().items()}
        )
        return losses[len(weights) - 1]

    monkeypatch.setattr(training._Trainer, "_validate", validate)
    curve = train(*toy_corpus, tmp_path, config(bases["opt"], epochs=1, validate_every=10), progress=False)
    assert list(curve.validation_loss) == losses
    torch.testing.assert_close(load_file(tmp_path / WEIGHTS), weights[1])


def test_mixed_precision_with_gradient_checkpointing_learns(bases, toy_corpus, tmp_path):
    options = {"mixed_precision": True, "gradient_checkpointing": True, "progress": False}
    curve = train(*toy_corpus, tmp_path, config(bases["llama"], epochs=1, validate_every=5), **options)
    assert curve.validation_loss.iloc[-1] < 0.8 * curve.validation_loss.iloc[0]
    assert load_checkpoint(tmp_path).encoder.projection.weight.any()


def test_a_base_that_bfloat16_spoils_trains_only_in_full_precision(toy_corpus, tmp_path):
    network, base, run = tiny_network("gpt2"), tmp_path / "base", tmp_path / "run"
    with torch.no_grad():  # two huge terms in each logit, which cancel until they are rounded
        head, norm = network.get_output_embeddings().weight, network.transformer.ln_f
        head[:, 0], norm.weight[:2] = torch.linspace(-1, 1, len(head)), 0
        head[:, 1], norm.bias[:2] = head[:, 0] / -3, torch.tensor([1024, 3072])
    network.save_pretrained(base)
    byte_tokenizer().save_pretrained(base)
    settings = config(str(base), epochs=1)
    with pytest.raises(InputError, match=r"bfloat16 raises the loss .* without mixed_precision"):
        train(*toy_corpus, run, settings, mixed_precision=True, progress=False)
    assert len(train(toy_corpus[0].head(32), toy_corpus[1], run, settings, progress=False)) == 1


@pytest.mark.slow
def test_two_processes_under_accelerate_learn_what_one_does(bases, toy_corpus, tmp_path):
    # 33 texts in batches of 8 leave a batch of one, so that a process has none.
    settings = config(bases["llama"], epochs=2, batch_size=8, validate_every=5)
    job = (toy_corpus[0].head(33), toy_corpus[1], tmp_path / "two", settings)
    (tmp_path / "job").write_bytes(pickle.dumps(job))
    (tmp_path / "train.py").write_text(
        "import os, pathlib, pickle, torch\n"
        "from ctg_lib.linggen.training import train\n"
        "train(*pickle.loads(pathlib.Path('job').read_bytes()))\n"
        "pathlib.Path(f'{torch.distributed.get_rank()} of {torch.distributed.get_world_size()}').touch()\n"
    )
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        "2",
        "train.py",
    ]
    subprocess.run(
        launch, cwd=tmp_path, check=True, timeout=300, env=os.environ | {"ACCELERATE_USE_CPU": "true"}
    )
    assert sorted(path.name for path in tmp_path.glob("* of *")) == ["0 of 2", "1 of 2"]
    alone = train(*job[:2], tmp_path / "one", job[3], progress=False)
    shared = train(*job, progress=False)
    pd.testing.assert_frame_equal(shared.drop(columns="seconds"), alone.drop(columns="seconds"), rtol=1e-3)
