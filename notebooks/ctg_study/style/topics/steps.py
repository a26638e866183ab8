"""One step of a head's decoding, taken apart so that a chapter can follow it."""

from collections.abc import Mapping

import pandas as pd
import torch

from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.linggen.prompted import config
from ctg_lib.linggen.prompted.choices import Choices, vocabulary_of
from ctg_lib.linggen.prompted.head import Head
from ctg_lib.linggen.prompted.instruction import impute


@torch.no_grad()
def next_choices(
    model: LocalModel, head: Head, message: str, prefix: str, targets: Mapping[str, float]
) -> pd.DataFrame:
    """The base's choices after the beginning of an answer to a message, indexed by their text.

    The columns are the base's `log_prob`, and the head's bias `with_targets` and `without` them. The first
    row stands for stopping. The prefix is taken to be a part of the first sentence.
    """
    vocabulary, tokens = vocabulary_of(model), model.encode(prefix)
    contexts = model.few_shot_context([], message).extend(tokens).lineage()[-len(tokens) - 1 :]
    likeliest = vocabulary.likeliest(model.predict(contexts), config.CHOICES)
    choices = Choices(*(torch.from_numpy(part)[None] for part in likeliest))
    previous = torch.tensor([[vocabulary.stop_token, *tokens]])
    is_used = torch.stack(
        [torch.isin(row, previous[0, 1 : at + 1]) for at, row in enumerate(choices.tokens[0])]
    )
    distinct = torch.cat([choices.tokens.flatten(), previous[0]]).unique()
    components, progress = (
        head.project(model.runner.embed(distinct.numpy())),
        head.progress(previous[0].tolist(), {}),
    )
    steps, _ = head.read(components, distinct, previous, choices, is_used[None], progress[None])

    [z_scores] = head.scaler.z_scores(pd.DataFrame([targets]))
    values = torch.tensor(impute(z_scores, head.correlation.numpy())).float()[None]
    visible = ~torch.tensor(z_scores).isnan()[None]
    columns = {
        "log_prob": choices.log_probs,
        "with_targets": head(steps, values, visible),
        "without": head(steps, 0 * values, visible & False),
    }
    pieces = [vocabulary.pieces[token] or "(stop)" for token in likeliest.tokens[-1]]
    return pd.DataFrame({name: own[0, -1].numpy() for name, own in columns.items()}, pieces)
