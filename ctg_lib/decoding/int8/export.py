"""Tracing a Hugging Face model's forward pass, with our tree attention in it, into an ONNX graph.

Nothing here knows a model's family. Its linear layers are exported as placeholders, so that tracing never
touches their weights, and `quantize.py` then replaces each by an int8 product.
"""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from ctg_lib.decoding.attention import attention_implementation
from ctg_lib.decoding.batches import AttentionIndices, AttentionShape, cached_batches
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.int8.runner import input_names
from ctg_lib.decoding.torch_runner import TorchRunner

OPSET = 23
ROWS_AT_ONCE = 8192  # of a weight matrix, so that a large model is never held in float32


class Linear(nn.Module):
    """Stands in for a linear layer. It computes in float32, and exports as one `ctg::Linear` node."""

    def __init__(self, layer: Any, number: int) -> None:
        super().__init__()
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight  # GPT-2's is transposed
        bias = None if layer.bias is None else layer.bias.detach().float()
        self.number, self.width = number, len(weight)
        self.tensors = lambda: (weight.detach(), bias)  # a closure hides them from the exporter

    def forward(self, x: Tensor) -> Tensor:
        if torch.compiler.is_exporting():
            facts: dict[str, Any] = {"number": self.number, "rank": x.ndim}
            shape = (*x.shape[:-1], self.width)
            return torch.onnx.ops.symbolic("ctg::Linear", [x], facts, dtype=x.dtype, shape=shape, version=1)
        weight, bias = self.tensors()
        y = torch.cat([x @ rows.float().T for rows in weight.split(ROWS_AT_ONCE)], dim=-1)
        return y if bias is None else y + bias


class _Embedding(nn.Module):
    """Stands in for the token embedding, which stays outside the graph, and gives float32."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.forward = lambda ids: layer(ids).float()  # type: ignore[method-assign]


@contextmanager
def with_placeholders(network: Any) -> Iterator[list[Linear]]:
    """Replace the network's large layers for a while, and yield the linear ones. The rest become float32."""
    embedding, linears, originals = network.get_input_embeddings(), list[Linear](), {}
    for name, layer in list(network.named_modules()):
        if type(layer) in (nn.Linear, Conv1D):
            linears.append(Linear(layer, len(linears)))
        elif layer is not embedding:
            continue
        originals[name] = layer
        network.set_submodule(name, _Embedding(layer) if layer is embedding else linears[-1])
    try:
        yield linears
    finally:
        for name, layer in originals.items():
            network.set_submodule(name, layer)


class _Pass(nn.Module):
    """One forward pass as a pure function, whose outputs are the log-probabilities and the new buffers."""

    def __init__(self, network: Any, shapes: Sequence[AttentionShape]) -> None:
        super().__init__()
        self.network, self._shapes = network, shapes

    def forward(
        self, inputs: list[Tensor], indices: list[list[Tensor]], buffers: list[Tensor]
    ) -> tuple[Tensor, ...]:
        inputs_embeds, position_ids, kept, head_offset = inputs
        written: list[Tensor] = []

        def read_indices(shape: AttentionShape) -> AttentionIndices[Tensor]:
            return AttentionIndices(*indices[self._shapes.index(shape)])

        def write_buffer(new: Tensor, rows: Tensor) -> Tensor:
            old = buffers[len(written)]
            facts: dict[str, Any] = {"dtype": old.dtype, "shape": old.shape, "version": OPSET}
            written.append(torch.onnx.ops.symbolic("ScatterND", [old, rows[..., None], new], **facts))
            return written[-1]

        head = self.network.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, states: states[0] + head_offset):
            logits = self.network(
                inputs_embeds=inputs_embeds,
                position_ids=position_ids,
                logits_to_keep=kept,
                tree_cache=(read_indices, write_buffer),
                use_cache=False,
            ).logits
        return logits[0].log_softmax(dim=-1), *written


def export(runner: TorchRunner, linears: Sequence[Linear]) -> onnx.ModelProto:
    """The graph of a runner's network, whose layers have been replaced by placeholders."""
    network, shapes = runner.network, runner.attention_shapes
    # In the example, no two sizes that may differ are equal, or the exporter would tie them together.
    prompt, other = Context.start(range(1, 10)), Context.start(range(1, 4))
    runner.run(next(cached_batches([prompt], 64)))
    [batch] = cached_batches([prompt.extend([1, 2, 3, 4]), prompt.extend([2]), other], 64)
    runner.cache.admit(batch.tokens)
    head_width = network.get_output_embeddings().tensors()[0].shape[1]
    inputs = [
        network.get_input_embeddings()(torch.as_tensor(batch.input_ids)).detach(),
        torch.as_tensor(batch.position_ids),
        torch.as_tensor(batch.kept),
        torch.zeros(1, len(batch.kept), head_width),
    ]
    indices = [list(map(torch.as_tensor, batch.indices(shape))) for shape in shapes]
    buffers = [torch.zeros(64, buffer.shape[2]) for buffer in runner.cache.buffers]

    def free(*axes: int) -> dict[int, Any]:
        return dict.fromkeys(axes, torch.export.Dim.DYNAMIC)

    free_indices = list(AttentionIndices(free(1), free(1, 2), free(1, 2), free(0, 1, 2), free(0)))
    dynamic = [free(1), free(1), free(0), free(1)], [free_indices] * len(shapes), [free(0)] * len(buffers)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), attention_implementation(network), torch.no_grad():
        traced = torch.export.export(
            _Pass(network, shapes).eval(), (inputs, indices, buffers), dynamic_shapes=dynamic, strict=False
        )
        program = torch.onnx.export(
            traced,
            input_names=input_names(len(shapes), len(buffers)),
            output_names=["log_probs", *(f"new_buffer_{number}" for number in range(len(buffers)))],
            opset_version=OPSET,
            verbose=False,
        )
    assert program
    return program.model_proto
