import pytest

from ctg_lib import InputError, Writer
from ctg_lib.baselines.ruler import Ruler, level_of
from ctg_study.length.benchmarks.ruler_training import train_ruler


def test_levels():
    assert [level_of(words).words for words in (1, 20, 21, 100, 101, 400, 5000)] == [
        10,
        10,
        30,
        80,
        150,
        300,
        300,
    ]


@pytest.mark.slow
def test_after_training_the_token_decides_the_length(tmp_path, tiny_folder):
    with pytest.raises(InputError, match="no length tokens"):
        Writer(tiny_folder, method="ruler", device="cpu").write("Go.", 10)
    short, long = "a a.", " ".join("bcdefghijklmnopqrstuvwxyz") + "."
    pairs = [(f"Go.\n\nAnswer in exactly {n} words.", text) for n in (10, 30) for text in (short, long)]
    losses = train_ruler(tiny_folder, pairs, tmp_path / "ruler", epochs=500, device="cpu")
    assert losses[-1] < losses[0] / 2
    writer = Writer(str(tmp_path / "ruler"), method=Ruler(temperature=0), device="cpu", dtype="float32")
    assert [level_of(writer.write("Go.", words).words).words for words in (10, 30)] == [10, 30]
