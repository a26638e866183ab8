import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from ctg_lib import Markers
from ctg_lib.baselines.prompting import Free
from ctg_lib.decoding.job import Job, Usage
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import run, together
from ctg_lib.decoding.timing import PassTimer
from ctg_lib.text.targets import Target
from tests.models import Babbler, tiny_model, tiny_network, write


def test_batched_equals_single():
    """test_cache.py checks each architecture's batched predictions, to within rounding."""
    model, method = Babbler(), Markers(schedule=1, temperature=1.0)

    def texts(batch_size):
        jobs = [Job(model, "Hi" * n, Target.parse(9), "writer", random.Random(n)) for n in (1, 9, 4, 2)]
        return [(draft.text, draft.markers) for draft in run(model.predict, map(method, jobs), batch_size)]

    single = texts(1)
    assert texts(3) == single
    assert len(set(single)) == 4
    assert any(markers for _, markers in single)


def test_greedy_tokens_equal_generate():
    model = tiny_model()
    draft, _ = write(model, Free(temperature=0), 1)
    ours = [prefix.token for prefix in draft.context.lineage()]
    prompt = torch.tensor([model.encode_chat(["Go."])])
    stock = tiny_network("llama").generate(prompt, max_new_tokens=draft.tokens, suppress_tokens=[257])
    assert draft.tokens > 5
    assert ours == stock[0].tolist()


def test_each_token_is_read_once_even_with_markers():
    model, read = tiny_model(), []
    model.runner.network.get_input_embeddings().register_forward_hook(
        lambda _, ids, __: read.append(ids[0].numel())
    )
    draft, job = write(model, Markers(schedule=1, temperature=1.0), 5, counter="ifeval")
    assert job.usage.inserted > 0
    assert sum(read[1:]) == draft.context.length - (draft.ending == "limit")  # the first pass is the template


def test_results_keep_their_order_and_finished_tasks_are_replaced():
    sizes = []

    def predict(contexts):
        sizes.append(len(contexts))
        return np.array(contexts)

    def task(passes):
        for _ in range(passes):
            assert (yield [passes]) == [passes]
        return passes

    assert run(predict, map(task, [3, 0, 1, 2]), batch_size=2) == [3, 0, 1, 2]
    assert sizes == [2, 2, 2]
    assert run(predict, [together([task(2), task(1)]), together([])]) == [[2, 1], []]


def test_sampler_follows_temperature_min_p_and_bans():
    log_probs, rng = np.log([0.6, 0.3, 0.09, 0.01]), random.Random(0)
    draws = Counter(Sampler(0.5, min_p=0.2).draw(log_probs, rng) for _ in range(3000))
    assert set(draws) == {0, 1}
    assert draws[0] / 3000 == pytest.approx(0.8, abs=0.03)
    assert Sampler(0).draw(log_probs, rng, banned=[0]) == 1


def test_sampler_is_exact_across_its_blocks():
    chances = {0: 0.1, 255: 0.2, 256: 0.3, 770: 0.15, 999: 0.25}
    log_probs, rng = np.full(1000, -np.inf, dtype=np.float32), random.Random(0)
    log_probs[list(chances)] = np.log(list(chances.values()))
    draws = Counter(Sampler(1.0).draw(log_probs, rng) for _ in range(4000))
    assert {token: times / 4000 for token, times in draws.items()} == pytest.approx(chances, abs=0.025)


def test_each_task_pays_for_its_own_code_and_rows(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("ctg_lib.decoding.timing.time", SimpleNamespace(perf_counter=lambda: now[0]))

    def predict(contexts):
        now[0] += 8
        return np.zeros((len(contexts), 1))

    def task(rows, thinking):
        now[0] += thinking
        yield [None] * rows

    clock, usages = PassTimer(predict), [Usage(), Usage()]
    run(clock.predict, [clock.timed(task(1, 100), usages[0]), clock.timed(task(3, 0), usages[1])])
    assert [usage.seconds for usage in usages] == [102, 6]
