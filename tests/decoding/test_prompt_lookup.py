import random

import pytest

from ctg_lib import Markers
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.prompt_lookup import PromptLookup
from ctg_lib.decoding.scheduler import steps
from ctg_lib.decoding.torch_runner import TorchRunner
from ctg_lib.text.targets import Target
from tests.models import byte_tokenizer, tiny_network


@pytest.mark.parametrize(
    ("text", "context_length", "guessed"),
    [
        ("abcdefg", 99, ""),
        ("abcXYZ abc", 99, "X"),
        ("abcdeXYZ abcde", 99, "XYZ"),
        ("abababab", 99, "abab"),
        ("abababab", 9, "a"),
    ],
)
def test_guesses_follow_the_earlier_stretch_within_the_window(text, context_length, guessed):
    lookup = PromptLookup()
    lookup.propose(Context.start(b"cdefg efgZ"), context_length)  # another text must leave no trace
    for prefix in Context.start(text.encode()).lineage():
        proposed = lookup.propose(prefix, context_length)
    assert bytes(guess.token for guess in proposed).decode() == guessed


def test_guessing_saves_passes_and_changes_no_text():
    def write(model):
        job = Job(model, "Go.", Target.parse(3), "writer", random.Random(0))
        passes = list(steps(model.predict, [Markers(1, temperature=0)(job)], 1))
        return len(passes), passes[-1][0].text, job.usage

    guessing, stepping = (LocalModel(TorchRunner(tiny_network("llama")), byte_tokenizer()) for _ in range(2))
    stepping.has_kv_cache = False
    (fewer, *guessed), (more, *stepped) = write(guessing), write(stepping)
    assert guessed == stepped
    assert fewer < more
