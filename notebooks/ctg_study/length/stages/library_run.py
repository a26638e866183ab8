"""Running one of the library's methods on a network that a chapter has loaded, to check hand-built code."""

import random
from typing import Any, NamedTuple

from ctg_lib.decoding.job import Job
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.scheduler import run
from ctg_lib.decoding.torch_runner import load_on_torch
from ctg_lib.result import Stage
from ctg_lib.text.targets import Target


class LibraryRun(NamedTuple):
    """What a method wrote for one request.

    Attributes:
        text: The final answer, without markers.
        transcript: All that the model had read by the end of that answer: the chat, the answer and markers.
        stages: The stages of a method that takes several.
    """

    text: str
    transcript: str
    stages: list[Stage]


def run_in_library(method: Method, network: Any, tokenizer: Any, prompt: str, words: int) -> LibraryRun:
    """Answer a prompt with `method` on a transformers network, which a `Writer` would load a second time."""
    model = LocalModel(load_on_torch(network), tokenizer)
    job = Job(model, prompt, Target.parse(words), "writer", random.Random(0))
    [draft] = run(model.predict, [method(job)])
    transcript = model.decode([context.token for context in draft.context.lineage()])
    return LibraryRun(draft.text, transcript, job.stages)
