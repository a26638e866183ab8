import csv
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from types import SimpleNamespace

import docx
import pytest

from ctg_lib import LingGen, Styled, count
from ctg_lib.cli import main
from tests.models import REAL_MODEL


def test_count_reads_standard_input_without_torch():
    program = (
        "import sys; from ctg_lib.cli import main; main(['count', '-']); assert 'torch' not in sys.modules"
    )
    text = "\ufeff1. She's here—now.\r\n".encode()
    assert (
        subprocess.run(
            [sys.executable, "-c", program], input=text, capture_output=True, check=True
        ).stdout.strip()
        == b"3"
    )


def test_output_is_utf_8_whatever_the_locale(tiny_folder):
    text, options = "It’s 雨.".encode(), ["--rewrite", "-", "--words", "2", "--model", tiny_folder]
    command = [sys.executable, "-m", "ctg_lib.cli", "write", *options]
    done = subprocess.run(
        command, input=text, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.stdout.strip() == text


def test_a_terminal_is_shown_the_same_text_as_it_grows(babbler, monkeypatch):
    monkeypatch.setattr("ctg_lib.landing.config.LONGEST_ANSWER", 30)
    monkeypatch.setattr("ctg_lib.landing.config.SECTION_WORDS", 30)

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def flush(self):
            flushed.append(self.getvalue())

    flushed, pipe, terminal = [], io.StringIO(), Terminal()
    for output in (pipe, terminal):
        with redirect_stdout(output):
            main(["write", "Go.", "--words", "55-65"])
    assert terminal.getvalue() == pipe.getvalue()
    assert any(0 < count(shown) < 55 and shown.endswith(".") for shown in flushed)


def test_write_prints_one_json_line(capsys):
    assert main(["write", "Why do cats purr?", "--words", "10-40", "--model", REAL_MODEL, "--json"]) == 0
    item = json.loads(capsys.readouterr().out)
    assert item["met"] and 10 <= count(item["text"]) == item["words"] <= 40


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Hi", "--words", "0"], "whole numbers"),
        (["Hi", "--words", "-5"], "whole numbers"),
        (["Hi", "--words", "2.5"], "whole numbers"),
        (["", "--words", "5"], "empty"),
        (["Hi"], "a length"),
        (["Hi", "--word", "5"], "unrecognized"),
        (["Hi", "--words", "5", "--method", "marker"], "did you mean 'markers'"),
        (["Hi", "--words", "5", "--model", "./no/such/model"], "cannot load the model"),
        (["Hi", "--words", "9000"], "context window"),
        (["--input", "missing.csv"], "cannot read"),
        (["--rewrite", "missing.txt", "--words", "5"], "cannot read"),
        (["Hi", "--input", "missing.txt", "--words", "5"], "no prompt"),
        (["Hi", "--words", "5", "--method", "no_such_package:write"], "cannot import"),
    ],
)
def test_bad_input_exits_2_with_one_line(capsys, tiny_folder, arguments, cause):
    assert main(["write", "--model", tiny_folder, *arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err


def test_a_rewrite_reads_a_file_as_windows_saves_it(tmp_path, capsys, tiny_folder):
    (tmp_path / "note.txt").write_bytes(b"\xef\xbb\xbfOne two.\r\n\r\nThree four.\r\n")
    assert (
        main(["write", "--model", tiny_folder, "--rewrite", str(tmp_path / "note.txt"), "--words", "4"]) == 0
    )
    assert capsys.readouterr().out == "One two.\n\nThree four.\n"


def test_a_batch_resumes_and_is_not_overwritten_unasked(tmp_path, tiny_folder):
    source, record = tmp_path / "in.csv", tmp_path / "out.jsonl"
    source.write_text("prompt,words\nOne,2\nTwo,3\n")
    command = [
        "write",
        "--input",
        str(source),
        "--output",
        str(record),
        "--model",
        tiny_folder,
        "--method",
        "truncate",
    ]
    assert (status := main(command)) in (0, 1)  # a random model may miss its length
    first = record.read_bytes()
    assert [json.loads(line).get("target") for line in first.splitlines()] == [None, "2", "3"]
    assert (main(command), main([*command, "--seed", "1"])) == (status, 2)
    assert main([*command, "--overwrite", "--model", "./no/such/model"]) == 2
    assert record.read_bytes() == first
    assert main([*command, "--seed", "1", "--overwrite"]) in (0, 1)
    assert record.read_bytes() != first


def test_count_takes_several_files_a_column_and_characters(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Cafe\u0301 open.\n", encoding="utf-8")
    (tmp_path / "b.csv").write_text("id,Essay\nann,Owls don’t sleep.\n", encoding="cp1252")
    document = docx.Document()
    document.add_heading("Night owls")
    document.save("c.docx")
    for arguments, output in {
        "a.txt c.docx": "2 a.txt\n2 c.docx\n4 total\n",
        "a.txt c.docx --chars": "10 a.txt\n10 c.docx\n20 total\n",
        "c.docx --counter whitespace": "2\n",
        "b.csv --column essay --encoding cp1252": "3 b.csv:ann\n3 total\n",
    }.items():
        assert main(["count", *arguments.split()]) == 0
        assert capsys.readouterr().out == output


def test_measure_names_each_file_of_a_folder(tmp_path, capsys):
    for name, text in {"a, b.txt": "Owls hunt.", "blank.txt": ""}.items():
        (tmp_path / name).write_text(text)
    assert main(["measure", str(tmp_path)]) == 0
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    assert [(row["id"], row["total_words"]) for row in rows] == [("a, b.txt", "2"), ("blank.txt", "0")]


def test_a_closed_pipe_ends_a_command_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "ctg_lib.cli", "count", "-"], **pipes) as process:
        process.stdout.close()
        assert (process.communicate(b"Owls hunt.")[1], process.returncode) == (b"", 141)


@pytest.mark.parametrize(
    ("text", "ending", "status"),
    [("Owls hunt.", "model", 0), ("Owls.", "model", 1), ("", "model", 1), ("Owls hunt", "limit", 1)],
)
def test_style_delivers_a_failed_text_with_status_1(capsys, monkeypatch, text, ending, status):
    styled = Styled(text, {"total_words": 2, "nouns": 2}, {"total_words": count(text), "nouns": 1}, ending, 0)
    model = SimpleNamespace(generate_each=lambda *_, **__: [styled])
    monkeypatch.setattr(LingGen, "from_pretrained", lambda *_, **__: model)
    assert main(["style", "--set", "total_words=2"]) == status
    assert capsys.readouterr().out == f"{text}\n"
