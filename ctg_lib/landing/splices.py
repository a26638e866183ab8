"""Proposing splices: small changes inside a candidate that alter its length and leave its ending alone."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate, Splice, character_log_probs
from ctg_lib.landing.sampling import Goal, SentenceSampler
from ctg_lib.text.counting import count
from ctg_lib.text.document import LIST_MARK
from ctg_lib.text.phrases import missing_phrases
from ctg_lib.text.sentences import is_complete, sentence_spans

_LINE = regex.compile(rf"^(?P<mark>{LIST_MARK}|#+ )?(?P<body>.*\S)", regex.MULTILINE)


class Span(NamedTuple):
    """Where a sentence lies in a candidate. One that opens a list item or a heading holds the layout."""

    start: int
    end: int
    holds_layout: bool


def sentences_of(text: str, start: int = 0) -> list[Span]:
    """The sentences after `start`. A line without a full stop, such as a greeting, is one too."""
    return [
        Span(line.start("body") + first, line.start("body") + last, bool(line["mark"]) and not first)
        for line in _LINE.finditer(text, start)
        for first, last in sentence_spans(line["body"])
    ]


class Splicer:
    """Proposes the splices of one candidate."""

    def __init__(self, sampler: SentenceSampler, candidate: Candidate) -> None:
        self._sampler, self._job, self._candidate = sampler, sampler.job, candidate
        self._text, opening = candidate.text, candidate.opening
        replayed = sampler.replay(opening, self._text[len(opening.text) :])
        self._drafts = [
            draft for draft in replayed if self._text.startswith(draft.text) and not draft.undecoded
        ]
        self._spans = sentences_of(self._text, len(opening.text))
        self._whole = [span for span in self._spans if is_complete(self._text[span.start : span.end])]

    def deletions(self) -> Iterator[Splice]:
        """A splice that drops each sentence, except the first, the last and those that hold the layout."""
        for before, span, after in zip(self._spans, self._spans[1:], self._spans[2:], strict=False):
            if span.holds_layout or span not in self._whole or span == self._whole[0]:
                continue
            opens_line = "\n" in self._text[before.end : span.start]
            # The line break stays if the rest of the line does.
            is_followed = opens_line and "\n" not in self._text[span.end : after.start]
            start, end = (span.start, after.start) if is_followed else (before.end, span.end)
            yield Splice(start, end, "", np.zeros(0), self._draft_at(start), 0.0, config.DELETION_LOSS)

    def sample(self, forks: int, gap: int, insists: bool) -> Task[list[Splice]]:
        """Sample splices side by side, for a text that needs `gap` more words, or fewer if it is negative.

        If it `insists`, a sentence may not end before its goal. Otherwise that is only discouraged.
        """
        rng, spans = self._job.rng, self._whole or self._spans
        # New endings add only a few words each, so a wide gap needs new sentences.
        share = 0 if gap < config.SHORTEST_SENTENCE else min(gap / (4 * config.MOST_ADDED_WORDS), 0.75)
        places = rng.sample(self._whole, min(round(share * forks), len(self._whole)))
        sizes = [span.end - span.start for span in spans]
        endings = rng.choices(spans, sizes, k=forks - len(places)) if spans else []
        tasks = [
            *map(self._new_sentence, places),
            *(self._new_ending(span, gap, insists) for span in endings),
        ]
        if self._job.model.can_score_text:
            for phrase in missing_phrases(self._text, self._job.include):
                tasks += yield from self._phrase_forks(phrase, max(forks // 2, 1))
        return [splice for splice in (yield from together(tasks)) if splice]

    def with_seam_checked(self, splice: Splice) -> Task[Splice]:
        """The splice, charged for how much less likely it makes the next few tokens of the text."""
        model = self._job.model
        rest = self._text[splice.end :]
        following = rest.lstrip()
        if not (following and model.can_score_text):
            return splice
        # The white space may be one token with the full stop, so it is encoded with it.
        start, gap = splice.draft, rest[: len(rest) - len(following)]
        if "\n" in gap and start.previous and start.text.startswith(start.previous.text):
            ending = start.text[len(start.previous.text) :] + gap
            start, gap = self._sampler.replay(start.previous, ending)[-1], ""
        tokens = model.encode_continuation(gap + following[:200])[: config.SEAM_TOKENS]
        forced = yield from self._sampler.force(start, tokens)
        offset = len(self._text) - len(following) - len(gap)
        old = self._candidate.log_probs[offset : offset + len(forced.text) - len(start.text)].sum()
        loss = max(old - (forced.log_prob - start.log_prob), 0)
        return splice._replace(seam_loss=splice.seam_loss + loss)

    def _draft_at(self, offset: int) -> Draft:
        """The draft of the text up to a character, which may lie inside a token."""
        draft = self._drafts[bisect_right(self._drafts, offset, key=lambda own: len(own.text)) - 1]
        return self._sampler.replay(draft, self._text[len(draft.text) : offset])[-1]

    def _word_ends(self, span: Span) -> list[Draft]:
        """The drafts inside a sentence that end a word, without its punctuation."""
        inside = (pair for pair in pairwise(self._drafts) if span.start < len(pair[0].text) < span.end - 1)
        return [
            draft
            for draft, following in inside
            if draft.text[-1].isalnum() and (draft.ends_word(following) or following.text.endswith(","))
        ]

    def _new_sentence(self, after: Span) -> Task[Splice | None]:
        start = self._draft_at(after.end)
        splice = yield from self._fork(start, start, after.end)
        return splice if splice and (start.is_unspaced or splice.text.startswith(" ")) else None

    def _new_ending(self, span: Span, gap: int, insists: bool) -> Task[Splice | None]:
        """Sample the end of a sentence again, steering it to a length that would narrow the gap."""
        rng, length = self._job.rng, count(self._text[span.start : span.end], self._job.counter)
        fewest = min(max(config.SHORTEST_SENTENCE, length // 2) - length, 0)
        wanted = gap if rng.random() < 0.5 else rng.randint(min(gap, 0) - 2, max(gap, 0) + 2)
        change = min(max(wanted, fewest), config.MOST_ADDED_WORDS)
        end = self._draft_at(span.end).words
        keep = min(end + change, end - 1) - rng.randint(*config.REWIND)
        earlier = [draft for draft in self._word_ends(span) if draft.words <= keep]
        start = earlier[-1] if earlier else self._draft_at(len(self._text[: span.start].rstrip(" ")))
        return (yield from self._fork(start, start, span.end, Goal(end + change, insists)))

    def _phrase_forks(self, phrase: str, forks: int) -> Task[list[Task[Splice | None]]]:
        """Forks that each begin with a required phrase, at the places where the model finds it likeliest."""
        places = [(draft, span) for span in self._whole or self._spans for draft in self._word_ends(span)]
        if not places:
            return []
        tokens = self._job.model.encode_continuation(phrase if places[0][0].is_unspaced else f" {phrase}")
        self._job.usage.inserted += len(places)
        first = (yield [draft.context for draft, _ in places])[:, tokens[0]]

        def fork(start: Draft, span: Span) -> Task[Splice | None]:
            forced = yield from self._sampler.force(start, tokens)
            return (yield from self._fork(start, forced, span.end))

        return [fork(*places[index]) for index in np.argsort(-first)[:forks]]

    def _fork(self, start: Draft, begun: Draft, end: int, goal: Goal | None = None) -> Task[Splice | None]:
        """Finish the sentence of `begun`, as a splice for the text between `start` and `end`."""
        limit = goal.words + config.MOST_ADDED_WORDS if goal else begun.words + config.LONGEST_SPLICE
        if not (sentence := (yield from self._sampler.sentence(begun, limit, goal))):
            return None
        whole, offset = sentence.draft.finish(None).text, len(start.text)
        new, is_last = whole[offset:], end == len(self._text)
        if "\n" in new or new == self._text[offset:end] or not whole.startswith(start.text):
            return None
        if not (is_complete(whole) or (is_last and not self._whole)):
            return None
        log_probs = character_log_probs(sentence.draft, start, len(whole))[offset:]
        draft = self._sampler.replay(start, new)[-1]
        return Splice(offset, end, new, log_probs, draft, sentence.stop_probability, config.SPLICE_LOSS)
