"""A real llama.cpp server on this machine, for the tests and the benchmark. It takes SmolLM2 only."""

import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import gguf
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

_START_SECONDS = 120


def write_gguf(model: str, path: Path, precision: str = "Q8_0") -> None:
    network = AutoModelForCausalLM.from_pretrained(model, dtype="float32")
    config, file = network.config, gguf.GGUFWriter(path, "llama")
    file.add_context_length(config.max_position_embeddings)
    file.add_embedding_length(config.hidden_size)
    file.add_block_count(config.num_hidden_layers)
    file.add_feed_forward_length(config.intermediate_size)
    file.add_head_count(config.num_attention_heads)
    file.add_head_count_kv(config.num_key_value_heads)
    file.add_layer_norm_rms_eps(config.rms_norm_eps)
    file.add_rope_freq_base(config.rope_parameters["rope_theta"])
    _add_tokenizer(file, AutoTokenizer.from_pretrained(model))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in network.named_parameters():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weight = _interleaved(weight, config.head_dim)
        kind = gguf.GGMLQuantizationType[precision if weight.ndim == 2 else "F32"]
        codes = gguf.quantize(weight.detach().numpy(), kind)
        file.add_tensor(str(names.get_name(name, try_suffixes=[".weight"])), codes, raw_dtype=kind)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


def _interleaved(weight: torch.Tensor, head_width: int) -> torch.Tensor:
    """transformers rotates a head's two halves together, and llama.cpp its neighbouring channels."""
    return weight.view(-1, 2, head_width // 2, weight.shape[1]).transpose(1, 2).reshape(weight.shape)


def _add_tokenizer(file: gguf.GGUFWriter, tokenizer: Any) -> None:
    tokens = range(len(tokenizer))
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    special = tokenizer.added_tokens_decoder
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list(tokenizer.convert_ids_to_tokens(list(tokens)))
    file.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    file.add_token_merges([" ".join(pair) for pair in merges])
    file.add_bos_token_id(tokenizer.bos_token_id)
    file.add_eos_token_id(tokenizer.eos_token_id)
    file.add_add_bos_token(False)
    file.add_chat_template(tokenizer.chat_template)


@contextmanager
def serving(path: Path, *options: str) -> Iterator[str]:
    """The address of a server for the file, on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "--model", str(path), "--host", "127.0.0.1", "--port", str(port), *options]
    log, url = path.with_suffix(f".{port}.log"), f"http://127.0.0.1:{port}/v1"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _is_up(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"llama-server did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def _is_up(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=5):
        return True
    return False
