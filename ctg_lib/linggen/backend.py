"""The back end that decodes with a LingGen model."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ctg_lib.decoding.batches import Batch
from ctg_lib.decoding.cache import Context, Tree
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.runner import ModelRunner
from ctg_lib.linggen.model import LingGenModel


class LingGenBackend(LocalModel):
    """A local model whose every text is conditioned on its own attribute targets.

    `guidance` is the strength of the classifier-free guidance on the feedback's gains, and 0 turns it off.
    """

    def __init__(self, linggen: LingGenModel, runner: ModelRunner, guidance: float = 0.0) -> None:
        super().__init__(runner, linggen.tokenizer)
        self.linggen, self.guidance = linggen.eval(), guidance
        self._targets: WeakKeyDictionary[Tree, tuple[Tensor, Tensor, Tensor]] = WeakKeyDictionary()

    @torch.inference_mode()
    def begin(self, z_scores: np.ndarray) -> Context:
        """Encode the targets, and return the context that starts a text. NaN leaves an attribute free."""
        values = torch.tensor(z_scores, dtype=torch.float32, device=self.runner.device)
        visible, start = ~values.isnan(), Context(self.linggen.start_token)
        self._targets[start.tree] = self.linggen.encoder(values[None], visible[None])[0], values, visible
        return start

    @torch.inference_mode()
    def forward(self, batch: Batch) -> np.ndarray:
        """Run the model on the new tokens, each with its text's targets and progress so far."""
        tokens, tensor = batch.tokens, partial(torch.as_tensor, device=self.runner.device)
        positions = tensor(batch.position_ids)
        targets = zip(*(self._targets[token.tree] for token in tokens), strict=True)
        attribute_vector, values, visible = (torch.stack(part)[None] for part in targets)
        progress = None
        if feedback := self.linggen.feedback:
            texts = [torch.tensor([prefix.token for prefix in token.lineage()]) for token in tokens]
            # Every text has used the start token, so padding with it adds nothing.
            ids = pad_sequence(texts, batch_first=True, padding_value=self.linggen.start_token)
            ids, [ends] = ids.to(values.device), positions
            used = visible.new_zeros(len(tokens), len(feedback.tracker.increments)).scatter_(1, ids, True)
            progress = feedback.tracker(ids)[range(len(tokens)), ends][None], used[None]
        logits = self.linggen.conditioned_forward(
            lambda embeddings, at_head: tensor(self.runner.run(batch, embeddings, at_head))[None],
            tensor(batch.input_ids),
            positions,
            attribute_vector,
            values,
            visible,
            progress,
            guidance=self.guidance,
            kept=batch.kept,
        )
        return logits[0].log_softmax(dim=-1).cpu().numpy()
