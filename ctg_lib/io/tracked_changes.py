"""Putting a rewrite's changes into a Word document as tracked changes, for its author to accept or reject."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from ctg_lib.io.word import PARAGRAPH_BREAK, open_document, read_blocks, text_nodes
from ctg_lib.text.changes import Change

AUTHOR = "ctg"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Text that is a link, a field's result such as a citation, or set apart by its formatting.
_ANCHORED = (
    "ancestor::w:hyperlink or ancestor::w:fldSimple or ancestor::w:txbxContent or ancestor::w:sdt/parent::w:p"
    " or ../w:rPr/*[self::w:vertAlign or self::w:b or self::w:i][not(@w:val='0' or @w:val='false')]"
    " or count(../preceding-sibling::w:r/w:fldChar[@w:fldCharType='begin'])"
    " > count(../preceding-sibling::w:r/w:fldChar[@w:fldCharType='end'])"
)
_OBJECTS = (
    ".//w:footnoteReference | .//w:endnoteReference | .//w:commentReference | .//w:drawing | .//w:object"
    " | .//w:pict | .//m:oMath"
)
_WORDS_AT_AN_ANCHOR = 3


class _Paragraph(NamedTuple):
    """A paragraph's element, and where its text is in the source.

    Attributes:
        places: For each character of that text, and for its end, the offset in the paragraph's own text.
    """

    element: Any
    start: int
    places: Sequence[int]


def _nodes(paragraph: Any) -> list[Any]:
    return [node for node in text_nodes(paragraph) if node.tag != qn("w:p")]


def anchored_phrases(path: Path) -> Iterator[str]:
    """Yield the phrases that an edit must not touch, because plain text does not show what they carry."""
    for block in read_blocks(open_document(path)):
        nodes, before = _nodes(block.element), ""
        anchored = set(block.element.xpath(f".//w:t[{_ANCHORED}]"))
        # Emphasis of a whole paragraph is its style, and sets nothing apart.
        is_styled = anchored >= set(nodes) and not block.element.xpath(".//w:hyperlink | .//w:fldChar")
        seen = {*nodes, *block.element.xpath(_OBJECTS)}
        for node in (node for node in block.element.iter() if node in seen):
            own = str(node) if node in nodes else ""
            if not own or (node in anchored and not is_styled):
                # The words before a short anchor tell it from the same letters elsewhere.
                lead = re.search(rf"(?:\S+\s*){{0,{_WORDS_AT_AN_ANCHOR}}}$", before[-200:])
                if (phrase := (lead[0] if lead and len(own.split()) < 2 else "") + own).strip():
                    yield phrase
            before += own


def tracked_copy(path: Path, changes: Sequence[Change]) -> Any:
    """The Word file with the changes tracked. Their offsets are in the text that `docx_text` gives."""
    document, paragraphs, start = open_document(path), [], 0
    for element, mark, text in read_blocks(document):
        if element.tag == qn("w:p"):
            own = "".join(map(str, _nodes(element)))
            paragraphs.append(_Paragraph(element, start + len(mark), _align(text, own)))
        start += len(mark + text + PARAGRAPH_BREAK)
    return _track(document, paragraphs, changes)


def tracked_text(source: str, changes: Sequence[Change]) -> Any:
    """A new document that has a paragraph for each of a text's, with the changes tracked."""
    document, paragraphs = docx.Document(), []
    for found in re.finditer(r"(?:.*\S.*(?:\n(?=.*\S))?)+", _NOT_IN_XML.sub(" ", source).replace("\r", " ")):
        paragraphs.append(
            _Paragraph(document.add_paragraph(found[0])._p, found.start(), range(len(found[0]) + 1))
        )
    return _track(document, paragraphs, changes)


def _align(markdown: str, own: str) -> list[int]:
    """Where each character of a paragraph's Markdown is in its own text. Spaces and escapes differ."""
    places, at = [], 0
    for found in re.finditer(r"\\?.", markdown, re.DOTALL):
        while not found[0].isspace() and own[at].isspace():
            at += 1
        places += [at] * len(found[0])
        at += own[at].isspace() == found[0].isspace()
    return [*places, at]


