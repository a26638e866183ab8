"""Trainings from the last release open and resume, even after an attribute's definition is corrected."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from ctg_lib import InputError, LingGen, measure, train_linggen
from ctg_lib.linggen import corpus, training
from ctg_lib.linggen.checkpoint import WEIGHTS, load_checkpoint, read_curve, weights_digest
from ctg_lib.linggen.config import PRESETS, ModelConfig, TrainingConfig
from ctg_study.style.baselines.discriminator import Discriminator
from ctg_study.style.baselines.resources import BaselineResources

pytestmark = pytest.mark.filterwarnings("ignore:these never vary", "ignore:.*were redefined")

TEXTS = (Path(__file__).with_name("samples") / "texts.txt").read_text().splitlines()
OTHER_TEXTS = [f"Order {n} (of {7 * n}) ships by June {n % 28 + 1}!" for n in range(len(TEXTS))]
OPTIONS = {"checkpoint": {"epochs": 1}, "unfinished": {"preset": "published", "epochs": 2}}


@pytest.fixture(autouse=True)
def small_presets(monkeypatch):
    for name, preset in list(PRESETS.items()):
        architecture = replace(preset.architecture, encoder_width=10, lora_rank=2)
        monkeypatch.setitem(PRESETS, name, replace(preset, architecture=architecture, validate_every=5))


@pytest.fixture
def steps(monkeypatch):
    """The numbers of the training steps that are taken."""
    taken, step = [], training._Trainer._step

    def recorded(self, indices, number, share_done):
        taken.append(number)
        return step(self, indices, number, share_done)

    monkeypatch.setattr(training._Trainer, "_step", recorded)
    return taken


def measure_redefined(texts):
    """The attributes as they would be if every fifth text had one more sentence."""
    table = measure(texts)
    table.loc[::5, "sentences"] += 1
    return table


@pytest.fixture(params=[measure, measure_redefined])
def extractor(request, monkeypatch):
    monkeypatch.setattr(corpus, "measure_cached", request.param)
    return request.param


def train(texts, folder):
    return train_linggen(texts, folder, base="base", **OPTIONS[folder])


def resources(table):
    return BaselineResources(table[:120], table[120:], Path(), TrainingConfig(ModelConfig("base")), 1)


def test_the_checkpoint_loads_every_tensor_and_writes():
    stored = load_file(Path("checkpoint", WEIGHTS))
    torch.testing.assert_close(load_checkpoint("checkpoint").adapter_state_dict(), stored, atol=0, rtol=0)
    assert LingGen.from_pretrained("checkpoint").generate(total_words=5, candidates=1).text


def test_the_same_call_opens_the_checkpoint_without_training(extractor, steps):
    before = weights_digest(Path("checkpoint"))
    assert train(TEXTS, "checkpoint").settings["weights"] == before
    assert not steps


def test_the_unfinished_training_resumes_from_its_step_and_finishes(extractor, steps):
    train(TEXTS, "unfinished")
    curve = read_curve(Path("unfinished"))
    assert steps == list(range(5, 18))
    assert list(curve.step) == [5, 10, 15, 18]
    assert (
        curve.validation_loss[0] == pytest.approx(5.938026) and curve.validation_loss.is_monotonic_decreasing
    )


@pytest.mark.parametrize(
    ("folder", "texts"),
    [
        ("checkpoint", OTHER_TEXTS),
        ("checkpoint", TEXTS[3:]),
        ("checkpoint", pd.DataFrame({"text": TEXTS, "stars": range(len(TEXTS))})),
        ("unfinished", OTHER_TEXTS),
        ("unfinished", pd.DataFrame({"text": TEXTS, "stars": range(len(TEXTS))})),
    ],
)
def test_other_texts_or_attributes_are_refused_and_nothing_is_lost(folder, texts):
    before = {path: path.read_bytes() for path in Path(folder).iterdir()}
    with pytest.raises(InputError, match="other data"):
        train(texts, folder)
    assert {path: path.read_bytes() for path in Path(folder).iterdir()} == before


def test_documents_that_are_now_cut_a_little_differently_open_the_checkpoint(monkeypatch):
    triples = [("own", text, text) for text in TEXTS[1:]]
    monkeypatch.setattr("ctg_lib.linggen.train_on_texts.cut_documents", lambda _: triples)
    with pytest.warns(UserWarning, match="were redefined"):
        train([" ".join(TEXTS)], "checkpoint")
    with pytest.raises(InputError, match="other data"):
        train(TEXTS[1:], "checkpoint")


def test_a_training_saved_from_now_on_knows_its_texts_exactly(monkeypatch, recwarn):
    train(TEXTS, "unfinished")
    recwarn.clear()
    monkeypatch.setattr(corpus, "measure_cached", lambda texts: measure(texts) + 1)
    train(TEXTS, "unfinished")
    assert not [warning for warning in recwarn if "redefined" in str(warning.message)]
    with pytest.raises(InputError, match="other data"):
        train([TEXTS[0].replace("dog", "cat"), *TEXTS[1:]], "unfinished")


def test_the_discriminator_loads_without_training(extractor, monkeypatch):
    monkeypatch.setattr(Discriminator, "fit", lambda *_: pytest.fail("it was trained again"))
    table = extractor(TEXTS)[["total_words", "sentences", "nouns"]].assign(text=TEXTS)
    [estimates] = resources(table).discriminator.predict_texts([[256, 1, 2, 3]]).tolist()
    assert estimates == pytest.approx([-0.7439, -0.5695, -0.3619], abs=1e-3)


def test_a_discriminator_of_other_attributes_is_refused():
    with pytest.raises(InputError, match="other data"):
        resources(measure(TEXTS)[["total_words"]].assign(text=TEXTS)).discriminator  # noqa: B018
