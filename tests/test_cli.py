import json
import os
import subprocess
import sys

import pytest

from ctg_lib import count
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


def test_write_prints_one_json_line(capsys):
    assert main(["write", "Why do cats purr?", "--words", "14", "--model", REAL_MODEL, "--json"]) == 0
    item = json.loads(capsys.readouterr().out)
    assert (count(item["text"]), item["words"], item["met"]) == (14, 14, True)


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
        (["Hi", "--rewrite", "missing.txt", "--words", "5"], "no prompt"),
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
    assert main(command) == 0
    first = record.read_bytes()
    assert [json.loads(line).get("target") for line in first.splitlines()] == [None, "2", "3"]
    assert (main(command), main([*command, "--seed", "1"])) == (0, 2)
    assert main([*command, "--overwrite", "--model", "./no/such/model"]) == 2
    assert record.read_bytes() == first
    assert main([*command, "--seed", "1", "--overwrite"]) == 0
    assert record.read_bytes() != first
