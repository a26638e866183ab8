"""The document model: which parts of a Markdown or plain text are prose, and where each lies in the source.

markdown-it-py finds the blocks. It gives no positions inside a block, so `inline.py` finds the markup there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ctg_lib.text.inline import COMMENT, HIDDEN, LINE_START, Markup, find_markup, mask

LIST_MARK = r"[ \t>]*(?:\d{1,3}[.)]|[-*+•])[ \t]+"

type BlockKind = Literal["paragraph", "heading", "quote", "table", "code", "rule", "front_matter"]

# Its rules for quotations and link definitions can take quadratic time, and their lines are easy to find.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["blockquote", "reference", "inline", "text_join"])
_KINDS: dict[str, BlockKind] = {
    "paragraph_open": "paragraph",
    "html_block": "paragraph",
    "heading_open": "heading",
    "table_open": "table",
    "fence": "code",
    "code_block": "code",
    "hr": "rule",
}
_LINE_BREAK = regex.compile(r"\r\n?|\n")
_FRONT_MATTER_START = regex.compile(r"(?:---|\+\+\+)[ \t]*\r?\n(?=[\w-]+ ?[:=])")
_NOT_A_SETTING = regex.compile(r"""^(?![\w"-]++ ?[:=]|[ \t#\[]|- |\r?$).*""", regex.MULTILINE)
_NEW_PARAGRAPH = regex.compile(
    rf"""
      (?P<comment> {COMMENT} )      # passed over, so that it stays in one piece
    | {LINE_START} (?= [ \t>]*+[\r\n] | {LIST_MARK} | \[\^[\w-]++\]: | [ \t]*+> (?<!>.*\n[ \t]*>) )
    """,
    regex.VERBOSE,
)
_HTML_CODE = regex.compile(r"\s*<(?:pre|script|style)[\s>]", regex.IGNORECASE)
_CODE_SIGN = regex.compile(r"[{}=]|\w\(|\w_\w|;$|^[ \t]*+[$#/>]| --?[a-z]", regex.MULTILINE)
_SENTENCES = regex.compile(r"""["“‘'(]?[\p{Lu}\p{Lo}].*[.!?。！？]["”’')]*""", regex.DOTALL)
_PROSE_LINE_WORDS = 10


class Block(NamedTuple):
    """A paragraph, list item or other block, at `source[start:end]`. It begins at the start of a line."""

    kind: BlockKind
    start: int
    end: int

    @property
    def is_prose(self) -> bool:
        return self.kind in ("paragraph", "heading", "quote")


@dataclass(frozen=True)
class Document:
    """A parsed text. Only white space lies outside its blocks.

    Attributes:
        source: The text as it was given.
        blocks: Its blocks, in order.
        markup: The links, tags, comments and other markup inside the blocks, in order.
        masked: The source with `HIDDEN` for each character that a reader does not see, so offsets agree.
        settled: An offset before which nothing changes if text is appended, and from which the rest can
            be parsed alone. It lets a growing text be counted without parsing all of it again.
    """

    source: str
    blocks: list[Block]
    markup: list[Markup]
    masked: str
    settled: int

    @classmethod
    def parse(cls, source: str) -> "Document":
        """Parse Markdown. Plain text is read as its paragraphs, even with a stray mark or indent."""
        body, may_change = _front_matter(source)
        lines = [body, *(found.end() for found in _LINE_BREAK.finditer(source, body)), len(source)]
        tokens = _PARSER.parse(source[body:] + "\n")
        blocks = [Block("front_matter", 0, body)] if body else []
        blocks += _body_blocks(source, body, tokens, lines)
        markup = [found for block in blocks for found in _markup_in(source, block)]
        settled = 0 if may_change else _last_restart(source, tokens, lines)
        return cls(source, blocks, markup, mask(source, markup), settled)

    def visible(self, start: int = 0, end: int | None = None) -> str:
        """What a reader sees of `source[start:end]`."""
        return self.masked[start:end].replace(HIDDEN, "")


def _front_matter(source: str) -> tuple[int, bool]:
    """Where the YAML or TOML front matter ends (0 if there is none), and whether more text may move that."""
    if not (opening := _FRONT_MATTER_START.match(source)):
        return 0, False
    if not (line := _NOT_A_SETTING.search(source, opening.end())):
        return 0, True
    return line.end() if line[0].rstrip() in (source[:3], "...") else 0, line.end() == len(source)


def _body_blocks(source: str, start: int, tokens: list[Token], lines: list[int]) -> Iterator[Block]:
    """Lines that the parser gives to no block, such as a lone "42.", are paragraphs too."""
    leaves: list[Block] = []
    follows_indent = False
    for token in tokens:
        if token.type not in _KINDS or not token.map:
            continue
        first, last = (lines[line] for line in token.map)
        kind = _kind_of(token, source[first:last])
        if kind == "paragraph" and follows_indent and leaves[-1].end == first:
            first = leaves.pop().start  # a paragraph whose first line alone is indented
        elif start < first:
            leaves.append(Block("paragraph", start, first))
        leaves.append(Block(kind, first, last))
        start, follows_indent = last, token.type == "code_block" and kind == "paragraph"
    for leaf in [*leaves, Block("paragraph", start, len(source))]:
        yield from _split_at_items(source, leaf)


def _kind_of(token: Token, text: str) -> BlockKind:
    if token.type == "code_block" or token.markup.startswith("~"):  # tildes also mark a change of scene
        is_plain = "~" in token.info or (not token.info and _reads_as_prose(token.content.strip()))
        return "paragraph" if is_plain else "code"
    if _KINDS[token.type] == "paragraph" and _HTML_CODE.match(text):
        return "code"
    if _KINDS[token.type] == "paragraph" and text.lstrip().startswith("|"):
        return "table"
    return _KINDS[token.type]


def _reads_as_prose(text: str) -> bool:
    """Whether what Markdown takes for code is more likely plain text."""
    if _SENTENCES.fullmatch(text):
        return True
    first_line = text.partition("\n")[0]
    is_command = text[:1].islower() and len(first_line.split()) < _PROSE_LINE_WORDS
    return not is_command and not _CODE_SIGN.search(text)


def _split_at_items(source: str, block: Block) -> Iterator[Block]:
    """Split prose at blank lines, quotations, footnotes and list marks such as "•", and trim each part."""
    found = _NEW_PARAGRAPH.finditer(source, block.start, block.end) if block.is_prose else ()
    starts = [block.start, *(paragraph.start() for paragraph in found if not paragraph["comment"])]
    for start, end in zip(starts, [*starts[1:], block.end], strict=True):
        text = source[start:end].rstrip()
        space = text[: len(text) - len(text.lstrip())]
        kind = "quote" if block.kind == "paragraph" and text.startswith(">", len(space)) else block.kind
        if text:
            yield Block(kind, start + max(space.rfind("\n"), space.rfind("\r")) + 1, start + len(text))


def _markup_in(source: str, block: Block) -> list[Markup]:
    if block.kind == "front_matter":
        return [Markup("comment", block.start, block.end)]
    if block.kind != "code":
        return find_markup(source, block.start, block.end)
    fence = regex.match(r"[ \t>\d.)*+-]*+(?:```|~~~)[^\r\n]*", source, pos=block.start, endpos=block.end)
    return [Markup("mark", *fence.span())] if fence else []


def _last_restart(source: str, tokens: list[Token], lines: list[int]) -> int:
    """The start of the last outer block that follows a blank line or is a list item with a whole line."""
    for token in reversed(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if not token.map or not (line := token.map[0]) or not (is_item or token.level == 0):
            continue
        before, own = source[lines[line - 1] : lines[line]], source[lines[line] : lines[line + 1]]
        is_whole_item = is_item and own.endswith("\n") and "|" not in own  # with a bar, it may head a table
        if not own[:1].isspace() and (is_whole_item or not before.strip(" \t\r\n")):
            return lines[line]
    return 0
