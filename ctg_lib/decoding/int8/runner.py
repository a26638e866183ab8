"""Running a converted model on ONNX Runtime. Neither PyTorch nor transformers is imported."""

import json
import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from ctg_lib.decoding.batches import AttentionIndices, AttentionShape, Batch
from ctg_lib.decoding.cache import KVCache
from ctg_lib.decoding.runner import ModelInfo, ModelRunner
from ctg_lib.errors import InputError

GRAPH, WEIGHTS, EMBEDDINGS, FACTS = "graph.onnx", "weights.bin", "embeddings.npy", "model.json"


def input_names(attention_shapes: int, buffers: int) -> list[str]:
    """The graph's inputs, in order."""
    indices = [f"{name}_{number}" for number in range(attention_shapes) for name in AttentionIndices._fields]
    return ["inputs_embeds", "position_ids", "kept", "head_offset", *indices] + [
        f"buffer_{number}" for number in range(buffers)
    ]


def _session(folder: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # its errors are raised as well
    options.enable_mem_pattern = False  # it plans memory for each shape, and ours seldom repeat
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or 0)
    options.add_session_config_entry(
        "session.force_spinning_stop", "1"
    )  # leave the cores free between passes
    return onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])


class OnnxRunner(ModelRunner):
    """The whole forward pass is one call, which writes the new keys and values into the cache in place."""

    device, dtype = "cpu", "int8"

    def __init__(self, folder: Path) -> None:
        facts = json.loads((folder / FACTS).read_bytes())
        self.info, self._head_width = ModelInfo(**facts["info"]), facts["head_width"]
        self._shapes = [AttentionShape(*shape) for shape in facts["attention_shapes"]]
        self.cache = KVCache(partial(np.zeros, dtype=np.float32))
        for heads, width in facts["buffers"]:
            self.cache.add_buffer(heads, width)
        self._embeddings = np.load(folder / EMBEDDINGS, mmap_mode="r")
        self._session = _session(folder)
        self._binding, self._bound = self._session.io_binding(), list[Any]()
        self._names = input_names(len(self._shapes), 0)

    def run(self, batch: Batch, inputs_embeds: Any = None, head_offset: Any = None) -> np.ndarray:
        if not batch.is_cached:
            raise InputError(
                f"a text passed the model's context window of {self.info.context_length:,} tokens"
            )
        self.cache.admit(batch.tokens)
        self._bind_buffers()
        if inputs_embeds is None:
            inputs_embeds = self._embeddings[batch.input_ids]
        offset = np.zeros((1, len(batch.kept), self._head_width), dtype=np.float32)
        if head_offset is not None:
            offset += np.asarray(head_offset)
        inputs = [
            np.asarray(inputs_embeds, dtype=np.float32),
            batch.position_ids,
            np.array(batch.kept),
            offset,
        ]
        inputs += [array for shape in self._shapes for array in batch.indices(shape)]
        inputs = list(map(np.ascontiguousarray, inputs))  # the binding keeps no reference to them
        for name, array in zip(self._names, inputs, strict=True):
            self._binding.bind_cpu_input(name, array)
        log_probs = np.empty((len(batch.kept), self.info.vocab_size), dtype=np.float32)
        self._binding.bind_output("log_probs", "cpu", 0, np.float32, log_probs.shape, log_probs.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        return log_probs

    def embed(self, tokens: np.ndarray) -> np.ndarray:
        return self._embeddings[tokens].astype(np.float32)

    def _bind_buffers(self) -> None:
        """Make each buffer both an input and the matching output, again whenever the cache has grown."""
        if self._bound and self._bound[0] is self.cache.buffers[0]:
            return
        for number, buffer in enumerate(self.cache.buffers):
            rows = onnxruntime.OrtValue.ortvalue_from_numpy(buffer.reshape(-1, buffer.shape[2]))
            self._binding.bind_ortvalue_input(f"buffer_{number}", rows)
            self._binding.bind_ortvalue_output(f"new_buffer_{number}", rows)
        self._bound = list(self.cache.buffers)
