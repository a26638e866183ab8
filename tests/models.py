"""Models for tests: tiny random networks, and scripted ones whose every token or probability is known.

A network rounds differently on another processor, and in another batch, which changes what is sampled.
So state exact laws on `Scripted` or `Babbler`, and treat each text of a real model as a fresh random draw:
check it with `assert_sound`, and ask for success only with a wide margin.
"""

import random
import re

import numpy as np
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from ctg_lib.decoding.job import Job
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.scheduler import steps
from ctg_lib.decoding.torch_runner import TorchRunner
from ctg_lib.landing.rewards.length import trails_off
from ctg_lib.text.counting import count
from ctg_lib.text.targets import Target

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
END = 256

_SHARED = {"vocab_size": 258, "bos_token_id": END, "eos_token_id": END, "pad_token_id": None}
_SIZES = _SHARED | {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
LLAMA = _SIZES | {"intermediate_size": 64, "num_key_value_heads": 2, "initializer_range": 0.2}
FAMILIES = {
    "llama": lambda: hf.LlamaConfig(**LLAMA),
    "qwen2": lambda: hf.Qwen2Config(**LLAMA),
    "gpt2": lambda: hf.GPT2Config(**_SIZES, initializer_range=0.2),
    "opt": lambda: hf.OPTConfig(**_SIZES, ffn_dim=64, word_embed_proj_dim=16, init_std=0.2),
    "pythia": lambda: hf.GPTNeoXConfig(**_SIZES, intermediate_size=64, initializer_range=0.2),
    "mistral": lambda: hf.MistralConfig(**LLAMA, sliding_window=5),
    "gemma3": lambda: hf.Gemma3TextConfig(
        **LLAMA, head_dim=8, sliding_window=5, layer_types=["sliding_attention", "full_attention"]
    ),
    "gemma2": lambda: hf.Gemma2Config(
        **LLAMA, head_dim=8, sliding_window=5, attn_logit_softcapping=0.5, query_pre_attn_scalar=1
    ),
    "smollm3": lambda: hf.SmolLM3Config(**LLAMA, no_rope_layers=[1, 0]),
    "granite4": lambda: hf.GraniteMoeHybridConfig(
        **LLAMA,
        shared_intermediate_size=64,
        num_local_experts=0,
        layer_types=["attention"] * 2,
        position_embedding_type="rope",
        mamba_n_heads=4,
        embedding_multiplier=3.0,
        logits_scaling=2.0,
    ),
}


def tiny_network(family):
    torch.manual_seed(0)
    return hf.AutoModelForCausalLM.from_config(FAMILIES[family](), attn_implementation="eager").eval()


@torch.inference_mode()
def plain_log_probs(network, context):
    """The next token's log-probabilities from an ordinary call of the network, with no cache."""
    ids = torch.tensor([[prefix.token for prefix in context.lineage()]])
    return network(ids, use_cache=False).logits[0, -1].log_softmax(-1).numpy()


def byte_tokenizer():
    """One token for each byte, so that every word and most characters span several tokens."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({character: i for i, character in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(["<end>", "<answer>"])
    template = (
        "{% for m in messages %}{{ m.content }}{{ '<answer>' if m.role == 'user' else '<end>' }}{% endfor %}"
    )
    return hf.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>", chat_template=template)


def tiny_model(family="llama"):
    return LocalModel(TorchRunner(tiny_network(family)), byte_tokenizer())


class Scripted(LocalModel):
    """Writes `script` and stops, whatever is inserted. `after_marker` is said first after each insertion.

    A `script` that is a function is given the chat's turns, and returns the answer.
    """

    def __init__(self, script, tokenizer=None, after_marker=""):
        super().__init__(TorchRunner(tiny_network("llama")), tokenizer or byte_tokenizer())
        self.stop_tokens = [self.tokenizer.eos_token_id]
        self.has_kv_cache = False
        self._script = script if callable(script) else lambda _: script
        self._after_marker = self.encode(after_marker)
        self._to_come = {}
        self.last_read = None

    def predict(self, contexts):
        log_probs = np.full((len(contexts), len(self.tokenizer)), -100.0, dtype=np.float32)
        for row, context in zip(log_probs, contexts, strict=True):
            row[self._remaining(context)[0]] = 0
            self.last_read = context
        return log_probs

    def _remaining(self, context):
        if context not in self._to_come:
            known = next((c for c in context.lineage()[::-1] if c in self._to_come), None)
            if known is None or self.decode([context.token]) == "<answer>":
                chat = self.decode([prefix.token for prefix in context.lineage()])
                turns = re.split("<answer>|<end>", chat)[:-1]
                self._to_come[context] = [*self.encode(self._script(turns)), *self.stop_tokens]
            elif known is context.parent:
                self._to_come[context] = self._to_come[known][1:] or self.stop_tokens
            else:
                self._to_come[context] = self._after_marker + self._to_come[known]
        return self._to_come[context]


_BYTES = byte_tokenizer()
_BYTE_IDS = {character: _BYTES.encode(character)[0] for character in "BDKTbdktaeiou ."} | {"": END}


def _next_characters(tail):
    """The characters that may follow, in groups, each with its probability. "" is the end of the answer."""
    if tail.endswith(tuple("BDKTbdkt")):
        return {"aeiou": 1.0}
    if tail.endswith(tuple("aeiou")):
        return {"bdkt": 0.35, " ": 0.47, ".": 0.18}
    if tail.endswith((".", "]")):
        return {" ": 0.4, ("",): 0.6} if tail.endswith(".") else {" ": 1.0}
    return {"bdkt" if tail.endswith(" ") and not tail.endswith(". ") else "BDKT": 1.0}


def babble(contexts):
    """Log-probabilities over bytes that spell sentences such as "Bado ki tuka.", with no network's rounding.

    They depend on the whole context, so a row that goes to the wrong context changes the text.
    """
    log_probs = np.full((len(contexts), len(_BYTES)), -100.0, dtype=np.float32)
    for row, context in zip(log_probs, contexts, strict=True):
        tokens = tuple(prefix.token for prefix in context.lineage())
        rng = random.Random(hash(tokens))
        for characters, probability in _next_characters(
            _BYTES.backend_tokenizer.decode(tokens[-2:], False)
        ).items():
            weights = np.array([1 + rng.random() for _ in characters])
            row[[_BYTE_IDS[character] for character in characters]] = np.log(
                probability * weights / weights.sum()
            )
    return log_probs


class Babbler(LocalModel):
    """Samples at random, but alike in any batch and on any processor. Its network only fills the cache."""

    def __init__(self):
        super().__init__(TorchRunner(tiny_network("llama")), byte_tokenizer())

    def predict(self, contexts):
        super().predict(contexts)
        return babble(contexts)


def assert_sound(result):
    """Check what holds for every text that landing delivers, whether or not it meets its target."""
    assert result.words == count(result.text)
    assert result.met == Target.parse(result.target).accepts(result.words)
    assert not trails_off(result.text)
    assert "words]" not in result.text


def write(model, method, words, prompt="Go.", counter="writer", seed=0):
    """Run a method, checking on the way that it never takes back what it has settled."""
    job = Job(model, prompt, Target.parse(words), counter, random.Random(seed))
    settled, drafts = "", []
    for ready in steps(model.predict, [method(job)], 1):
        assert job.settled.startswith(settled)
        settled = job.settled
        drafts += ready
    assert drafts[0].text.startswith(settled)
    return drafts[0], job


def job_for(prompt, words, answer="", **options):
    """A job on a model that gives this answer to everything."""
    return Job(Scripted(answer), prompt, Target.parse(words), "writer", random.Random(0), **options)
