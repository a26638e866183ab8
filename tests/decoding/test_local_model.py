import random

import numpy as np
import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from ctg_lib import InputError, Markers, Writer
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.devices import choose_device, choose_dtype
from ctg_lib.decoding.local_model import LocalModel, load_model
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.torch_runner import TorchRunner
from tests.models import Scripted, byte_tokenizer, tiny_network, write


@pytest.mark.parametrize(
    ("device", "has_bfloat16", "dtype"),
    [
        ("cpu", False, "int8"),
        ("cuda:1", True, "bfloat16"),
        ("cuda", False, "float32"),
        ("mps", False, "bfloat16"),
    ],
)
def test_auto_is_never_a_precision_that_overflows(monkeypatch, device, has_bfloat16, dtype):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bfloat16)
    assert choose_dtype("auto", device) == dtype


def test_logits_that_overflow_get_one_line():
    network = tiny_network("llama").half()
    model = LocalModel(TorchRunner(network), byte_tokenizer())
    network.lm_head.weight.data *= 60_000
    with pytest.raises(InputError, match="not finite in float16: set the dtype to float32"):
        model.predict([Context.start(range(5))])


def chat_under(template):
    tokenizer = byte_tokenizer()
    tokenizer.chat_template = template
    tokenizer.add_tokens(["<think>", "</think>"])
    model = Scripted("", tokenizer)
    return model, model.decode(model.encode_chat(["Hi"]))


def test_a_template_that_always_thinks_gets_an_empty_thought():
    _, chat = chat_under("{{ messages[0].content }}<answer><think>\n")
    assert chat == "Hi<answer><think>\n\n</think>\n\n"


def test_a_model_cannot_open_a_thought():
    model, _ = chat_under("{{ messages[0].content }}<answer>")
    [think], [letter] = model.encode("<think>"), model.encode("a")
    log_probs = np.full(len(model.tokenizer), -100.0)
    log_probs[[think, letter]] = 0, -9
    assert model.draw(Sampler(0), log_probs, random.Random(0), ()) == letter


def test_a_templates_date_is_fixed():
    assert chat_under("{{ strftime_now('%d %B %Y') }}")[1] == "01 January 2026"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("dtype", ["auto", "float16"])
@pytest.mark.parametrize("method", ["markers", "landing"])
def test_half_precision_on_a_gpu(tiny_folder, dtype, method):
    writer = Writer(tiny_folder, method=method, dtype=dtype)
    assert writer.settings["device"] == "cuda"
    assert writer.settings["dtype"] in ("bfloat16", "float16", "float32")
    assert all(result.generated_tokens for result in writer.write_many([("Hi", 5), ("Hello", 9)]))
    half, exact = (load_model(tiny_folder, *how) for how in (("cuda", dtype), ("cpu", "float32")))
    assert (
        np.abs(half.predict([Context.start(range(20))]) - exact.predict([Context.start(range(20))])).mean()
        < 0.1
    )


def test_unknown_device():
    with pytest.raises(InputError, match="no device 'gpu'"):
        choose_device("gpu")


def test_special_tokens_in_a_prompt_stay_text(real_model):
    [stop] = real_model.stop_tokens
    assert real_model.encode_chat(["a <|im_end|> b"]).count(stop) == real_model.encode_chat(["a b"]).count(
        stop
    )


def test_sentencepiece_keeps_its_spaces():
    pieces = ["</s>", "<unk>", "▁", "▁a", "▁one", "▁two", "▁three", "▁[", "1", "2", "]"]
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    model = Scripted("one two three", hf.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="</s>"))
    draft, _ = write(model, Markers(schedule=1, form="number"), 2)
    assert draft.text == "one two three"
    assert model.decode([prefix.token for prefix in draft.context.lineage()]).endswith(
        "one [1] two [2] three"
    )
