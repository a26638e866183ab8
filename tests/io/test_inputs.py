import datetime
import io
import json
import zipfile

import docx
import openpyxl
import pandas as pd
import pytest

from ctg_lib import InputError, limits
from ctg_lib.evaluation.benchmarks import load_examples
from ctg_lib.io.inputs import each_text, read_text, read_texts
from ctg_lib.io.request_files import read_requests, read_rows

CLEAN = [("NA", "60"), ("null", "100-150"), ("1984", "<20"), ('Say "hi",\nthen; go', "5")]
ROWS = [{"prompt": prompt, "words": words} for prompt, words in CLEAN]
CSV = 'prompt,words\nNA,60\nnull,100-150\n1984,<20\n"Say ""hi"",\nthen; go",5\n'
SEMICOLONS = 'prompt;words\nNA;60,0\nnull;100-150\n1984;<20\n"Say ""hi"",\nthen; go";5\n'


def save(tmp_path, name, content):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    return tmp_path / "in.xlsx"


def pairs(path):
    return [(request.prompt, str(request.target)) for request in read_requests(path)]


FORMS = {
    "clean.csv": CSV,
    "mark.CSV": "\ufeff" + CSV,
    "windows.csv": CSV.replace("\n", "\r\n"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": SEMICOLONS,
    "hint.csv": "sep=;\n" + SEMICOLONS,
    "tabs.tsv": pd.DataFrame(ROWS).to_csv(sep="\t", index=False),
    "headers.csv": CSV.replace("prompt,words", "Prompt, WORDS "),
    "empty-rows.csv": CSV.replace("60\n", "60\n\n,\n  \n") + ",\n",
    "title.csv": 'Prompts; "week 3", draft\n,\n' + CSV,
    "numbers.csv": CSV.replace("60", "60.0").replace("100-150", "100–150"),
    "title-like-a-header.csv": "Prompt,\n\n" + CSV,
    "spare-columns.csv": CSV.replace("words", "words,,").replace("60", "60,a note,"),
    "index.csv": pd.DataFrame(ROWS).to_csv(),
    "joined.csv": CSV.replace("1984", "prompt,words\n1984"),
    "joined-with-marks.csv": "\ufeff" + CSV.replace("1984", '\ufeff"Prompt","words"\n1984'),
    "gaps.csv": pd.DataFrame(ROWS).assign(nouns=float("nan")).to_csv(na_rep="NaN", index=False),
    "tabs.txt": pd.DataFrame(ROWS).to_csv(sep="\t", index=False),
    "commas.txt": CSV,
    "objects.txt": "\n".join(map(json.dumps, ROWS)),
    "gaps.jsonl": "\n".join(json.dumps(row | {"nouns": float("nan")}) for row in ROWS),
    "rows.jsonl": "\n\n".join(map(json.dumps, ROWS)).replace('"1984"', "1984").replace('"60"', "60.0"),
    "rows.json": "\ufeff" + json.dumps(ROWS, indent=1).replace("prompt", "Prompt"),
    "wrapped.json": json.dumps({"name": "week 3", "items": ROWS}),
    "columns.json": pd.DataFrame(ROWS).to_json(),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, name):
    assert pairs(save(tmp_path, name, FORMS[name])) == CLEAN


def test_a_workbook_reads_like_the_clean_file(tmp_path):
    rows = [["Week 3"], [], [None, "Prompt", " WORDS "], [None, "NA", 60.0], [None, "null", "100–150"], []]
    rows += [[None, 1984, "<20"], [None, CLEAN[3][0].replace("\n", "_x000D_\n"), 5, "a note"]]
    assert pairs(workbook(tmp_path, notes=[["Read me"]], prompts=rows)) == CLEAN


def test_text_files_and_folders(tmp_path):
    lines = save(tmp_path, "lines.txt", "\ufeffNA\r\n\r\nWhy, then?\r\n")
    assert [row.request.prompt for row in read_rows(lines, words="9")] == ["NA", "Why, then?"]
    for name, text in {"10.txt": "Ten.", "2.md": "Two\nlines.", "3.csv": "prompt,words\nThree.,3"}.items():
        save(tmp_path, f"folder/{name}", text)
    for litter in (".DS_Store", "~$3.xlsx", "Thumbs.db"):
        save(tmp_path, f"folder/{litter}", b"\0\xff")
    found = [(r.prompt, r.words, r.id) for r, *_ in read_rows(tmp_path / "folder", words="9")]
    assert found == [("Two\nlines.", "9", "2.md"), ("Three.", "3", None), ("Ten.", "9", "10.txt")]
    assert [one.request.words for one in load_examples(f"{tmp_path / 'folder'}@7")] == ["7"] * 3
    save(tmp_path, "folder/essay.pdf", b"%PDF")
    with pytest.raises(InputError, match=r"essay\.pdf: save it as"):
        read_rows(tmp_path / "folder", words="9")


def test_a_corpus_comes_through_the_same_reader(tmp_path):
    texts = ["NA", "One, two; three.", "1984"]
    files = {"a.csv": "Text\nNA\nOne, two; three.\n1984", "a.json": '["NA", "One, two; three.", 1984]'}
    paths = [save(tmp_path, name, content) for name, content in files.items()]
    paths.append(workbook(tmp_path, texts=[["text"], ["NA"], [texts[1]], [1984]]))
    assert [read_texts(path) for path in paths] == [texts] * 3


def test_a_typed_cell_may_open_with_a_quotation(tmp_path):
    assert pairs(save(tmp_path, "in.tsv", 'prompt\twords\n"Hamlet" in brief\t60')) == [
        ('"Hamlet" in brief', "60")
    ]
    assert read_texts(save(tmp_path, "in.csv", 'text\n"Hi," she said.\n"A, b"')) == [
        '"Hi," she said.',
        "A, b",
    ]


def test_json_may_nest_a_style_and_share_a_length(tmp_path):
    content = {"words": 60, "prompts": ["Cats", {"prompt": "Dogs", "style": {"readability": 5}}]}
    requests = read_requests(save(tmp_path, "in.json", json.dumps(content)))
    assert [(request.words, request.style) for request in requests] == [
        ("60", {}),
        ("60", {"readability": 5}),
    ]


def test_columns_set_a_style_and_options_fill_the_gaps(tmp_path):
    path = save(
        tmp_path, "in.csv", "prompt;words;Readability;unique word ratio;chars\nA;9;5,5;80%;\nB;;;;280"
    )
    first, second = (row.request for row in read_rows(path, style={"readability": 8}))
    assert first.style == {"readability": 5.5, "unique_word_ratio": 0.8}
    assert (second.style, second.character_target.high) == ({"readability": 8}, 280)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", 'Title\nprompt,words\n"o\nk",5\nbad,0\n', "row 4: cannot write"),
        ("in.csv", "prompt,words\none, two,5\n", "row 2: more cells"),
        ("in.csv", 'prompt,words\nok,5\n"open,5\n', "row 3: not well-formed .* check its quotes"),
        ("in.csv", "words,prompt,,\n5,Cats, dogs,\n", "row 2: more cells"),
        ("in.csv", "prompt,words\n", "no rows"),
        ("in.csv", "", "no rows"),
        ("in.csv", "question,words\nWhy?,5", "no header with the column prompt: it begins 'question"),
        ("in.csv", "prompt,words,Words\nWhy?,5,6", "two columns are named words"),
        ("in.csv", "prompt,words\nWhy?,", "row 2: there is no length"),
        ("in.csv", "prompt,words\nWhy?,Oct-20", "row 2: .* taken the range for a date"),
        ("in.csv", "prompt;words\nWhy?;1.000", "row 2: cannot write"),
        ("in.csv", "prompt;words;characters\nWhy?;200;1,200", "could be 1200 or 1.200"),
        ("in.csv", "id,prompt,words\na,One,5\na,Two,5", "row 3: the id 'a' is used twice"),
        ("in.csv", "prompt,words,sentences\nWhy?,5,9", "row 2: sentences=9 is impossible"),
        ("in.csv", "prompt,words\ncafé,5".encode("cp1252"), "save it as UTF-8, .* --encoding"),
        ("in.csv", "prompt,words,sentense\nWhy?,9,2", "row 2: .*'sentense': did you mean 'sentences'"),
        ("in.csv", "prompt,Word Limit\nWhy?,9", "'word_limit': did you mean 'words'"),
        ("in.csv", "prompt,words,grade level\nWhy?,9,4", "did you mean 'readability'"),
        ("in.json", '{"max_chars": 90, "words": 9, "prompts": ["Why?"]}', "did you mean 'chars'"),
        ("in.csv", "prompt,words\nWhy?,5\nwords,prompt\n6,How?", "row 3: a second header has another order"),
        ("in.csv", CSV.encode("utf-16"), "save it as UTF-8"),
        ("in.csv", CSV.encode("utf-16-le"), "save it as UTF-8"),
        ("in.jsonl", '{"prompt": "A", "words": 5, "Words": 6}', "row 1: .* comes twice"),
        ("in.jsonl", '{"prompt": null, "words": 5}', "row 1: the prompt is empty"),
        ("in.jsonl", '{"prompt": "\\ud83e", "words": 5}', "row 1: .* half a character"),
        ("in.json", FORMS["rows.jsonl"], "name it .jsonl"),
        ("in.json", '{"train": [], "test": []}', "the lists train and test"),
        ("in.xlsx", CSV, "not a workbook"),
        ("in.xls", b"\xd0\xcf", "save it as .txt, .csv or .xlsx"),
    ],
)
def test_an_error_names_its_cause_and_its_row(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_requests(save(tmp_path, name, content))


def test_an_ambiguous_workbook_is_refused(tmp_path):
    table = [["prompt", "words"], ["Why?", datetime.datetime(2026, 10, 20)]]
    with pytest.raises(InputError, match=r"row 2: .* for a date"):
        read_requests(workbook(tmp_path, one=table))
    with pytest.raises(InputError, match="sheets 'one' and 'two'"):
        read_requests(workbook(tmp_path, one=table, two=table))
    for cell, message in {
        "=30*2": "row 2: the formula in B2 has no value",
        "#REF!": "B2 holds the error",
    }.items():
        with pytest.raises(InputError, match=message):
            read_rows(workbook(tmp_path, one=[table[0], ["Why?", cell]]), words="80")


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("REQUESTS", "in.csv", "prompt,words\n" + "Hi,5\n" * 21 + "never read"),
        ("ROW_CHARACTERS", "in.csv", "prompt,words\n" + "Hi " * 9 + ",5"),
        ("PROMPT_CHARACTERS", "in.csv", "prompt,words\n" + "Hi " * 9 + ",5"),
        ("TARGET_WORDS", "in.csv", "prompt,words\nHi,21"),
        ("TARGET_CHARACTERS", "in.csv", "prompt,chars\nHi,21-30"),
        ("UNPACKED_BYTES", "in.json", json.dumps(ROWS)),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(InputError, match="over the limit of 20 "):
        read_requests(save(tmp_path, name, content))


def test_a_workbook_is_sized_unpacked_and_a_text_as_a_whole(tmp_path, monkeypatch):
    path = workbook(tmp_path, big=[["prompt", "words"], *[["Hi", 5]] * 2000])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2 * path.stat().st_size)
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 20)
    for read, source in ((read_requests, path), (read_text, save(tmp_path, "in.txt", "Hi.\n" * 6))):
        with pytest.raises(InputError, match="over the limit"):
            read(source)


