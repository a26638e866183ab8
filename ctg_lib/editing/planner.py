"""Choosing the edits that bring a text to its length and style, and checking those that are chosen."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task
from ctg_lib.editing import config
from ctg_lib.editing.edits import LOSSY, Edit, edited
from ctg_lib.editing.fluency import surprises
from ctg_lib.editing.manuscript import Manuscript
from ctg_lib.editing.offers import miss
from ctg_lib.editing.proposals.rewordings import reworded
from ctg_lib.editing.references import find_references
from ctg_lib.editing.style_effects import Effect, drift_of, effects_of
from ctg_lib.landing import entailment
from ctg_lib.landing.knapsack import Item, cheapest
from ctg_lib.text.counting import count, count_characters

_RECOUNTS = 4


class Plan(NamedTuple):
    """A choice of edits, with the text that it gives and that text's drift from the style."""

    edits: list[Edit]
    text: str
    drift: np.ndarray


class Planner:
    """Holds the edits on offer for one job. Checking one takes a model, so that waits until it is chosen."""

    def __init__(self, job: Job, manuscript: Manuscript) -> None:
        self._job, self._source = job, manuscript.source
        references = list(find_references(manuscript))
        self._references = [own for own in references if own.is_certain]
        self._likely_references = [own for own in references if not own.is_certain]
        self._items: dict[Edit, Item] = {}
        self._effects: dict[Edit, Effect] = {}
        self._checked: set[Edit] = set()
        # The knapsack adds up words, or characters if only those are limited.
        self._in_characters = job.chars is not None and job.target.accepts_any
        self._target = job.chars if job.chars and self._in_characters else job.target

    def offer(self, edits: Iterable[Edit]) -> None:
        """Add edits to choose from."""
        edits = list(edits)
        for edit in edits:
            before, after = edit.in_context(self._source)
            gap = self._in_characters and edit.kind == "sentence"  # the space after it goes too
            lead = "x " * (edit.sentence.start > edit.sentence.block.start)  # or "4." might be a list's mark
            size = self._length(lead + after) - self._length(lead + before) - gap
            introduces = edit.kind in LOSSY and any(
                edit.start <= own.antecedent < edit.end <= own.mention for own in self._likely_references
            )
            price = edit.price + config.FIRST_MENTION * introduces
            self._items[edit] = Item(edit.start, edit.reach(self._source), size, price)
        self._effects |= zip(edits, effects_of(self._job, self._source, edits), strict=True)

    def plan(self) -> Task[Plan]:
        """The best plan whose edits all pass their checks: choose, check the new ones, and choose again."""
        while True:
            plan = self._best_plan()
            if not (unchecked := [edit for edit in plan.edits if edit not in self._checked]):
                return plan
            yield from self._check(unchecked)

    def _length(self, text: str) -> int:
        return count_characters(text) if self._in_characters else count(text, self._job.counter)

    def _check(self, edits: Sequence[Edit]) -> Task[None]:
        """Withdraw the edits that fail, and add the price of its surprise to each of the others."""
        self._checked.update(edits)
        # Both directions, so that a rewording neither adds a claim nor loses one.
        for is_forward in (True, False):
            asked = [edit for edit in edits if edit.kind == "rewording" and edit in self._items]
            pairs = [(edit.sentence.doc.text, reworded(edit)) for edit in asked]
            pairs = pairs if is_forward else [(new, old) for old, new in pairs]
            for edit, probability in zip(asked, entailment.entailment(pairs), strict=True):
                if probability < config.ENTAILMENT:
                    del self._items[edit]
        asked = [
            edit
            for edit in edits
            if edit in self._items and edit.kind not in ("split", "join", "explanation")
        ]
        for edit, nats in zip(asked, (yield from surprises(self._job, self._source, asked)), strict=True):
            item = self._items.pop(edit)
            if nats <= config.MOST_SURPRISE or edit.kind == "sentence":
                rate = config.DEPENDENCE if edit.kind == "sentence" else config.SURPRISE
                extra = rate * max(nats - config.TOLERATED_SURPRISE, 0)
                self._items[edit] = item._replace(price=item.price + extra)

    def _best_plan(self) -> Plan:
        """Search for the price of each attribute at which the cheapest edits also meet the style.

        These prices are Lagrange multipliers. Each moves in steps that double until its attribute
        overshoots, and then halve.
        """
        rates = np.zeros(len(drift_of(self._job, self._source)))
        steps = np.full_like(rates, self._job.target.aim / 100)
        signs, has_turned = np.zeros_like(rates), np.zeros_like(rates, dtype=bool)
        plans = []
        for _ in range(config.STYLE_ROUNDS):
            edits = self._choose(rates)
            text = edited(self._source, edits)
            plans.append(Plan(edits, text, drift := drift_of(self._job, text)))
            if is_near_enough(drift):
                break
            has_turned |= signs * drift < 0
            signs = np.sign(drift) * (abs(drift) > config.NEAR_ENOUGH)
            steps *= np.where(has_turned, 0.5, 1 + abs(signs))
            rates = rates + signs * steps
        return min(plans, key=self._rank)

    def _rank(self, plan: Plan) -> tuple[bool, int, float]:
        job = self._job
        off_style = np.maximum(abs(plan.drift) - config.NEAR_ENOUGH, 0).sum()
        price = sum(self._items[edit].price for edit in plan.edits)
        return (
            job.is_over_limit(count_characters(plan.text)),
            miss(job, plan.text),
            price + config.STYLE_WORD * job.target.aim * off_style,
        )

    def _choose(self, rates: np.ndarray) -> list[Edit]:
        """The cheapest edits that reach the length at these prices of style, and leave no dangling word."""
        target, length, recounts = self._target, self._length(self._source), 0
        offered = {
            edit: item._replace(price=item.price + self._effects[edit].price(rates))
            for edit, item in self._items.items()
        }
        while True:
            edits = list(offered)
            chosen = [
                edits[index]
                for index in cheapest(
                    list(offered.values()), target.low - length, (target.high or math.inf) - length
                )
            ]
            if faulty := self._dangling(chosen):
                offered = {edit: item for edit, item in offered.items() if edit not in faulty}
                continue
            # Sizes do not quite add up, as when a paragraph's break goes with its last sentence.
            error = (
                self._length(edited(self._source, chosen))
                - length
                - sum(offered[edit].size for edit in chosen)
            )
            if not error or recounts == _RECOUNTS:
                return chosen
            length, recounts = length + error, recounts + 1

    def _dangling(self, chosen: Sequence[Edit]) -> set[Edit]:
        """The chosen edits that delete something to which a remaining word refers."""
        deleting = np.full(len(self._source), -1)
        for index, edit in enumerate(chosen):
            if edit.kind in (*LOSSY, "emphasis"):
                deleting[edit.start : edit.end - len(edit.new)] = index
        found = (deleting[own.antecedent] for own in self._references if deleting[own.mention] < 0)
        return {chosen[index] for index in found if index >= 0}


def is_near_enough(drift: np.ndarray) -> bool:
    """Whether every attribute is near enough to its target."""
    return bool((abs(drift) <= config.NEAR_ENOUGH).all())
