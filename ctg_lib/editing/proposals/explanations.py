"""Sentences that explain a hard term, for a text that is being made easier. The term itself always stays."""

from collections import Counter
from collections.abc import Iterator

import regex
from spacy.tokens import Token
from wordfreq import zipf_frequency

from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.references import follows_on
from ctg_lib.editing.syntax import child, is_name, is_number, text_at
from ctg_lib.landing import entailment
from ctg_lib.text.attributes.resources import ages_of_acquisition, parser

_QUESTION = '{}\n\nIn a few easy words, what does "{}" mean here?'
_EXAMPLES = (
    _QUESTION.format("The glacier has shrunk since the last survey.", "glacier"),
    "A glacier is a huge, slow river of ice.",
    _QUESTION.format("Erosion has worn the cliffs away.", "erosion"),
    "Erosion is the wearing away of land.",
)
_AGE_AT_GRADE_ZERO = 6
_RARE = 3.7  # on the Zipf scale
_LONGEST, _MOST_TOKENS = 13, 25  # words, and tokens


def explanations(job: Job, manuscript: Manuscript, grade: float) -> Task[list[Edit]]:
    """An added sentence for each hard term on whose meaning the model agrees with itself."""
    terms = list(_hard_terms(manuscript, grade))[: config.EXPLANATIONS]
    found = yield from together([_explain(job, *pair) for pair in terms])
    edits = []
    for (sentence, _), text in zip(terms, found, strict=True):
        following = manuscript.sentences[manuscript.sentences.index(sentence) + 1 :][:1]
        # Put before "It" or "This", the new sentence would become what that word refers to.
        if (
            text
            and sentence.doc[-1].text == "."
            and all(follows_on(own, sentence) is None for own in following)
        ):
            edits.append(
                Edit(sentence, sentence.end, sentence.end, f" {text}", config.EXPLANATION, "explanation")
            )
    return edits


def _hard_terms(manuscript: Manuscript, grade: float) -> Iterator[tuple[Sentence, Token]]:
    """The first use of each rare noun that recurs, is learnt after that grade, and is not yet explained."""
    nouns = [
        (own, token)
        for own in manuscript.sentences
        for token in own.words
        if token.pos_ == "NOUN" and token.is_alpha
    ]
    uses = Counter(token.lemma_ for _, token in nouns)
    for sentence, token in nouns:
        age = ages_of_acquisition().get(token.lemma_, float("inf"))
        is_hard = (
            age > grade + _AGE_AT_GRADE_ZERO
            and max(zipf_frequency(own, "en") for own in (token.lemma_, token.text)) < _RARE
        )
        is_explained = child(token, "appos") is not None or bool(
            {"called", "known"} & {text_at(token, -step) for step in (1, 2, 3)}
        )
        is_whole = token.dep_ != "compound" and "-" not in (text_at(token, -1), text_at(token, 1))
        if uses.pop(token.lemma_, 0) > 1 and is_hard and is_whole and not is_explained and not is_name(token):
            yield sentence, token


def _explain(job: Job, sentence: Sentence, term: Token) -> Task[str]:
    """The model's likeliest definition, if it has the right form and a second attempt entails it. Else ""."""
    start = job.begin_few_shot(_EXAMPLES, _QUESTION.format(sentence.doc.text, term.lemma_))
    first, second = yield from together(
        [
            sample_answer(job, start, Sampler(temperature), is_final=False, ceiling=_MOST_TOKENS)
            for temperature in (0, 0.7)
        ]
    )
    form = rf"(?:An? )?(?:{term.lemma_}|{term.text}) (?:is|are) [\w ,'-]+\."
    doc = parser()(first.text)
    is_plain = len(doc) <= _LONGEST + 1 and not any(is_name(own) or is_number(own) for own in doc[1:])
    if not (is_plain and regex.fullmatch(form, first.text, regex.IGNORECASE)):
        return ""
    return first.text if entailment.entailment([(second.text, first.text)])[0] >= config.ENTAILMENT else ""
