"""The model's rewordings of sentences, as edits that have passed the guards."""

from collections.abc import Sequence
from typing import Literal

from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.guards import changed_words, keeps_claim
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.text.attributes.resources import parser
from ctg_lib.text.changes import shared_ends

type Direction = Literal["shorter", "longer", "plainer", "harder"]

_WORDY_AND_CONCISE = (
    (
        "The members of the committee came to an agreement to put off the vote.",
        "The committee members agreed to postpone the vote.",
    ),
    (
        "There are a lot of gardeners who do not water their plants in the morning.",
        "Many gardeners do not water their plants in the morning.",
    ),
    (
        "What I found hard was the task of getting the 12 boxes up the stairs.",
        "I found it hard to get the 12 boxes upstairs.",
    ),
)
_HARD_AND_PLAIN = (
    (
        "Inspectors discovered extensive fractures in the bridge, necessitating its closure.",
        "Inspectors found big cracks in the bridge. So it had to close.",
    ),
    (
        "We did not anticipate that the expedition would encounter such severe weather.",
        "We did not expect that the trip would meet such bad weather.",
    ),
    (
        "The 12 volunteers distributed provisions and subsequently departed.",
        "The 12 volunteers gave out food. Then they left.",
    ),
)
_PROMPTS: dict[Direction, tuple[str, Sequence[tuple[str, ...]]]] = {
    "shorter": ("Say this in fewer words, and keep all of its meaning.", _WORDY_AND_CONCISE),
    "longer": ("Say this in more words, and add no fact.", [pair[::-1] for pair in _WORDY_AND_CONCISE]),
    "plainer": ("Say this in short sentences and easy words.", _HARD_AND_PLAIN),
    "harder": ("Say this in formal words.", [pair[::-1] for pair in _HARD_AND_PLAIN]),
}


def rewordings(job: Job, sentences: Sequence[Sentence], direction: Direction) -> Task[list[Edit]]:
    """Ask the model to reword each sentence, and return the edits that keep its claim.

    The planner checks their entailment only once it wants them, since that takes another model.
    """
    order, examples = _PROMPTS[direction]
    turns = [] if job.instruction else [turn for old, new in examples for turn in (f"{order}\n\n{old}", new)]
    shared, sampler = job.begin_few_shot(turns, "").context, Sampler(config.TEMPERATURE)

    def reword(sentence: Sentence) -> Task[Edit | None]:
        text = sentence.doc.text
        start = job.empty_draft(job.chat_context([*turns, f"{job.instruction or order}\n\n{text}"], shared))
        ceiling = 2 * len(job.model.encode(text)) + 10
        draft = yield from sample_answer(job, start, sampler, is_final=False, ceiling=ceiling)
        is_whole = draft.ending == "model" and "\n" not in draft.text
        return edit_for(sentence, draft.text, config.INSTRUCTED * bool(job.instruction)) if is_whole else None

    return [*filter(None, (yield from together([*map(reword, sentences)])))]


def edit_for(sentence: Sentence, wording: str, discount: float = 0.0) -> Edit | None:
    """The edit that gives a sentence this wording, or None if that is no change or fails the guards.

    A wording is taken whole or not at all. A part of one often reads well and means something else.
    """
    old, new = sentence.doc, parser()(wording)
    spelt = [[token.text.replace("’", "'") for token in doc] for doc in (old, new)]
    head, tail = shared_ends(*spelt)
    if spelt[0] == spelt[1] or not tail or not keeps_claim(old, new):  # no tail is another full stop
        return None
    lost, gained = changed_words(old, new)
    price = config.REWORDING + config.CHANGED_WORD * (len(lost) + len(gained)) - discount
    return replacement(sentence, head, len(old) - tail, new[head : len(new) - tail].text, price, "rewording")


def reworded(edit: Edit) -> str:
    """What a reader sees of an edit's sentence after the edit."""
    text, offsets = edit.sentence.doc.text, edit.sentence.offsets
    first, last = (sum(offset < at for offset in offsets) for at in (edit.start, edit.end))
    return text[:first] + edit.new + text[last:]
