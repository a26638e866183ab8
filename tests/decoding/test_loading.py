import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from ctg_lib import InputError
from ctg_lib.decoding.loading import TRUSTED, load_network


def test_pickled_weights_are_never_opened(tiny_folder, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(InputError, match="safetensors"):
        load_network(str(folder))


def test_a_models_own_code_runs_only_if_that_model_is_trusted(tiny_folder, tmp_path, monkeypatch):
    folder, trace = shutil.copytree(tiny_folder, tmp_path / "model"), tmp_path / "ran"
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Network"}
    config = json.loads((folder / "config.json").read_text()) | {"model_type": "own", "auto_map": classes}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(
        f"from transformers import LlamaConfig, LlamaForCausalLM\nopen({str(trace)!r}, 'w').close()\n"
        "class Config(LlamaConfig):\n    model_type = 'own'\n"
        "class Network(LlamaForCausalLM):\n    config_class = Config\n"
    )
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.setenv(TRUSTED, "another/model")
    with pytest.raises(InputError, match=f"set {TRUSTED}="):
        load_network(str(folder))
    assert not trace.exists()
    monkeypatch.setenv(TRUSTED, f"another/model,{folder}")
    assert type(load_network(str(folder))).__name__ == "Network"
    assert trace.exists()


def test_the_library_loads_models_in_one_place():
    sources = (Path(__file__).parents[2] / "ctg_lib").rglob("*.py")
    risky = ("trust_remote_code", "torch.load(", "import pickle", "AutoModelForCausalLM")
    assert [path.name for path in sources if any(map(path.read_text("utf-8").count, risky))] == ["loading.py"]
