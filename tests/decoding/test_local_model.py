import numpy as np
import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from ctg_lib import InputError, Markers, Writer
from ctg_lib.decoding import int8
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import choose_device, choose_dtype, load_model
from tests.models import Scripted, write


@pytest.mark.parametrize(("supported", "dtype"), [(True, "int8"), (False, "float32")])
def test_auto_dtype_on_the_cpu(monkeypatch, supported, dtype):
    monkeypatch.setattr(int8, "is_supported", lambda: supported)
    assert choose_dtype("auto", torch.device("cpu")) == dtype


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("dtype", ["auto", "float16"])
@pytest.mark.parametrize("method", ["markers", "landing"])
def test_half_precision_on_a_gpu(tiny_folder, dtype, method):
    writer = Writer(tiny_folder, method=method, dtype=dtype)
    assert writer.settings["device"] == "cuda"
    assert writer.settings["dtype"] in ("bfloat16", "float16")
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
