"""One round of landing, step by step: its drafts, the forks of one candidate, and the splices it chose."""

from collections.abc import Iterable, Sequence

from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.planning import Offer
from ctg_lib.text.changes import Change, diff
from ctg_study.explorers.figure import Explorer, Node, Slider, element
from ctg_study.explorers.parts import changed_passage, note, passage


def landing_explorer(
    candidates: Sequence[Candidate], base: Candidate, offers: Iterable[Offer], spliced: Candidate, target: int
) -> Explorer:
    """A slider over the steps of one round of the search.

    Args:
        candidates: Those of the round's drafts, with one for the end of each sentence.
        base: The candidate that was spliced.
        offers: The splices that were proposed for it.
        spliced: The candidate that the cheapest choice of splices made.
        target: The number of words that was asked for.
    """
    drafts = [own for own in candidates if not any(_extends(other, own) for other in candidates)]
    splices = sorted(offers, key=lambda offer: (offer.splice.start, offer.size))
    steps = {f"draft {n} of {len(drafts)}": _draft_view(own, candidates) for n, own in enumerate(drafts, 1)}
    steps["the candidate to splice"] = [
        note(f"This is the best candidate that is not yet exact. {_length(base, target)}"),
        passage(base.text),
    ]
    steps |= {f"splice {n} of {len(splices)}": _splice_view(own, base) for n, own in enumerate(splices, 1)}
    steps["the result"] = [
        note(f"This is the text after the cheapest choice of splices. {_length(spliced, target)}"),
        changed_passage(base.text, diff(base.text, spliced.text)),
    ]
    title = f"One round of landing, with a target of {target} words"
    return Explorer(title, [Slider("Step", list(steps))], list(steps.values()))


def _extends(longer: Candidate, shorter: Candidate) -> bool:
    return longer.text != shorter.text and longer.text.startswith(shorter.text)


def _words(number: int) -> str:
    return f"{number} word{'s' * (number != 1)}"


def _length(candidate: Candidate, target: int) -> str:
    gap = target - candidate.words
    verdict = f"{abs(gap)} too {'few' if gap > 0 else 'many'}" if gap else "exactly the target"
    return f"It has {_words(candidate.words)}, which is {verdict}."


def _draft_view(draft: Candidate, candidates: Sequence[Candidate]) -> list[Node]:
    """A draft with the length and the stop probability after each of its sentences."""
    pieces: list[Node] = []
    done = 0
    for own in sorted((c for c in candidates if draft.text.startswith(c.text)), key=lambda c: len(c.text)):
        label = f"[{_words(own.words)}, P(stop) {own.stop_probability:.2f}]"
        pieces += [f"{own.text[done:]} ", element("small", label, class_="explorer-tag")]
        done = len(own.text)
    return [
        note(f"The model wrote a draft of {_words(draft.words)}. Each bracket marks the end of a candidate."),
        passage(*pieces),
    ]


def _splice_view(offer: Offer, base: Candidate) -> list[Node]:
    splice = offer.splice
    if not splice.text:
        action = "This splice drops a sentence"
    elif splice.start == splice.end:
        action = "This fork adds a sentence"
    else:
        action = "This fork ends a sentence in another way"
    verdict = " That price is too high for it to be used." if offer.price > config.MAX_SPLICE_PRICE else ""
    return [
        note(f"{action}. Its size is {offer.size:+d}, and its price is {offer.price:.1f}.{verdict}"),
        changed_passage(base.text, [Change(splice.start, splice.end, splice.text)]),
    ]
