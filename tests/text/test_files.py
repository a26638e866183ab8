import pytest

from ctg_lib import InputError
from ctg_lib.text.files import read_requests


def read(tmp_path, content, name="in.csv"):
    (tmp_path / name).write_bytes(content)
    return [(request.prompt, str(request.target)) for request in read_requests(tmp_path / name)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", b'prompt,words\nNA,60\n"a,\nb",10-20\n'),
        ("in.CSV", '\ufeffPrompt, WORDS \r\nNA,60.0\r\n,\r\n\r\n"a,\r\nb",10–20'.encode()),
        ("in.jsonl", b'{"prompt": "NA", "words": 60}\n\n{"prompt": "a,\\nb", "words": "10-20"}\n'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path, content, name) == [("NA", "60"), ("a,\nb", "10-20")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"prompt,words\nok,5\nbad,0\n", "row 3: cannot write"),
        (b"prompt,words\none, two,5\n", "row 2: more cells"),
        (b"prompt;words\nok;5\n", "with commas"),
        (b'prompt,words\n"open,5\n', "check its quotes"),
        (b"prompt,words\n", "no rows"),
        ("prompt,words\ncafé,5".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_errors_name_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
