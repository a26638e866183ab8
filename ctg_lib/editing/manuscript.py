"""The text that is being edited: its sentences, each with its parse and its place in the source."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from spacy.tokens import Doc, Token

from ctg_lib.editing.protection import Protection, protection_of
from ctg_lib.text.attributes.resources import parser
from ctg_lib.text.document import Block, Document
from ctg_lib.text.prose import SEEN, find_sentences

_CONTRACTION = regex.compile(
    r"\w(?:n['’]t|['’](?:m|re|ve|ll|d))\b|\b(?:it|that|there|let)['’]s\b", regex.IGNORECASE
)
_LONGEST_PARSE = 1500  # characters; a longer sentence is left as it is, since parsing it takes too long
_UNBROKEN = regex.compile(r"\S{60,}")


@dataclass(frozen=True, eq=False)
class Sentence:
    """One sentence of a paragraph or a list item, at `source[start:end]`.

    Attributes:
        doc: The parse of what a reader sees of it. Code and addresses are replaced by a name such as "Zaaa".
        offsets: The place in the source of each character of `doc.text`.
    """

    block: Block
    start: int
    end: int
    doc: Doc
    offsets: list[int]

    def start_of(self, token: Token) -> int:
        return self.offsets[token.idx]

    def end_of(self, token: Token) -> int:
        return self.offsets[token.idx + len(token) - 1] + 1

    @cached_property
    def words(self) -> list[Token]:
        """The tokens that are not punctuation."""
        return [token for token in self.doc if not token.is_punct and not token.is_space]

    @cached_property
    def root(self) -> Token | None:
        """The main verb, or None if the parser did not find just one clause at the top."""
        roots = [token for token in self.doc if token.dep_ == "ROOT"]
        return roots[0] if len(roots) == 1 and roots[0].pos_ in ("VERB", "AUX") else None


@dataclass(frozen=True, eq=False)
class Manuscript:
    """A parsed text, with the `Protection` of each of its characters."""

    document: Document
    sentences: list[Sentence]
    protection: np.ndarray

    @classmethod
    def parse(cls, source: str, keep: Iterable[str] = ()) -> "Manuscript":
        """Parse a text. No edit will touch the phrases in `keep`."""
        document = Document.parse(source)
        shown = list(document.masked)
        opaque = [markup[1:] for markup in document.markup if markup.kind in ("code", "address")]
        for start, end in (*opaque, *(found.span() for found in _UNBROKEN.finditer(document.masked))):
            shown[start:end] = "Z" + "a" * (end - start - 1)
        masked, found = "".join(shown), []
        for block in document.blocks:
            for start, end in find_sentences(document, block) if block.kind == "paragraph" else ():
                seen = list(SEEN.finditer(masked, start, end))
                seen = seen[bool(seen and seen[0]["space"]) :]
                if 0 < len(seen) <= _LONGEST_PARSE:
                    text = "".join(" " if own["space"] else own[0] for own in seen)
                    found.append((text.rstrip(), (block, start, end, [own.start() for own in seen])))
        sentences = [Sentence(*own[:3], doc, own[3]) for doc, own in parser().pipe(found, as_tuples=True)]
        return cls(document, [own for own in sentences if own.words], protection_of(document, keep))

    @property
    def source(self) -> str:
        return self.document.source

    def protection_in(self, start: int, end: int) -> int:
        """The strongest protection in a span. An empty span has what its two neighbours share."""
        if start == end:
            return int(min(self.protection[start - 1], self.protection[start]))
        return int(self.protection[start:end].max())

    @cached_property
    def is_informal(self) -> bool:
        """Whether the author uses contractions outside quotations, so that an edit may use them too."""
        found = _CONTRACTION.finditer(self.source)
        return any(self.protection[own.start()] == Protection.FREE for own in found)

    @cached_property
    def apostrophe(self) -> str:
        """The apostrophe that the author types."""
        return "’" if "’" in self.source else "'"