def _track(document: Any, paragraphs: Sequence[_Paragraph], changes: Sequence[Change]) -> Any:
    taken = [int(own) for own in document.element.xpath("//@w:id") if own.isdigit()]
    ids, date = count(max(taken, default=0) + 1), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def revision(tag: str) -> Any:
        return OxmlElement(tag, {qn("w:id"): str(next(ids)), qn("w:author"): AUTHOR, qn("w:date"): date})

    for element, start, places in paragraphs:
        end = start + len(places) - 1
        own = [change for change in changes if change.start <= end and change.end >= start]
        for change in reversed(own):  # so that the earlier offsets stay true
            first, last = places[max(change.start - start, 0)], places[min(change.end, end) - start]
            _replace(element, first, last, _NOT_IN_XML.sub(" ", change.new) * (change.end <= end), revision)
        if not "".join(map(str, _nodes(element))).strip():  # the paragraph's mark goes with all of its text
            properties = element.get_or_add_pPr()
            if properties.find(qn("w:rPr")) is None:
                properties.insert_element_before(OxmlElement("w:rPr"), "w:sectPr", "w:pPrChange")
            marks = properties.find(qn("w:rPr"))
            marks.insert(len(marks.findall(qn("w:ins"))), revision("w:del"))
    return document


def _replace(paragraph: Any, first: int, last: int, new: str, revision: Any) -> None:
    """Mark a span of a paragraph's text as deleted, and `new` as inserted after it, formatted alike."""
    for offset in (last, first):
        _split_at(paragraph, offset)
    at, anchor = 0, None
    for node in _nodes(paragraph):
        size = len(str(node))
        if at < last:
            anchor = node
        if first <= at < last:
            run = _isolate(node)
            run.addprevious(deletion := revision("w:del"))
            deletion.append(run)
            if node.tag == qn("w:t"):
                node.tag = qn("w:delText")
        at += size
    if not new:
        return
    neighbour = _nodes(paragraph)[0].getparent() if anchor is None else _isolate(anchor)
    run, insertion = OxmlElement("w:r"), revision("w:ins")
    run.extend(map(deepcopy, neighbour.findall(qn("w:rPr"))))
    run.text = new
    insertion.append(run)
    while neighbour.getparent().tag in (qn("w:del"), qn("w:ins")):  # an insertion cannot lie in another
        neighbour = _end_parent_at(neighbour, revision)
    (neighbour.addprevious if anchor is None else neighbour.addnext)(insertion)


def _split_at(paragraph: Any, offset: int) -> None:
    """Make an offset of a paragraph's text the boundary between two text nodes."""
    for node in _nodes(paragraph):
        text = str(node)
        if 0 < offset < len(text):
            node.set(qn("xml:space"), "preserve")
            node.addnext(rest := deepcopy(node))
            node.text, rest.text = text[:offset], text[offset:]
        offset -= len(text)


def _isolate(node: Any) -> Any:
    """Give a node a run of its own, with the same formatting, and return that run."""
    run = node.getparent()
    before = [own for own in node.itersiblings(preceding=True) if own.tag != qn("w:rPr")][::-1]
    for others, add in ((before, run.addprevious), (list(node.itersiblings()), run.addnext)):
        if others:
            twin = OxmlElement("w:r")
            twin.extend([*map(deepcopy, run.findall(qn("w:rPr"))), *others])
            add(twin)
    return run


def _end_parent_at(element: Any, revision: Any) -> Any:
    """Split a tracked change after one of its children, and return the first part."""
    parent = element.getparent()
    if rest := list(element.itersiblings()):
        twin = revision("w:ins")
        twin.attrib.update({key: value for key, value in parent.attrib.items() if key != qn("w:id")})
        twin.tag = parent.tag
        twin.extend(rest)
        parent.addnext(twin)
    return parent
