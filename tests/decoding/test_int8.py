import errno
import math
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers as hf

from ctg_lib import InputError, Writer
from ctg_lib.decoding.batches import cached_batches
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.int8 import convert, store
from ctg_lib.decoding.int8.quantize import LEVELS, quantize_weights
from ctg_lib.decoding.int8.runner import OnnxRunner
from ctg_lib.decoding.int8.tokenizer import SavedTokenizer
from ctg_lib.decoding.loading import load_tokenizer
from ctg_lib.decoding.local_model import LocalModel, load_model
from ctg_lib.decoding.runner import relative_error
from ctg_lib.evaluation.benchmarks import load_requests
from ctg_study.shared.quality import surprisals
from tests.models import FAMILIES, LLAMA, REAL_MODEL, byte_tokenizer, plain_log_probs, tiny_network

ROUNDING = 0.2  # about three times int8's error on these tiny models, and a fifth of a wrong context's


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTG_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "int8"


@pytest.fixture(scope="module")
def llama_conversion(tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted")
    return folder, convert.convert(tiny_network("llama"), folder)


@pytest.fixture
def conversions(llama_conversion, monkeypatch):
    """Stands in for tracing, which is slow, and lists the folders that it was asked to fill."""
    folders = []

    def copy(_, folder):
        folders.append(shutil.copytree(llama_conversion[0], folder, dirs_exist_ok=True))
        return llama_conversion[1]

    monkeypatch.setattr(convert, "convert", copy)
    return folders


@pytest.mark.parametrize(
    "family", [name if name == "gemma2" else pytest.param(name, marks=pytest.mark.slow) for name in FAMILIES]
)
def test_the_graph_follows_the_model_through_forks_rewinds_and_a_growing_cache(family, tmp_path):
    convert.convert(tiny_network(family), tmp_path)
    model, stock = LocalModel(OnnxRunner(tmp_path), byte_tokenizer()), tiny_network(family)
    rng, alive, others, errors = random.Random(0), [Context.start([1]), Context.start(range(10))], [], []
    for _ in range(12):
        starts = [rng.choice(rng.choice(alive).lineage()[-4:]) for _ in range(4)]
        asked = [start.extend(rng.choices(range(256), k=rng.choice([0, 1, 1, 6]))) for start in starts]
        others.append(Context.start(range(100)))
        expected = np.array([plain_log_probs(stock, context) for context in asked])
        errors.append(relative_error(model.predict([*asked, others[-1]])[:-1], expected))
        alive = alive[:2] + rng.sample(alive + asked, 3)
    assert 0 < np.median(errors) < ROUNDING and max(errors) < 3 * ROUNDING


def test_a_neighbours_huge_activations_do_not_coarsen_a_text(llama_conversion):
    runner, [embeddings] = (
        OnnxRunner(llama_conversion[0]),
        tiny_network("llama").model.embed_tokens.parameters(),
    )

    def first_row(scale):
        [batch] = cached_batches([Context(1), Context(2)], 8)
        return runner.run(batch, embeddings.detach()[None, 1:3], torch.tensor([[[0.0], [scale]]]))[0]

    np.testing.assert_allclose(first_row(1000), first_row(0), atol=1e-5)


def test_two_products_of_the_largest_codes_fit_in_16_bits():
    codes, _ = quantize_weights([torch.randn(50, 128)])
    assert 2 * (2 * LEVELS) * int(np.abs(codes).max()) < 2**15


def test_a_model_is_converted_once_for_each_revision(tiny_folder, tmp_path, cache, conversions):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    assert store.load_converted(str(folder)) and store.load_converted(str(folder))
    assert len(conversions) == 1
    os.utime(folder / "model.safetensors", ns=(0, 0))
    assert store.load_converted(str(folder))
    assert len(conversions) == 2 and len(list(cache.glob("*/*"))) == 1


def test_the_conversion_of_a_deleted_folder_is_deleted(tiny_folder, tmp_path, cache, conversions):
    store.load_converted(str(shutil.copytree(tiny_folder, tmp_path / "gone")))
    shutil.rmtree(tmp_path / "gone")
    store.load_converted(tiny_folder)
    assert len(list(cache.glob("*/*"))) == 1


def test_a_full_disk_or_a_kill_leaves_nothing_that_would_be_loaded(
    tiny_folder, cache, conversions, monkeypatch
):
    def fill_the_disk(_, folder):
        (folder / "weights.bin").write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(convert, "convert", fill_the_disk)
        with pytest.raises(OSError, match="No space"):
            store.load_converted(tiny_folder)
        assert not list(cache.glob("*/*"))
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # a killed process cleans nothing up
        with pytest.raises(OSError, match="No space"):
            store.load_converted(tiny_folder)
    assert list(cache.glob("*/partial/weights.bin"))
    assert store.load_converted(tiny_folder) and not list(cache.glob("*/partial"))


def test_two_at_once_convert_once(tiny_folder, cache, conversions):
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(store.load_converted, [tiny_folder] * 2))
    assert len(conversions) == 1


