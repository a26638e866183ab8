"""Paraphrasing one passage at as many lengths as the model can find."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.editing import config, retention
from ctg_lib.editing.passages import Passage
from ctg_lib.landing.rewards.length import LengthReward
from ctg_lib.landing.search import Landing
from ctg_lib.landing.sentence_sampler import SentenceSampler
from ctg_lib.markergen.prompts import templates_for
from ctg_lib.text.counting import count
from ctg_lib.text.sentences import is_complete
from ctg_lib.text.targets import Target

_SAMPLER = Sampler(config.TEMPERATURE, config.MIN_P)
_SCORED_CHARACTERS = 500  # of a long passage, since every token scored holds a row of logits
_LAST_RESORT = -1000.0  # the score of dropping what is not prose

type BestByLength = Mapping[int, tuple[float, str]]  # the best of each length, with its score


class Paraphrases:
    """The scored options for one passage: its paraphrases, itself, one of its sentences, or nothing."""

    def __init__(self, job: Job, passage: Passage, ratio: float, is_lead: bool) -> None:
        self.passage, self._words = passage, max(count(passage.text, job.counter), 1)
        self.share = max(round(ratio * self._words), 1)
        self.best_by_length: dict[int, tuple[float, str]] = {}
        self.scores: dict[str, float] = {}  # every option, with its score
        self._job = replace(job, target=Target.parse(self.share), style={}, chars=None)
        self._templates, self._is_growing = templates_for(passage.text), ratio > 1
        self.few_shot_prompt, self.reward = (
            self._templates.resizing[self._is_growing],
            LengthReward(self._job),
        )
        self._weight = config.LEAD_WEIGHT if is_lead else 1.0
        for text in (passage.text, *(() if self._is_growing else ("", *passage.sentences))):
            self._add_option(text)
        if passage.is_fixed and config.SUMMARY_RATIO < ratio <= 1 and "" in self.scores:
            self.best_by_length[0] = _LAST_RESORT, ""
            self.scores[""] = _LAST_RESORT

    def sample(self) -> Task[None]:
        """Sample more paraphrases, and add those that invent no fact."""
        instruction, examples = self.few_shot_prompt

        def request(text: str, words: int) -> str:
            return f"{text}\n\n{self._templates.fill(instruction, Target.parse(words))}"

        source, sampler = self.passage.text, SentenceSampler(self._job, _SAMPLER, reward=self.reward)
        turns = [turn for old, new in examples for turn in (request(old, count(new)), new)]
        start = self._job.begin_few_shot(turns, request(source, self.share))
        forks = yield from together([self._fork(sampler, start) for _ in range(config.FORKS)])
        shown = " ".join(new for _, new in examples)
        texts = {text for fork in forks for text in fork if not retention.invents_fact(source, text, shown)}
        # Read without its source, a paraphrase that drops an article or garbles a clause is surprising.
        blank = self._job.begin(self._templates.anything)
        opening = source[:_SCORED_CHARACTERS]
        nats = -(yield from sampler.force(blank, opening)).log_prob * len(source) / len(opening)
        for text in sorted(texts - {source}):
            ratio = count(text, self._job.counter) / self._words
            usual = nats * (min(2 * ratio, (1 + ratio) / 2) if ratio < 1 else ratio)
            self._add_option(text, max(-(yield from sampler.force(blank, text)).log_prob - usual, 0))

    def land(self, landing: Landing, words: int) -> Task[None]:
        """Use landing to add a paraphrase of exactly that many words."""
        prompt = f"{self.passage.text}\n\n{self._templates.retell[words > self._words]}"
        target = Target.parse(max(words - count(self.passage.in_place(""), self._job.counter), 1))
        for _ in range(config.LANDING_ATTEMPTS):
            landed = yield from landing(replace(self._job, prompt=prompt, target=target))
            if not retention.invents_fact(self.passage.text, landed.text):
                return self._add_option(landed.text)
        return None

    def _fork(self, sampler: SentenceSampler, draft: Draft) -> Task[list[str]]:
        """Sample one paraphrase, and return its text at every end of a sentence."""
        limit = min(max(2 * self.share, self._words + 5), config.LONGEST_FORK_WORDS)
        texts = []
        while (candidate := (yield from sampler.sentence(draft, limit))) and is_complete(
            candidate.draft.text
        ):
            draft = candidate.draft
            texts.append(" ".join(draft.finish(None).text.split()))
            if draft.words >= self.share or (candidate.stop_probability > 0.5 and not self._is_growing):
                break
        return texts

    def _add_option(self, text: str, excess_nats: float = 0.0) -> None:
        """Score an option by what it keeps, less penalties for an uneven length and for disfluency."""
        if not self.passage.allows(text):
            return
        words = count(self.passage.in_place(text), self._job.counter) if text else 0
        flaws = config.UNEVEN_LENGTH_PENALTY * (
            words - self.share
        ) ** 2 / self.share + config.DISFLUENCY_PENALTY * float(excess_nats)
        score = self._weight * retention.retention_score(self.passage.text, text) - flaws
        self.scores[text] = score
        self.best_by_length[words] = max(self.best_by_length.get(words, (score, text)), (score, text))


def to_reword(parts: Sequence[Paraphrases]) -> list[Paraphrases]:
    """The parts to paraphrase, or the longest if all are fixed. The last is the best one to land."""
    prose = [part for part in parts if not part.passage.is_fixed]
    longest = max(parts, key=lambda part: (not part.passage.is_verbatim, part.share))
    return sorted(prose, key=lambda part: not part.passage.protected) or [longest]
