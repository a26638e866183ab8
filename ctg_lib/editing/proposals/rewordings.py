"""The model's rewordings of sentences, cut into small edits that each pass the guards."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal

from spacy.tokens import Doc

from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit, replacement
from ctg_lib.editing.guards import changed_words, keeps_claim
from ctg_lib.editing.manuscript import Sentence
from ctg_lib.text.attributes.resources import parser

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
PROMPTS: dict[Direction, tuple[str, Sequence[tuple[str, ...]]]] = {
    "shorter": ("Say this in fewer words, and keep all of its meaning.", _WORDY_AND_CONCISE),
    "longer": ("Say this in more words, and add no fact.", [pair[::-1] for pair in _WORDY_AND_CONCISE]),
    "plainer": ("Say this in short sentences and easy words.", _HARD_AND_PLAIN),
    "harder": ("Say this in formal words.", [pair[::-1] for pair in _HARD_AND_PLAIN]),
}


def rewordings(job: Job, sentences: Sequence[Sentence], direction: Direction) -> Task[list[Edit]]:
    """Ask the model to reword each sentence, and return the edits that keep its claim.

    The planner checks their entailment only once it wants them, since that takes another model.
    """
    order, examples = PROMPTS[direction]
    turns = [] if job.instruction else [turn for old, new in examples for turn in (f"{order}\n\n{old}", new)]
    shared, sampler = job.begin_few_shot(turns, "").context, Sampler(config.TEMPERATURE)

    def reword(sentence: Sentence) -> Task[list[Edit]]:
        text = sentence.doc.text
        start = job.empty_draft(job.chat_context([*turns, f"{job.instruction or order}\n\n{text}"], shared))
        ceiling = 2 * len(job.model.encode(text)) + 10
        draft = yield from sample_answer(job, start, sampler, is_final=False, ceiling=ceiling)
        is_whole = draft.ending == "model" and "\n" not in draft.text
        return (
            list(edits_from(sentence, draft.text, config.INSTRUCTED * bool(job.instruction)))
            if is_whole
            else []
        )

    return [edit for found in (yield from together([*map(reword, sentences)])) for edit in found]


def edits_from(sentence: Sentence, wording: str, discount: float = 0.0) -> Iterator[Edit]:
    """The edits that a wording suggests: each place where it differs, and all of them together.

    A small model often gets one part of a sentence right and another wrong, so each is judged alone.
    """
    old, new = sentence.doc, parser().make_doc(wording)
    places = _differences(old, new)
    whole = [(places[0][0], places[-1][1], places[0][2], places[-1][3])] if len(places) > 1 else []
    for first, last, start, end in (*places, *whole):
        if first == len(old) or (last == len(old) and new[end - 1 : end].text != old[-1].text):
            continue  # it adds to the end, or loses the full stop
        edit = replacement(sentence, first, last, new[start:end].text, 0, "rewording")
        result = parser()(reworded(edit))
        lost, gained = changed_words(old, result)
        if keeps_claim(old, result):
            price = config.REWORDING + config.CHANGED_WORD * (len(lost) + len(gained)) - discount
            yield Edit(sentence, edit.start, edit.end, edit.new, price, "rewording")


def reworded(edit: Edit) -> str:
    """What a reader sees of an edit's sentence after the edit."""
    text, offsets = edit.sentence.doc.text, edit.sentence.offsets
    first, last = (sum(offset < at for offset in offsets) for at in (edit.start, edit.end))
    return text[:first] + edit.new + text[last:]


def _differences(old: Doc, new: Doc) -> list[tuple[int, int, int, int]]:
    """The token ranges in which two texts differ. Those with only a word between them are one."""
    places: list[tuple[int, int, int, int]] = []
    spelt = ([token.text.replace("’", "'") for token in doc] for doc in (old, new))
    for kind, first, last, start, end in SequenceMatcher(None, *spelt, autojunk=False).get_opcodes():  # type: ignore[call-overload]
        if kind != "equal" and places and first - places[-1][1] <= 1:
            places[-1] = (places[-1][0], last, places[-1][2], end)
        elif kind != "equal":
            places.append((first, last, start, end))
    return places
