"""Reading the text of a Word (.docx) file."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from ctg_lib import limits
from ctg_lib.errors import InputError

_XML_BYTES = 5 * limits.ROW_CHARACTERS  # python-docx holds the whole tree in memory
# Deleted, moved or hidden text, and the second copy that Word stores of a text box.
_UNSEEN = (
    "ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback']"
    " or ancestor::w:r/w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]"
)
_RUN_CONTENT = "self::w:t or self::w:tab or self::w:br or self::w:cr or self::w:noBreakHyphen"
_MARKDOWN_SYNTAX = re.compile(
    r"[\\`*|~] | \b_ | _\b | \](?=[(\[:]) | (?<=\[)\^ | <(?=[\w/!?]) | &(?=\#?\w+;)"
    r"| ^[\#>] | ^[-=](?=[-= ]*$)",
    re.VERBOSE | re.MULTILINE,
)
PARAGRAPH_BREAK = "\n\n"


class WordBlock(NamedTuple):
    """A paragraph or table of the body: its XML element, the Markdown before its text, and the text."""

    element: Any
    mark: str
    text: str


def docx_text(path: str | Path, markdown: bool = True) -> str:
    """Return the body of a Word file as its author sees it, with tracked changes accepted.

    Headers, footers, footnotes and comments are left out, and a hyperlink gives only its text.

    Args:
        path: The .docx file.
        markdown: Whether to mark headings, lists and tables as Markdown does, and to escape text that
            looks like Markdown. Pass False for the bare text, to count its characters or spaces.

    Raises:
        InputError: The file is missing, damaged or too large.
    """
    blocks = read_blocks(open_document(path), markdown)
    text = (PARAGRAPH_BREAK if markdown else "\n").join(block.mark + block.text for block in blocks)
    limits.check_limit(str(path), len(text), limits.ROW_CHARACTERS, "characters", "split it")
    return text


def open_document(path: str | Path) -> Any:
    """Open a Word file with python-docx, once its size has been checked."""
    import docx  # slow to import, and most commands read no Word file

    try:
        with ZipFile(path) as archive:
            parts = archive.infolist()
        total = sum(part.file_size for part in parts)
        xml = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
        limits.check_limit(str(path), total, limits.UNPACKED_BYTES, "bytes unpacked", "split it")
        limits.check_limit(str(path), xml, _XML_BYTES, "bytes of XML", "split it")
        document = docx.Document(str(path))
        if document.element.body is None:
            raise KeyError("body")
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        SyntaxError,
        AttributeError,
        RuntimeError,
    ):
        raise InputError(
            f"cannot read {path}: it is damaged, has a password, or is not a Word file; save it again"
        ) from None
    return document


def _children(element: Any, *names: str) -> Iterator[Any]:
    """The nearest descendants with these names, which content controls and tracked changes may wrap."""
    for child in element.iterchildren("{*}*"):
        if child.tag.rpartition("}")[2] in names:
            yield child
        else:
            yield from _children(child, *names)


def read_blocks(document: Any, markdown: bool = True) -> Iterator[WordBlock]:
    """Yield each paragraph and table that has any text."""
    styles = {style.style_id: style for style in document.styles}
    for element in _children(document.element.body, "p", "tbl"):
        is_table = element.tag.endswith("}tbl")
        if text := (_table if is_table else _text)(element, markdown):
            mark = _mark(element, styles.get(element.style)) if markdown and not is_table else ""
            yield WordBlock(element, mark, " ".join(text.split()) if mark else text)


def text_nodes(element: Any) -> list[Any]:
    """The visible pieces of text under an element, in order, and the paragraphs that lie inside it."""
    return element.xpath(f"(.//w:p | .//w:r/*[{_RUN_CONTENT}])[not({_UNSEEN})]")


def _text(element: Any, markdown: bool) -> str:
    """The visible text of a paragraph or a cell, with a line for each paragraph inside it."""
    text = "".join("\n" if node.tag.endswith("}p") else str(node) for node in text_nodes(element))
    text = "\n".join(line.strip() for line in text.strip().split("\n"))
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text) if markdown else text


def _mark(paragraph: Any, style: Any) -> str:
    """The Markdown that makes a paragraph a heading or a list item, or "" for body text."""
    name = (style.name or "") if style is not None else ""
    if heading := re.fullmatch(r"Title|Heading (\d)", name):
        return "#" * min(int(heading[1] or 1), 6) + " "
    is_item = paragraph.xpath("w:pPr/w:numPr/w:numId[@w:val!='0']") or re.match("List (Bullet|Number)", name)
    return "- " if is_item else ""


def _table(table: Any, markdown: bool) -> str:
    rows = [
        [" ".join(_text(cell, markdown).split()) for cell in _children(row, "tc")]
        for row in _children(table, "tr")
    ]
    rows = [row for row in rows if any(row)]
    if not (rows and markdown):
        return "\n".join("\t".join(row) for row in rows)
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *rows[1:]])