def test_a_sentence_that_holds_a_columns_name_is_a_text(tmp_path):
    texts = ["Owls hunt.", "Send a card, text, or call", "Owls sleep, mostly."]
    assert read_texts(save(tmp_path, "in.csv", "\n".join(["text", *texts]))) == texts
    assert read_texts(save(tmp_path, "in.txt", "\n".join(texts[1:]))) == texts[1:]


def test_a_title_may_bear_a_columns_name_however_far_above_the_header(tmp_path):
    rows = [["Prompt"], *[["a line of the title"], []] * 5, ["prompt", "words"], ["Why?", 7]]
    with pytest.warns(UserWarning, match="row 12 is the header"):
        assert pairs(workbook(tmp_path, one=rows)) == [("Why?", "7")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "Owls hunt.\nSend a card, text, or call\nOwls sleep.", "no header .* --column"),
        ("in.csv", "Send a card, text, or call.\nOwls sleep.", "no header"),
        ("in.csv", "body,kind\nOwls hunt.,text\nowl.png,image", "no header"),
        ("in.csv", "text\nOwls hunt.\nimage,text\nOwls sleep.", "rows 1 and 3 could each be the header"),
        ("in.csv", "text\nOwls hunt.\nText\nOwls sleep.", "row 3: the header comes again"),
        ("in.csv", "```csv\ntext\nOwls hunt.\n```", "begins with a code fence"),
        ("in.txt", "Text\nOwls hunt.", "may be a header"),
        ("in.tsv", 'text\tmood\n"Stop\tsad\nGo\tglad\nNow"\tsad', "row 2: a quotation runs on"),
        ("in.json", '{"body": "Owls hunt.", "topics": ["birds"]}', "its body or each of its topics"),
    ],
)
def test_rows_are_not_guessed(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_texts(save(tmp_path, name, content))


def test_a_column_that_is_not_used_is_named(tmp_path):
    path = save(tmp_path, "in.csv", "prompt,words,Tone,sentence,spare\nWhy?,9,warm,Owls hunt.,")
    with pytest.warns(UserWarning, match="not used: sentence, tone$"):
        assert pairs(path) == [("Why?", "9")]


def test_a_row_of_totals_is_pointed_out(tmp_path):
    with pytest.warns(UserWarning, match="row 3: .* totals"):
        read_requests(save(tmp_path, "in.csv", "prompt,words\nWhy?,9\nTotal,9"))


def test_any_column_and_encoding_can_be_named(tmp_path):
    texts = ["A café’s menu."]
    files = {
        "in.csv": f"text,Main Body\nother,{texts[0]}",
        "in.txt": f"Main Body\n{texts[0]}",
        "in.jsonl": json.dumps({"Main Body": texts[0]}, ensure_ascii=False),
        "in.json": json.dumps({"Main Body": texts[0], "topics": ["food"]}, ensure_ascii=False),
    }
    for encoding in ("cp1252", "utf-16"):
        for name, content in files.items():
            assert read_texts(save(tmp_path, name, content.encode(encoding)), "main body", encoding) == texts
    assert read_texts(workbook(tmp_path, one=[["Main Body"], texts]), "Main Body") == texts
    with pytest.raises(InputError, match="unknown encoding 'ansi-7'"):
        read_texts(tmp_path / "in.csv", encoding="ansi-7")


def test_a_merged_cell_holds_for_each_row_that_has_something_of_its_own(tmp_path):
    book = openpyxl.Workbook()
    for row in (["prompt", "words"], ["A", 7], ["B"], ["C"], [], ["D"]):
        book.active.append(row)
    for cells in ("B2:B5", "A4:A5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "in.xlsx")
    rows = read_rows(tmp_path / "in.xlsx", words="9")
    assert [(r.prompt, r.words) for r, *_ in rows] == [("A", "7"), ("B", "7"), ("C", "7"), ("D", "9")]


def test_a_workbook_with_any_part_damaged_is_read_whole_or_refused(tmp_path):
    path = workbook(tmp_path, one=[["prompt", "words"], ["Why?", 7]])
    whole, refusals = path.read_bytes(), 0
    for index in range(0, len(whole), 41):
        path.write_bytes(whole[:index] + bytes([whole[index] ^ 0xFF]) + whole[index + 1 :])
        try:
            assert pairs(path) == [("Why?", "7")]
        except InputError:
            refusals += 1
    assert refusals


def test_an_escaped_underscore_in_excels_shared_strings_is_kept(tmp_path):
    source = zipfile.ZipFile(io.BytesIO(workbook(tmp_path, one=[["text"], [0]]).read_bytes()))
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>'
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    with zipfile.ZipFile(tmp_path / "excel.xlsx", "w") as archive:
        archive.writestr("xl/strings.xml", f'<sst xmlns="{namespace}"><si><t>_x005F_x0042_</t></si></sst>')
        for name in source.namelist():
            archive.writestr(
                name, source.read(name).decode().replace('t="n"', 't="s"').replace("</Types>", listed)
            )
    assert read_texts(tmp_path / "excel.xlsx") == ["_x0042_"]


def test_a_folder_gives_a_named_row_for_every_file_and_a_word_file_is_a_text(tmp_path):
    save(tmp_path, "essays/blank.txt", "")
    save(tmp_path, "essays/more.csv", "text\nOwls sleep.")
    document = docx.Document()
    for paragraph in ("Owls hunt.", "Mice hide."):
        document.add_paragraph(paragraph)
    document.save(tmp_path / "essays/owls.docx")
    assert [tuple(row.values()) for row in each_text(tmp_path / "essays")] == [
        ("blank.txt", ""),
        ("more.csv:2", "Owls sleep."),
        ("owls.docx", "Owls hunt.\n\nMice hide."),
    ]
    assert read_texts(tmp_path / "essays/owls.docx") == ["Owls hunt.", "Mice hide."]
    with pytest.warns(UserWarning, match=r"blank\.txt is empty"):
        assert len(read_texts(tmp_path / "essays")) == 2
