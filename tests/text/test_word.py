from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ctg_lib import InputError, count
from ctg_lib.io import word
from ctg_lib.io.word import docx_text
from ctg_lib.text.document import Document


def saved(document, folder):
    document.save(folder / "a.docx")
    return folder / "a.docx"


def test_headings_lists_and_tables_keep_their_order_and_kind(tmp_path):
    document = docx.Document()
    document.add_heading("Why bake?", 2)
    document.add_paragraph("\tBread is\ncheap.")
    document.add_paragraph("")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Flour prices"
    table.cell(1, 0).text, table.cell(1, 1).text = "Rye", "2"
    document.add_paragraph("Knead it", "List Number")
    path = saved(document, tmp_path)
    rows = "| Flour prices |  |\n| --- | --- |\n| Rye | 2 |"
    assert docx_text(path) == f"## Why bake?\n\nBread is\ncheap.\n\n{rows}\n\n- Knead it"
    assert docx_text(path, markdown=False) == "Why bake?\nBread is\ncheap.\nFlour prices\nRye\t2\nKnead it"


def test_insertions_and_links_are_read_but_not_deleted_or_hidden_text(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("One ")
    for tag, content in [
        ("ins", "<w:t>two</w:t><w:noBreakHyphen/>"),
        ("del", "<w:delText>gone</w:delText><w:br/>"),
        ("moveFrom", "<w:t>moved</w:t>"),
        ("hyperlink", "<w:t>three</w:t>"),
        ("smartTag", "<w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t>"),
        ("smartTag", "<w:instrText>PAGE</w:instrText>"),
    ]:
        paragraph._p.append(parse_xml(f"<w:{tag} {nsdecls('w')}><w:r>{content}</w:r></w:{tag}>"))
    assert docx_text(saved(document, tmp_path)) == "One two-three"


def test_text_that_looks_like_markdown_stays_text(tmp_path):
    lines = [
        "---",
        "key: value",
        "# 1 fan",
        "Use <br> or <!-- this --> &amp; [a](b c) *now* [^1]",
        "```py",
        "a|b",
    ]
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    text = docx_text(saved(document, tmp_path))
    assert Document.parse(text).visible() == "\n\n".join(lines)
    assert count(text) == 16


@pytest.mark.parametrize("damage", ["missing", "not a zip", "cut", "other zip", "bad XML", "oversized"])
def test_a_bad_file_gets_one_line(tmp_path, monkeypatch, damage):
    good, path = saved(docx.Document(), tmp_path), tmp_path / "bad.docx"
    if damage in ("not a zip", "cut"):
        path.write_bytes(good.read_bytes()[: 3 if damage == "not a zip" else 9000])
    elif damage != "missing":
        with ZipFile(good) as source, ZipFile(path, "w", ZIP_DEFLATED) as copy:
            for name in source.namelist()[damage == "other zip" :]:
                is_broken = damage == "bad XML" and name == "word/document.xml"
                copy.writestr(name, b"<w:" if is_broken else source.read(name))
    if damage == "oversized":
        monkeypatch.setattr(word, "_XML_BYTES", 1000)
    cause = {"missing": "No such file", "oversized": "over the limit"}.get(damage, "damaged")
    with pytest.raises(InputError, match=rf"^[^\n]*bad\.docx[^\n]*{cause}[^\n]*$"):
        docx_text(path)
