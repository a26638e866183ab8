"""Questions about a dependency parse that several kinds of edit ask. The labels are spaCy's for English."""

from spacy.tokens import Span, Token

from ctg_lib.editing.lexicon import CONDITIONS, NEGATIONS, words

SUBJECTS = ("nsubj", "nsubjpass", "expl", "csubj", "csubjpass")
AUXILIARIES = ("aux", "auxpass")
FINITE = ("VBD", "VBP", "VBZ", "MD")
SUBJECT_PRONOUNS = words("i we you he she they it")
# The verbs after which "that" may be left out, or put back.
REPORTING_VERBS = words(
    """say think know believe hope feel find show suggest realize realise mean notice remember decide learn
    expect suppose guess hear see understand agree admit insist claim assume discover imagine suspect worry
    promise tell confirm ensure explain argue warn forget recommend doubt swear pretend wish"""
)
THINGS = words(
    """tool program script command app system model method study paper article report project plan device
    machine file function library server service process algorithm approach policy law bill building"""
)
_PEOPLE = words(
    """people person man woman child adult patient student pupil participant respondent resident tenant worker
    employee colleague friend neighbour neighbor parent mother father teacher nurse doctor driver
    owner customer
    user reader member volunteer visitor officer farmer teenager kid boy girl uncle aunt brother sister"""
)


def child(token: Token, *labels: str) -> Token | None:
    """The first of a token's dependents that has one of these labels."""
    return next((own for own in token.children if own.dep_ in labels), None)


def phrase_of(token: Token) -> Span:
    """A token with all that depends on it."""
    return token.doc[token.left_edge.i : token.right_edge.i + 1]


def text_at(token: Token, step: int) -> str:
    """The lower-case text of the token so many places away, or "" beyond the sentence."""
    return token.nbor(step).lower_ if 0 <= token.i + step < len(token.doc) else ""


def finite_verb(verb: Token) -> Token | None:
    """The word that carries a verb's tense, which is its first auxiliary or itself. None if it has none."""
    first = next((own for own in verb.lefts if own.dep_ in AUXILIARIES), verb)
    return first if first.tag_ in FINITE else None


def is_past(verb: Token) -> bool:
    """Whether a verb is in the past tense."""
    tensed = finite_verb(verb)
    return tensed is not None and tensed.tag_ == "VBD"


def is_clause(verb: Token) -> bool:
    """Whether a verb has its own subject and a tense, so that it could be a sentence."""
    return verb.pos_ in ("VERB", "AUX") and None not in (child(verb, *SUBJECTS), finite_verb(verb))


def is_in_scope(token: Token) -> bool:
    """Whether a negation, a condition or a word such as "all" governs a token.

    There, saying less claims more: "not in immediate danger" does not mean "not in danger".
    """
    for head in (token, *token.ancestors):
        near = [head, *head.children]
        near += [own for noun in head.children if noun.dep_ in SUBJECTS for own in noun.children]
        if any(own.lower_ in NEGATIONS or own.lower_ in CONDITIONS for own in near):
            return True
        if head.dep_ == "conj" and is_clause(head):
            return False
    return False


def is_first_word(token: Token) -> bool:
    """Whether no word comes before a token in its sentence, or a colon comes just before it."""
    return not any(own.is_alpha for own in token.doc[: token.i]) or text_at(token, -1) == ":"


def is_name(token: Token) -> bool:
    """Whether a token is a proper name, or has a capital that the start of a sentence does not explain."""
    start = 1 if is_first_word(token) else 0
    has_capital = token.text[start:] != token.lower_[start:]
    return token.text != "I" and (has_capital or (token.pos_ == "PROPN" and token.text != token.lower_))


def is_person(noun: Token) -> bool:
    """Whether a noun is known to name a person, and so takes "who"."""
    return noun.ent_type_ == "PERSON" or noun.lemma_ in _PEOPLE


def is_number(token: Token) -> bool:
    """Whether a token is a number, in digits or in words, or a sign that belongs to one."""
    return token.like_num or token.is_currency or any(own.isdigit() or own in "%<>=±" for own in token.text)


def is_content(token: Token) -> bool:
    """Whether a token is a noun, an adjective, an adverb or a full verb."""
    return token.pos_ in ("NOUN", "PROPN", "VERB", "ADJ", "ADV") and token.is_alpha


def lowered(span: Span) -> str:
    """A phrase as it is written inside a sentence, without a capital that only the start gave it."""
    return span.text if is_name(span[0]) or span[0].text == "I" else span.text[0].lower() + span.text[1:]


def pronoun_for(subject: Token) -> str:
    """The pronoun that can repeat a subject, or "" if that would take a guess at a person's gender."""
    if subject.lower_ in SUBJECT_PRONOUNS:
        return "I" if subject.lower_ == "i" else subject.lower_
    is_plain = child(subject, "conj", "nummod") is None and subject.left_edge.lower_ in (
        "the",
        "these",
        "our",
        "my",
        subject.lower_,
    )
    if (
        subject.tag_ == "NN"
        and subject.lemma_ in THINGS
        and subject.left_edge.lower_ in ("the", "this", "our", "my")
    ):
        return "it"
    return "they" if subject.tag_ == "NNS" and is_plain else ""


def shares_subject(verb: Token) -> bool:
    """Whether a verb is the second of two with one subject, and not an order or the last of a list."""
    start = verb.left_edge
    between = verb.doc[verb.head.i : max(start.i - 2, verb.head.i)]
    is_next = start.pos_ in ("VERB", "AUX", "ADV") and start.nbor(-1).dep_ == "cc"
    return is_next and child(verb, "intj") is None and all(own.text != "," for own in between)
