"""How much an edit surprises the language model, which catches a broken phrase that the parse missed."""

from collections.abc import Sequence
from itertools import batched

import regex

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.editing.edits import Edit
from ctg_lib.markergen.prompts import ENGLISH
from ctg_lib.text.changes import shared_ends

_BEFORE = regex.compile(r"(?r)(?:\S+\s*){0,8}")
_AFTER = regex.compile(r"\S*(?:\s+\S+){0,2}")
_EDITS_AT_ONCE = 8
_NEXT_SENTENCE = regex.compile(r"(?:[^\S\n]+\S+){0,12}")
_NATS_FOR_A_TOKEN = 2.0  # about what an added token costs in ordinary prose


def surprises(job: Job, source: str, edits: Sequence[Edit]) -> Task[list[float]]:
    """For each edit, by how many nats it makes its own words and the next few less likely.

    A server gives no cheap way to score a text, so there every surprise is 0.
    """
    if not job.model.has_kv_cache:
        return [0.0] * len(edits)
    found: list[float] = []
    for batch in batched(edits, _EDITS_AT_ONCE):
        prompt = job.begin(ENGLISH.anything).context
        found += yield from together([_surprise(job, prompt, source, edit) for edit in batch])
    return found


def _surprise(job: Job, prompt: Context, source: str, edit: Edit) -> Task[float]:
    # A dropped sentence is judged by how much the next one needed it.
    following = _NEXT_SENTENCE if edit.kind == "sentence" else _AFTER
    before, after = _BEFORE.match(source, 0, edit.start)[0], following.match(source, edit.end)[0]
    old, new = (
        job.model.encode(" ".join(f"{before}{middle}{after}".split()))
        for middle in (source[edit.start : edit.end], edit.new)
    )
    if prompt.length + max(len(old), len(new)) > job.model.context_length:
        return 0.0
    head, tail = shared_ends(old, new)
    is_deletion = len(new) == head + tail
    # Words that are deleted take their own surprise with them, which must not pay for a broken join.
    old_losses, new_losses = yield from together(
        [_losses(job, prompt, own, len(own) - tail if is_deletion else head) for own in (old, new)]
    )
    allowance = _NATS_FOR_A_TOKEN * max(len(new) - len(old), 0)
    return max(sum(new_losses) - sum(old_losses) - allowance, 0.0)


def _losses(job: Job, prompt: Context, tokens: Sequence[int], first: int) -> Task[list[float]]:
    """The negative log-probability of each token from `first` on."""
    contexts = [prompt.extend(tokens[:index]) for index in range(first, len(tokens))]
    job.usage.prompt += len(tokens)
    rows = (yield contexts) if contexts else ()
    return [-float(row[token]) for row, token in zip(rows, tokens[first:], strict=True)]
