"""Which edits a job is offered: the kinds that lead towards its targets, where they are allowed."""

import math
from collections.abc import Iterator
from dataclasses import replace

import regex

from ctg_lib.decoding.job import Job
from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit
from ctg_lib.editing.importance import Importance
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.proposals.afterthoughts import afterthoughts
from ctg_lib.editing.proposals.asides import asides
from ctg_lib.editing.proposals.coordination import fuller_coordinations
from ctg_lib.editing.proposals.fuller_wordings import fuller_wordings
from ctg_lib.editing.proposals.joins import joins
from ctg_lib.editing.proposals.modifiers import modifiers
from ctg_lib.editing.proposals.optional_words import optional_words
from ctg_lib.editing.proposals.phrases import contractions, phrase_edits
from ctg_lib.editing.proposals.sentences import sentence_deletions
from ctg_lib.editing.proposals.splits import splits
from ctg_lib.editing.proposals.tighter_wordings import tighter_wordings
from ctg_lib.editing.protection import Protection
from ctg_lib.text.counting import count, count_characters

_WORD = regex.compile(r"[\w'’]+")


def miss(job: Job, text: str) -> int:
    """How many words a text is from the job's length."""
    return job.miss_of(count(text, job.counter), count_characters(text))


def kept_share(job: Job) -> float:
    """The share of its length that the text may keep, which is over 1 if it need not be cut."""
    words = (job.target.high or math.inf) / max(count(job.prompt, job.counter), 1)
    characters = (job.chars and job.chars.high) or math.inf
    return min(words, characters / count_characters(job.prompt))


def _shorter(manuscript: Manuscript, sentence: Sentence) -> Iterator[Edit]:
    """The edits that shorten a sentence and lose no content."""
    yield from phrase_edits(manuscript, sentence, "shorter")
    yield from contractions(manuscript, sentence)
    yield from tighter_wordings(manuscript, sentence)
    yield from optional_words(sentence)


def _longer(manuscript: Manuscript, sentence: Sentence) -> Iterator[Edit]:
    """The edits that lengthen a sentence."""
    yield from phrase_edits(manuscript, sentence, "fuller")
    yield from fuller_wordings(sentence)
    yield from fuller_coordinations(sentence)


def rule_edits(job: Job, manuscript: Manuscript) -> Iterator[Edit]:
    """All the edits that need no model. Those that lose content are offered only if the text is too long."""
    importance, share = Importance(manuscript), kept_share(job)
    is_short = share > 1 and miss(job, job.prompt) > 0
    is_exact = any(own.low == own.high for own in (job.target, job.chars) if own)
    for sentence in manuscript.sentences:
        yield from _longer(manuscript, sentence) if is_short else _shorter(manuscript, sentence)
        if is_exact:  # the slightest edits the other way, such as "that", may make the sum come out
            contrary = _shorter(manuscript, sentence) if is_short else fuller_wordings(sentence)
            slight = (own for own in contrary if own.price <= config.IMPLIED_WORD)
            yield from (replace(own, price=own.price + config.DETOUR) for own in slight)
        if share < 1:
            yield from (*modifiers(sentence, importance), *asides(sentence, importance))
        if job.style or job.chars:
            yield from phrase_edits(manuscript, sentence, "plainer")
        if job.style:
            yield from (*splits(sentence), *afterthoughts(sentence))
        elif share < 1 and len(sentence.words) >= config.LONG_SENTENCE:
            saving = (own for own in splits(sentence) if manuscript.source.startswith(", and", own.start))
            yield from (replace(own, price=config.SAVED_AND) for own in saving)
    if job.style:
        yield from joins(manuscript)
    if share < 1:
        yield from sentence_deletions(manuscript, importance, is_summary=share < config.SUMMARY_RATIO)


def is_allowed(job: Job, manuscript: Manuscript, edit: Edit) -> bool:
    """Whether an edit keeps off what is protected and, if the user asked for that, only deletes."""
    # A clause may take a whole title or an escaped character with it. A sentence was checked when proposed.
    is_whole_clause = edit.kind == "clause" and not manuscript.protection[[edit.start - 1, edit.end]].any()
    most = Protection.LAYOUT if is_whole_clause else Protection.FREE
    if edit.kind != "sentence" and manuscript.protection_in(edit.start, edit.end) > most:
        return False
    old, new = (iter(_WORD.findall(text.lower())) for text in edit.in_context(manuscript.source))
    return job.edits != "delete" or (edit.kind not in ("split", "join") and all(word in old for word in new))
