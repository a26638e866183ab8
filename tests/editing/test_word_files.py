"""A Word file comes back with its formatting, and with the edits as tracked changes."""

import shutil
import subprocess
from pathlib import Path

import docx
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from ctg_lib import count
from ctg_lib.cli import main
from ctg_lib.io.word import docx_text

SOFFICE = shutil.which("soffice")
# Run by LibreOffice itself: it saves the document as text after each of the two commands.
MACRO = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script"
  script:name="Module1" script:language="StarBasic">
Sub Resolve(url, command)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue, plain(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  plain(0).Name = "FilterName" : plain(0).Value = "Text"
  document = StarDesktop.loadComponentFromURL(url, "_blank", 0, hidden())
  helper = createUnoService("com.sun.star.frame.DispatchHelper")
  frame = document.CurrentController.Frame
  helper.executeDispatch(frame, ".uno:" + command + "AllTrackedChanges", "", 0, Array())
  document.storeToURL(url + "." + command, plain())
  document.close(True)
End Sub
</script:module>"""
BEFORE = [
    "A really long title",
    "We came in order to see the 2*3 fair, and a very old ride.",
    "Flags hung from lamp posts.",
    "It should be noted that stalls must shut early in order to save power. Read the very full map.",
]
AFTER = [
    BEFORE[0],
    "We came to see the 2*3 fair, and an old ride.",
    "Stalls must shut early to save power. Read the very full map.",
]


@pytest.fixture
def edited(tmp_path, editor):
    document = docx.Document()
    document.add_heading(BEFORE[0])
    paragraph = document.add_paragraph()
    for text in ("We came in or", "der to see the 2*3 fair, and a ve", "ry old ride."):  # as Word splits runs
        paragraph.add_run(text).font.name = "Georgia"
    document.add_paragraph(BEFORE[2])
    paragraph = document.add_paragraph(BEFORE[3].removesuffix("very full map."))
    paragraph._p.append(link := OxmlElement("w:hyperlink", {qn("w:anchor"): "top"}))
    link.append(paragraph.add_run("very full map")._r)
    paragraph.add_run(".")
    document.save(source := tmp_path / "in.docx")
    editor()
    words = str(count(" ".join(AFTER)))
    assert (
        main(["write", "--rewrite", str(source), "--words", words, "--output", str(tmp_path / "out.docx")])
        == 0
    )
    return tmp_path / "out.docx"


def rejected(path):
    """The paragraphs' texts without the insertions and with the deletions."""
    paragraphs = docx.Document(path).element.xpath("//w:body/w:p")
    return [
        "".join(own.xpath(".//w:t[not(ancestor::w:ins)]/text() | .//w:delText/text()")) for own in paragraphs
    ]


def test_the_changes_are_tracked_in_the_formatting_around_them(edited):
    assert docx_text(edited, markdown=False).splitlines() == AFTER
    assert rejected(edited) == BEFORE
    document = docx.Document(edited)
    assert document.paragraphs[0].style.name == "Heading 1"
    assert {*document.paragraphs[1]._p.xpath(".//w:r[not(w:rPr/w:rFonts/@w:ascii='Georgia')]")} == set()
    assert len(ids := document.element.xpath("//w:ins/@w:id | //w:del/@w:id")) == len({*ids}) > 4


def test_a_file_with_changes_pending_can_be_edited_again(tmp_path, editor):
    document = docx.Document()
    paragraph = document.add_paragraph("We saw ")
    paragraph._p.append(theirs := OxmlElement("w:ins", {qn("w:id"): "7", qn("w:author"): "Jo"}))
    theirs.append(paragraph.add_run("a very old ride today.")._r)
    document.save(tmp_path / "in.docx")
    editor()
    main(
        [
            "write",
            "--rewrite",
            str(tmp_path / "in.docx"),
            "--words",
            "6",
            "--output",
            str(tmp_path / "out.docx"),
        ]
    )
    assert docx_text(tmp_path / "out.docx") == "We saw an old ride today."
    assert not docx.Document(tmp_path / "out.docx").element.xpath("//w:ins//w:ins")


def test_a_plain_text_can_be_saved_with_tracked_changes_too(tmp_path, editor):
    (tmp_path / "in.txt").write_text("We came in order\nto see it.\n\nIt was a very old ride.\n")
    editor()
    main(
        [
            "write",
            "--rewrite",
            str(tmp_path / "in.txt"),
            "--words",
            "10",
            "--output",
            str(tmp_path / "out.docx"),
        ]
    )
    assert docx_text(tmp_path / "out.docx") == "We came to see it.\n\nIt was an old ride."


@pytest.mark.slow
@pytest.mark.skipif(not SOFFICE, reason="needs LibreOffice")
def test_in_libreoffice_rejecting_all_gives_the_source_and_accepting_all_the_text(edited, tmp_path):
    office = [SOFFICE, f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*office, "--terminate_after_init"], check=True, timeout=300)
    (tmp_path / "profile/user/basic/Standard/Module1.xba").write_text(MACRO)
    for command, expected in (("Reject", BEFORE), ("Accept", AFTER)):
        subprocess.run(
            [*office, f"macro:///Standard.Module1.Resolve({edited.as_uri()},{command})"],
            check=True,
            timeout=300,
        )
        assert Path(f"{edited}.{command}").read_text(encoding="utf-8-sig").splitlines() == expected
