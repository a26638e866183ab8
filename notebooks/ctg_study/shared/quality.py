"""Measures of a finished text beyond its length."""

from itertools import batched, pairwise

from rapidfuzz.distance import LCSseq

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.markergen.prompts import plain_message
from ctg_lib.request import Request
from ctg_lib.text.repetition import ngrams

_TOKENS_AT_ONCE = 512  # each holds a row of log-probabilities


def rouge_l(text: str, reference: str) -> float:
    """The F1 of their longest common subsequence of words, without stemming. A Han character is a word."""
    ours, theirs = ngrams(text, 1), ngrams(reference, 1)
    return 2 * LCSseq.similarity(ours, theirs) / (len(ours) + len(theirs)) if ours else 0.0


def surprisals(scorer: LocalModel, text: str, prompt: str = "") -> list[float]:
    """Each token's negative log-probability, with the text read alone or as the answer to a `prompt`."""
    start = scorer.tokenizer.bos_token_id
    opening = scorer.encode_chat([prompt]) if prompt else [scorer.stop_tokens[0] if start is None else start]
    tokens = [*opening, *scorer.encode(text)][: scorer.context_length]
    prefixes = Context.start(tokens).lineage()[len(opening) - 1 :]
    nats: list[float] = []
    for steps in batched(pairwise(prefixes), _TOKENS_AT_ONCE):
        rows = scorer.predict([before for before, _ in steps])
        nats += [-float(row[after.token]) for row, (_, after) in zip(rows, steps, strict=True)]
    return nats


def stop_probabilities(model: LocalModel, request: Request, texts: list[str]) -> list[float]:
    """How likely the model is to stop after each text, as an answer to the plain prompt.

    Every method is judged under this one prompt, and without its markers.
    """
    prompt = Context.start(model.encode_chat([plain_message(request.prompt, request.target)]))
    answers = [prompt.extend(model.encode(text)) for text in texts]
    return [model.stop_probability(log_probs) for log_probs in model.predict(answers)]
