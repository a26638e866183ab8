"""The content scores by which landing ranks sentences, in nats."""

import math

import regex

from ctg_lib.decoding.draft import Draft
from ctg_lib.landing import config
from ctg_lib.landing.genres import wants_layout, wants_story
from ctg_lib.landing.prompts import landing_templates_for
from ctg_lib.landing.sentence_sampler import Candidate
from ctg_lib.text.document import LIST_MARK
from ctg_lib.text.language import is_chinese
from ctg_lib.text.repetition import ngrams, repeated_share
from ctg_lib.text.sentences import is_complete

_CONCLUDES = regex.compile(
    r"(?:^|[.!?\"]\s+)(?:In (?:the end|short|summary|conclusion|essence)|To (?:sum|conclude)"
    r"|Overall|Ultimately|And so|So,|(?:And )?[Ff]rom (?:that day|then on)|The [Ee]nd)"
    r"|(?:^|[。！？]\s*)(?:总之|总而言之|综上|最后|从此)"
)
_CHATTER = regex.compile(
    r"\b(?:hope (?:this|that|you)|let me know|feel free|(?:other|more|further|any) questions|happy to help"
    r"|as an? (?:\w+ ){0,2}(?:AI|assistant|language model)|I(?:'m| am) sorry|I apologi[sz]e"
    r"|word (?:count|limit)"
    r"|\d+[ -]words?|here(?:'s| is) (?:a|the|my)|(?:next|this|first|last|final) (?:part|section|paragraph)"
    r"|(?:this|the) story|the conclusion)\b|^\W*(?:Sure|Certainly|Of course)\b|\[",
    regex.IGNORECASE,
)
_LAYOUT = regex.compile(rf"^{LIST_MARK}|^#|^\*\*|^(?:Title|Part|Chapter)\b|:\s*\n", regex.MULTILINE)


def needs_conclusion(body: Draft, prompt: str) -> bool:
    """Whether the body needs a concluding sentence. A story does, and a very short answer does not."""
    return body.words >= (1 if wants_story(prompt) else config.SHORTEST_BODY_TO_CONCLUDE)


def ending_cues(prompt: str) -> tuple[str, ...]:
    """Phrases such as "In the end," that open a concluding sentence for this prompt."""
    return landing_templates_for(prompt).cues[wants_story(prompt)]


def concludes(text: str) -> bool:
    """Whether a sentence of the text opens as a conclusion does."""
    return bool(_CONCLUDES.search(text.strip()))


def filler_penalty(new: str, before: str, prompt: str) -> float:
    """The penalty on `new` for repeating, talking to the user, breaking into a list or leaving Chinese."""
    word = 2 if is_chinese(new) else 1  # a Chinese word has about two characters, and each is counted
    long_words = [gram for gram in ngrams(new, word) if word > 1 or len(gram[0]) > 4]
    fresh = set(long_words) - set(ngrams(before, word))
    stale_share = 1 - len(fresh) / len(long_words) if long_words else 0.5
    return (
        config.REPETITION_PENALTY * repeated_share(new, 3 * word, after=before)
        + config.STALE_WORDS_PENALTY * stale_share
        + repeated_share(new, 8 * word, after=prompt)
        + config.OFF_TASK_PENALTY * bool(_CHATTER.search(new))
        + config.OFF_TASK_PENALTY * (bool(_LAYOUT.search(new)) and not wants_layout(prompt))
        + config.OFF_TASK_PENALTY * (is_chinese(before) and not is_chinese(new))
    )


def fluency(draft: Draft, start: Draft) -> float:
    """Mean log-probability of the tokens since `start`."""
    return (draft.log_prob - start.log_prob) / max(draft.tokens - start.tokens, 1)


def body_score(candidate: Candidate, start: Draft, prompt: str) -> float:
    """Score a middle sentence. A good one is likely and new, and leaves the model with more to say."""
    new = candidate.draft.text[len(start.text) :]
    incomplete = config.INCOMPLETE_BODY_PENALTY * (not is_complete(candidate.draft.text))
    winds_up = concludes(new) + candidate.stop_probability + incomplete
    return (
        config.BODY_FLUENCY_WEIGHT * fluency(candidate.draft, start)
        - filler_penalty(new, start.text, prompt)
        - winds_up
    )


def ending_penalty(candidate: Candidate, start: Draft, prompt: str) -> float:
    """The penalty on an ending that is filler, or is not a complete sentence."""
    new = candidate.draft.text[len(start.text) :]
    incomplete = config.INCOMPLETE_ENDING_PENALTY * (not is_complete(candidate.draft.text))
    return filler_penalty(new, start.text, prompt) + incomplete


def ending_score(candidate: Candidate, start: Draft, prompt: str) -> float:
    """Score an ending. A good one is likely and new, and the model wants to stop after it."""
    stop_log_prob = math.log(max(candidate.stop_probability, 1e-6))
    cue_penalty = config.CUE_PENALTY * concludes(candidate.draft.text[len(start.text) :])
    return (
        stop_log_prob
        + config.ENDING_FLUENCY_WEIGHT * fluency(candidate.draft, start)
        - ending_penalty(candidate, start, prompt)
        - cue_penalty
    )
