"""Finding the markup inside a block of Markdown, with its place in the source.

Every pattern is bounded or stops at its own next opening, so the time is linear in the text.
"""

import html
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import regex
from markdown_it.common.html_blocks import block_names

HIDDEN = "\0"
LINE_START = r"(?<![^\r\n])(?!(?<=\r)\n)"
LIST_NUMBER = r"[ \t>#*_+•-]*+\d{1,3}[.)][*_]*+"
# A hyphen that joins two lines, unlike the first in "pre- and post-war" or one that ends an address.
LINE_END_HYPHEN = r"[-\u00ad][ \t]?(?:\r\n?|\n)[ \t]*+(?=\p{L})(?!(?:and|or)\s|https?:)"
COMMENT = r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
NOTE_MARK = r"\[(?:\^[\w-]{1,50}|\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,20})\]"
ADDRESS = (
    r"(?:https?://|www\.)[!\#-;=?-~]*[A-Za-z0-9/]"
    r"|(?<![\w.+-])[A-Za-z0-9_.+-]{1,64}+@[A-Za-z0-9-]++\.[A-Za-z0-9.-]*[A-Za-z]"
)

type MarkupKind = (
    Literal["mark", "emphasis", "escape", "entity", "hyphenation"]  # layout, which an edit may change
    | Literal["link", "note", "citation", "comment", "tag", "code", "address"]
)

# Only real elements are tags, so "<your name>" and "List<String>" stay text.
_BLOCK_TAGS = "|".join([*block_names, "br", "pre"])
_INLINE_TAGS = "a|abbr|b|cite|code|del|em|font|i|img|ins|kbd|mark|q|s|small|span|strong|sub|sup|u"
_ATTRIBUTES = r"""(?:\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)){0,20}\s*+/?>"""
_TITLE = r"""(?:\s++(?:"[^"]{0,500}+"|'[^']{0,500}+'))?"""
_DESTINATION = r"(?:<[^<>\n]*+>|(?:[^()\s]++|\([^()\s]*+\)){0,20}+)"
_MARKUP = regex.compile(
    rf"""
    (?! (?<=[A-Za-z0-9]) [A-Za-z0-9 ] ) (?:        # for speed: no markup begins inside or just after a word
      {LINE_START} (?:
          (?P<link> [ ]{{0,3}} \[[^\[\]^\r\n]++\]: [ \t]*+       # the definition of a link's label
                    (?=\S*?[./\#]\w) \S++ {_TITLE} [ \t]*+ (?![^\r\n]) )
        | (?P<mark> (?:{LIST_NUMBER} | [ \t>]*+[-*+•]) (?=[ \t]) (?:[ \t]++\[[ xX]\])?
                  | [ \t>]*+\#{{1,6}}(?=[ \t]) | [ \t]*+>[ \t>]*+ | \[\^[\w-]++\]:
                  | (?:=++|-++|~++)[ \t]*+(?![^\r\n]) ) )
    | (?P<escape> \\[!-/:-@\[-`{{-~] )
    | (?P<entity> &\#?\w{{1,30}}; | \u00ad(?![\r\n]) )
    | (?P<hyphenation> (?<=\p{{L}}) {LINE_END_HYPHEN} )
    | (?P<code> (?<!`) (?P<ticks>`{{1,3}}+) [^`]{{1,500}}+ (?P=ticks) (?!`) )
    | (?P<comment> {COMMENT} )
    | (?P<tag> </?(?i:{_BLOCK_TAGS}|{_INLINE_TAGS}) {_ATTRIBUTES} )
    | (?P<address> {ADDRESS} )
    | (?P<note> (?:(?<=\S)|(?=\[\^)) {NOTE_MARK} (?!\() )
    | (?P<citation> {NOTE_MARK} (?!\() )        # between spaces, "[3]" is read as a word
    | (?P<opening> !?\[ )
    | (?P<closing> \] (?: \( {_DESTINATION} {_TITLE} \) | \[[\w -]{{0,50}}+\] )? )
    | (?P<emphasis> \*++ | _++ | ~~++ ) )
    """,
    regex.VERBOSE,
)
_BREAKING_TAG = regex.compile(rf"</?(?:{_BLOCK_TAGS})\b", regex.IGNORECASE)


class Markup(NamedTuple):
    """A piece of `source[start:end]` that is not plain prose."""

    kind: MarkupKind
    start: int
    end: int


def find_markup(source: str, start: int, end: int) -> list[Markup]:
    """Return the markup in `source[start:end]`, in order. A bracket or `*` with no partner is plain text."""
    found: list[Markup] = []
    brackets: list[Markup] = []
    emphases: dict[str, Markup] = {}
    for match in _MARKUP.finditer(source, start, end):
        kind, span = match.lastgroup, match.span()
        if kind == "opening":
            brackets.append(Markup("link", *span))
        elif kind == "closing":
            if brackets and (opening := brackets.pop()) and len(match[0]) > 1:
                found += _link(source, opening, Markup("link", *span))
        elif kind == "emphasis":
            before, after = source[max(span[0] - 1, start) : span[0]], source[span[1] : min(span[1] + 1, end)]
            if match[0] in emphases and before.strip() and not _is_spaced_letter(after):
                found += [emphases.pop(match[0]), Markup("emphasis", *span)]
            elif after.strip() and not _is_spaced_letter(before):
                emphases[match[0]] = Markup("emphasis", *span)
        else:
            found.append(Markup(kind, *span))  # type: ignore[arg-type]  # the groups are named after the kinds
            if kind == "mark" and (bold := regex.search(r"\*\*(?=\d)", match[0])):  # as in "**2. Eat**"
                emphases[bold[0]] = Markup("emphasis", *span)
    return list(_outermost(found))


def _is_spaced_letter(character: str) -> bool:
    """Whether it is a letter or digit of a script that puts spaces between words."""
    return character.isalnum() and character < "\u2e80"


def _link(source: str, opening: Markup, closing: Markup) -> list[Markup]:
    if source[opening.start] == "!":  # a reader sees the image, not its description
        return [Markup("link", opening.start, closing.end)]
    is_subscript = source[closing.start + 1] == "[" and source[opening.start - 1 : opening.start].isalnum()
    return [] if is_subscript else [opening, closing]


def _outermost(found: list[Markup]) -> Iterator[Markup]:
    end = 0
    for markup in sorted(found, key=lambda markup: (markup.start, markup.kind == "emphasis")):
        if markup.start >= end:
            end = markup.end
            yield markup


def mask(source: str, markup: Iterable[Markup]) -> str:
    """Return the source with each piece of markup replaced by what it shows, padded with `HIDDEN`."""
    pieces, done = [], 0
    for kind, start, end in markup:
        pieces += [source[done:start], _shown(kind, source[start:end]).ljust(end - start, HIDDEN)]
        done = end
    return "".join([*pieces, source[done:]])


def _shown(kind: MarkupKind, text: str) -> str:
    match kind:
        case "address" | "citation":
            return text
        case "code":
            return text.replace("`", HIDDEN)
        case "escape":
            return HIDDEN + text[1]
        case "entity":
            return html.unescape(text).replace("\u00ad", "")
        case "hyphenation":
            return "-" if text[0] == "-" else ""
        case "tag" if _BREAKING_TAG.match(text):
            return " "
    return ""
