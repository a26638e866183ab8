"""Choosing the splices that bring a candidate to its length at the least loss of reward."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate, Splice
from ctg_lib.landing.knapsack import Item, cheapest
from ctg_lib.landing.rewards.base import total_reward
from ctg_lib.landing.rewards.length import Characters, Length
from ctg_lib.landing.sampling import SentenceSampler
from ctg_lib.landing.splices import Splicer
from ctg_lib.text.language import characters_in_a_word


class Offer(NamedTuple):
    """A splice, with the change that it makes to the length and the reward that it loses."""

    splice: Splice
    size: int
    price: float
    is_checked: bool


class SplicePlanner:
    """Gathers splices for one candidate over the rounds, and combines them into new candidates."""

    def __init__(self, sampler: SentenceSampler, candidate: Candidate) -> None:
        job = self._job = sampler.job
        biasing = [reward for reward in sampler.rewards if reward.biases_splices]
        self._candidate, self._splicer = candidate, Splicer(replace(sampler, rewards=biasing), candidate)
        has_leeway = job.target.low != job.target.high and job.target.accepts(candidate.words)
        self._measure = Characters() if job.chars and has_leeway else Length()
        self._target, self._size = self._measure.target(job), self._measure.size(candidate)
        # The knapsack sees to the length, so that a price is all the other rewards.
        self._rewards = [reward for reward in sampler.rewards if type(reward) is not type(self._measure)]
        self.rounds = 0
        self.offers: dict[tuple[int, int, str], Offer] = {}
        self._add(list(self._splicer.deletions()), is_checked=False)

    def search(self, forks: int) -> Task[list[Candidate]]:
        """Sample more splices, and return the candidates that the cheapest choices of them make."""
        gap = 0 if self._target.accepts(self._size) else self._target.aim - self._size
        if isinstance(self._measure, Characters):
            gap = round(gap / characters_in_a_word(self._job.prompt))
        self._add((yield from self._splicer.sample(forks, gap, insists=self.rounds > 0)), is_checked=False)
        self.rounds += 1
        # A check costs a pass of the model, so only a splice that would be used gets one.
        while unchecked := [offer.splice for offer in self._plan() if not offer.is_checked]:
            self._add((yield from self._checked(unchecked)), is_checked=True)
        # The prices of splices only roughly add up, so other plans are tried too, with noise on the prices.
        plans = [self._plan(), *(self._plan(noise=1.0) for _ in range(config.PLANS - 1))]
        unchecked = list(
            {_key(o.splice): o.splice for plan in plans for o in plan if not o.is_checked}.values()
        )
        self._add((yield from self._checked(unchecked)), is_checked=True)
        return [
            self._candidate.with_splices([self.offers[_key(offer.splice)].splice for offer in plan])
            for plan in plans
        ]

    def _checked(self, splices: Sequence[Splice]) -> Task[list[Splice]]:
        return together([self._splicer.with_seam_checked(splice) for splice in splices])

    def _add(self, splices: Sequence[Splice], is_checked: bool) -> None:
        rewards = [reward for reward in self._rewards if is_checked or not reward.is_slow]
        before = total_reward(rewards, self._job, self._candidate) if splices else 0
        for splice in splices:
            if is_checked or _key(splice) not in self.offers:
                spliced = self._candidate.with_splices([splice])
                price = before - total_reward(rewards, self._job, spliced)
                size = self._measure.size(spliced) - self._size
                self.offers[_key(splice)] = Offer(splice, size, price, is_checked)

    def _plan(self, noise: float = 0.0) -> list[Offer]:
        """The cheapest offers that do not overlap and that reach the target, or come closest to it."""
        offers = [offer for offer in self.offers.values() if offer.price <= config.MAX_SPLICE_PRICE]
        items = []
        for splice, size, price, _ in offers:
            # With the character after it, a splice excludes its neighbours, which were sampled without it.
            spread = noise * (1 + abs(price)) * self._job.rng.expovariate(1) if noise else 0
            items.append(Item(splice.start, splice.end + 1, size, price + spread))
        low, high = self._target.low - self._size, (self._target.high or math.inf) - self._size
        return [offers[index] for index in cheapest(items, low, high)]


def _key(splice: Splice) -> tuple[int, int, str]:
    return splice.start, splice.end, splice.text
