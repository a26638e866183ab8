"""What we are timed against. Each peer does exactly the work that it is given, with no control."""

import re
import tempfile
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import AutoModelForCausalLM

from tools.llama_server import write_gguf

TEMPERATURE = 0.5


def timed[T](work: Callable[..., T], *arguments: object, **options: object) -> tuple[T, float]:
    """What the call returns, and the seconds that it took."""
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


class Transformers:
    """`transformers.generate` in float32."""

    def __init__(self, model: str) -> None:
        self._network = AutoModelForCausalLM.from_pretrained(model, dtype="float32")
        self.generate([1, 2], 4)

    def generate(self, prompt: Sequence[int], tokens: int) -> None:
        ids = torch.tensor([prompt])
        length = {"min_new_tokens": tokens, "max_new_tokens": tokens}
        self._network.generate(
            ids, attention_mask=torch.ones_like(ids), **length, do_sample=True, temperature=TEMPERATURE
        )


class LlamaCpp:
    """llama.cpp at Q8_0, as pip compiles it on this machine for the package llama-cpp-python."""

    def __init__(self, model: str) -> None:
        import llama_cpp

        features = llama_cpp.llama_print_system_info().decode()
        if not re.search(r"(?:AVX2|NEON) = 1", features):
            raise RuntimeError(f"this llama.cpp lacks vector instructions, and is no fair peer: {features}")
        # Its kernels for Intel's AMX crash on this model, and the package has no option to leave them out.
        parameters = llama_cpp.llama_model_default_params()
        parameters.use_extra_bufts = "AMX_INT8 = 1" not in features
        with (
            tempfile.TemporaryDirectory() as folder,
            patch.object(llama_cpp.llama_cpp, "llama_model_default_params", lambda: parameters),
        ):
            write_gguf(model, path := Path(folder, "model.gguf"))
            threads = dict.fromkeys(("n_threads", "n_threads_batch"), torch.get_num_threads())
            self._scoring, self._writing = (
                llama_cpp.Llama(str(path), logits_all=every, use_mmap=False, verbose=False, **threads)
                for every in (True, False)
            )
        for loaded in (self._scoring, self._writing):
            weakref.finalize(self, loaded.close)  # before Python's exit takes the library away
        self.generate([1, 2], 4)

    def begin(self, prompt: Sequence[int]) -> None:
        self._scoring.reset()
        self._scoring.eval(prompt)

    def forward(self, tokens: Sequence[int]) -> None:
        """One pass that gives logits for each of the tokens, which is then forgotten."""
        self._scoring.eval(tokens)
        self._scoring.n_tokens -= len(tokens)

    def generate(self, prompt: Sequence[int], tokens: int) -> None:
        self._writing.reset()
        for _ in zip(range(tokens), self._writing.generate(prompt, temp=TEMPERATURE), strict=False):
            pass
