"""Syntactic complexity, after Lu's L2SCA: its patterns over constituents, approximated on dependencies."""

from spacy.tokens import Doc, Token

_FINITE = {"VBD", "VBP", "VBZ", "MD"}
_AUXILIARY = {"aux", "auxpass"}
_SUBJECT = {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"}
_NOUN_MODIFIER = {"amod", "poss", "prep", "relcl", "acl", "appos"}


def _has_child(token: Token, relations: set[str]) -> bool:
    return any(child.dep_ in relations for child in token.children)


def _heads_verb_group(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX") and token.dep_ not in _AUXILIARY


def _is_clause(token: Token) -> bool:
    """A subject with a finite verb. As in L2SCA, a lone command or fragment counts too."""
    if token.dep_ == "ROOT":
        return any(character.isalnum() for character in token.sent.text)
    group = [token, *(child for child in token.children if child.dep_ in _AUXILIARY)]
    return _heads_verb_group(token) and _has_child(token, _SUBJECT) and any(v.tag_ in _FINITE for v in group)


def _is_main(token: Token) -> bool:
    """Whether the token is the root or level with it."""
    while token.dep_ != "ROOT":
        first, last = sorted((token.i, token.head.i))
        # The parser hangs the first half of "It rained; we left" under the second.
        is_spliced = token.dep_ == "ccomp" and any(t.text == ";" for t in token.doc[first:last])
        if token.dep_ not in ("conj", "parataxis") and not is_spliced:
            return False
        token = token.head
    return True


def _is_verb_phrase(token: Token) -> bool:
    """Finite or not. Verbs that share a subject are one phrase, and a bare participle is none."""
    if not _heads_verb_group(token) or token.dep_ in ("amod", "compound", "prep"):
        return False
    if token.dep_ == "acl":
        return _has_child(token, _AUXILIARY | _SUBJECT)
    return token.dep_ != "conj" or _has_child(token, _SUBJECT)


def _heads_coordination(token: Token) -> bool:
    """Whether a conjunction on the token joins phrases, and not clauses."""
    joined = [child for child in token.children if child.dep_ == "conj"]
    return _has_child(token, {"cc"}) and any(not _is_clause(other) for other in joined)


def _is_complex_nominal(token: Token) -> bool:
    """A modified noun, a clause in a noun's place, or a gerund or infinitive as subject."""
    if token.pos_ in ("NOUN", "PROPN", "PRON"):
        return token.dep_ != "compound" and _has_child(token, _NOUN_MODIFIER)
    is_complement = token.dep_ in ("ccomp", "pcomp") and _is_clause(token) and not _is_main(token)
    return is_complement or token.dep_ in ("csubj", "csubjpass")


def syntactic_attributes(doc: Doc) -> dict[str, float]:
    """Return the counts of clauses, T-units and phrases in a parsed text."""
    clauses = [token for token in doc if _is_clause(token)]
    main = {token.i for token in clauses if _is_main(token)}
    dependent = [token for token in clauses if token.i not in main]
    owners = {next((above.i for above in token.ancestors if above.i in main), None) for token in dependent}
    return {
        "clauses": len(clauses),
        "dependent_clauses": len(dependent),
        "t_units": len(main),
        "complex_t_units": len(owners - {None}),
        "verb_phrases": sum(map(_is_verb_phrase, doc)),
        "coordinate_phrases": sum(map(_heads_coordination, doc)),
        "complex_nominals": sum(map(_is_complex_nominal, doc)),
    }