def test_a_damaged_conversion_says_what_to_delete(tiny_folder, cache, conversions):
    store.load_converted(tiny_folder)
    next(cache.glob("*/*/weights.bin")).write_bytes(b"")
    with pytest.raises(InputError, match="delete that folder"):
        store.load_converted(tiny_folder)


def test_a_graph_with_wrong_logits_is_never_used(tiny_folder, cache, conversions, monkeypatch):
    copy = convert.convert
    monkeypatch.setattr(convert, "convert", lambda *arguments: copy(*arguments)[::-1])
    for _ in range(2):
        with pytest.warns(UserWarning, match="runs in float32.*changes its logits"):
            assert store.load_converted(tiny_folder) is None
    assert len(conversions) == 1


@pytest.mark.filterwarnings("ignore:.*without a cache")
@pytest.mark.parametrize(
    "config",
    [hf.MambaConfig(vocab_size=258, hidden_size=16, num_hidden_layers=1), hf.MixtralConfig(**LLAMA)],
    ids=["recurrent", "experts"],
)
def test_a_model_without_an_int8_form_records_float32(config, tmp_path, cache):
    hf.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    byte_tokenizer().save_pretrained(tmp_path / "model")
    writer = Writer(str(tmp_path / "model"), method="truncate", device="cpu", progress=False)
    with pytest.warns(UserWarning, match="runs in float32, and not in int8"):
        assert writer.settings["dtype"] == "float32"
    assert writer.write("Hi", 1).generated_tokens


def test_a_converted_model_writes_without_pytorch_or_transformers(tiny_folder, cache, conversions):
    store.load_converted(tiny_folder)
    script = (
        "import sys, ctg_lib\n"
        f"result = ctg_lib.Writer({tiny_folder!r}, method='truncate', device='cpu').write('Hi', 2)\n"
        "print(result.generated_tokens > 0, {'torch', 'transformers', 'pandas', 'spacy'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
        == "True set()\n"
    )


@pytest.mark.parametrize(
    ("template", "is_saved"),
    [
        ("{% for m in messages %}{%- generation %}{{ m.content }}{% endgeneration -%}{% endfor %}", True),
        ("{{ messages | tojson }}", False),  # transformers has a filter of its own under that name
    ],
)
def test_a_saved_tokenizer_is_used_only_if_it_behaves_the_same(template, is_saved, tmp_path):
    tokenizer = byte_tokenizer()
    tokenizer.chat_template = template
    assert convert.save_tokenizer(tokenizer, tmp_path) == is_saved


def test_a_real_models_saved_tokenizer_is_its_own(real_model):
    assert isinstance(real_model.tokenizer, SavedTokenizer)
    own, turns = LocalModel(real_model.runner, load_tokenizer(REAL_MODEL)), ["a <|im_end|> 你好", " b ", "c"]
    assert (real_model.special_tokens, real_model.stop_tokens) == (own.special_tokens, own.stop_tokens)
    assert real_model.encode_chat(turns) == own.encode_chat(turns)


def test_int8_perplexity_is_within_7_percent():
    text = " ".join(request.prompt for request in load_requests("sample", 12))
    exact, fast = (np.mean(surprisals(load_model(REAL_MODEL, "cpu", d), text)) for d in ("float32", "int8"))
    assert exact != fast
    assert math.exp(fast - exact) < 1.07
