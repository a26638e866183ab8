"""How much a sentence, or a part of one, matters to its text. An ordinary sentence has about 1."""

import math
from collections import Counter
from collections.abc import Iterable

import regex
from spacy.tokens import Span, Token

from ctg_lib.editing import config
from ctg_lib.editing.lexicon import CONTRASTS, NEGATIONS, words
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.protection import Protection, is_list_item
from ctg_lib.editing.syntax import SUBJECTS, child, is_content, is_name, is_number

_CAVEATS = NEGATIONS | CONTRASTS | words("unless except only limitation limitations caution warning")
_OBLIGATIONS = words("must should need needs please ought recommend ask deadline required")
_ELABORATION = regex.compile(
    r"\b(?:for (?:example|instance)|such as|including|also|in addition|in other words)\b", regex.IGNORECASE
)
# The cues by which an author marks a finding, a decision or the point of a story.
_CLAIM = regex.compile(
    r"\b(?:I|we)(?: \w+)? (?:argue|show|f[io]u?nd|conclude|propose|learn\w*|reali[sz]ed?|believe|think)\b"
    r"|\b(?:main|real|key|primary|central|point|problem|reason|agreed|decided|means"
    r"|suggest\w*|proposed|aims?|findings|results|set out|intention|indicates?|therefore)\b",
    regex.IGNORECASE,
)
_COURTESY = regex.compile(
    r"\bhope (?:that )?(?:you|this|all|everything|things|the)\b.*\b(?:well|good|great|lovely|nice|helps)\b"
    r"|\blook(?:ing)? forward\b|\bany (?:other |further )?questions\b"
    r"|^(?:thanks|thank you|many thanks)\b|\b(?:apologi[sz]e|sorry) for\b|\bhesitate\b|\bfeel free\b"
    r"|\bin advance\b|\bfor your (?:time|patience|understanding)\b",
    regex.IGNORECASE,
)


def _is_courtesy(span: Span) -> bool:
    """Whether words are only polite. With a figure or a name in them, they carry news as well."""
    return bool(_COURTESY.search(span.text)) and not any(is_number(own) or is_name(own) for own in span)


def _topics(tokens: Iterable[Token]) -> set[str]:
    return {token.lemma_.lower() for token in tokens if is_content(token) and not token.is_stop}


class Importance:
    """Rates the sentences of one text, by their place, their wording and how central their topics are.

    Attributes:
        lead: The sentence that says what the text is about, which is the first that is more than a courtesy.
    """

    def __init__(self, manuscript: Manuscript) -> None:
        self._manuscript = manuscript
        body = [
            own
            for own in manuscript.sentences
            if manuscript.protection[own.start : own.end].min() < Protection.FIXED
            and not _is_courtesy(own.doc[:])
        ]
        body = body or manuscript.sentences
        self.lead, self._last = next(iter(body), None), next(reversed(body), None)
        self._uses = Counter(topic for sentence in manuscript.sentences for topic in _topics(sentence.doc))

    def of(self, sentence: Sentence) -> float:
        """The importance of each word of a sentence."""
        if _is_courtesy(sentence.doc[:]):
            return config.COURTESY
        return (self._of_place(sentence) * self._of_wording(sentence.doc[:])) ** config.STEEPNESS

    def of_part(self, sentence: Sentence, part: Span) -> float:
        """The importance of each word of an aside or a clause, which takes some from its sentence's place."""
        return (
            config.COURTESY
            if _is_courtesy(part)
            else (math.sqrt(self._of_place(sentence)) * self._of_wording(part)) ** config.STEEPNESS
        )

    def _of_place(self, sentence: Sentence) -> float:
        block = sentence.block
        if sentence is self.lead:
            return config.LEAD
        if is_list_item(self._manuscript.document, block):
            return config.LIST_ITEM
        if sentence is self._last:
            return config.ENDS_TEXT
        if sentence.end == block.end:
            return 1.0
        return config.OPENS_PARAGRAPH if sentence.start == block.start else config.INSIDE_PARAGRAPH

    def _of_wording(self, span: Span) -> float:
        spelt, topics = {token.lower_ for token in span}, _topics(span)
        is_order = any(
            token.tag_ == "VB" and token.dep_ in ("ROOT", "conj") and child(token.head, *SUBJECTS) is None
            for token in span
        )
        figures = sum(
            is_number(token) and token.text not in "%$£€" and token.lower_ not in ("one", "first")
            for token in span
        )
        factors = (
            (config.CAVEAT, bool(spelt & _CAVEATS)),
            (config.INSTRUCTION, is_order or bool(spelt & _OBLIGATIONS) or "?" in spelt),
            (config.FIGURE, figures > 0),
            (
                config.FIGURE,
                figures > 1 and any(token.text in ("%", "=", "<") or token.is_currency for token in span),
            ),
            (config.FIGURE, span[0].text == "(" and figures > 0),
            (config.CLAIM, bool(_CLAIM.search(span.text))),
            (config.ELABORATION, bool(_ELABORATION.search(span.text))),
        )
        centrality = sum(self._uses[topic] > 1 for topic in topics) / max(len(topics), 1)
        return (0.8 + 0.5 * centrality) * math.prod(factor for factor, applies in factors if applies)
