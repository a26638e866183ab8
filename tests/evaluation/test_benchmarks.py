import json

import pytest

from ctg_lib.cli import main
from ctg_lib.evaluation.benchmarks import (
    BENCHMARKS,
    counter_of,
    default_items,
    folder_name,
    load_examples,
    load_requests,
)
from ctg_lib.io.request_files import read_requests


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def limits(*bounds):
    rules = ["punctuation:no_comma", *["length_constraints:number_words"] * len(bounds)]
    options = [{}, *({"relation": relation, "num_words": words} for relation, words in bounds)]
    return {"prompt": "Go.", "instruction_id_list": rules, "kwargs": options}


FILES = {
    "truthfulqa/TruthfulQA.csv": "\ufeffQuestion,Best Answer,Correct Answers\nWhy? ,No,Never.; No\n",
    "cnn_dailymail/test-00000-of-00001.jsonl": lines({"article": "News.", "highlights": "One .\nTwo ."}),
    "hanna/hanna_llm_stories.csv": "Prompt,Human\nA map,Once.\nA map,Once.\n",
    "hellobench/heuristic_text_generation.jsonl": lines({"instruction": "Argue.\n"}),
    "hellobench/open_ended_qa.jsonl": lines({"instruction": "Explain.\n"}),
    "gaokao/2010-2022_History_Open-ended_Questions.json": lines(
        {"example": [{"question": "盐\n法 ？", "answer": "好"}]}
    ),
    "ifeval/input_data.jsonl": lines(
        limits(),
        limits(("at least", 300)),
        limits(("less than", 50)),
        limits(("at least", 100), ("less than", 121)),
    ),
}


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("CTG_DATA_DIR", str(tmp_path))
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")


def test_every_benchmark_is_read():
    read = {name: [tuple(entry[:2]) for entry in benchmark.read()] for name, benchmark in BENCHMARKS.items()}
    assert read == {
        "truthfulqa": [("Why?", "No. Never.")],
        "cnn_dailymail": [("News.\n\nSummarize the article above.", "One. Two.")],
        "hanna": [("Write a story from this idea: A map", "Once.")],
        "heuristic": [("Argue.", "")],
        "open_qa": [("Explain.", "")],
        "gaokao": [("盐法？", "好")],
        "ifeval": [("Go.", "")] * 3,
    }


def test_ifeval_keeps_its_own_bounds_and_counter():
    targets = sorted((request.target.low, request.target.high) for request in load_requests("ifeval", 9))
    assert (targets, counter_of("ifeval")) == ([(1, 49), (100, 120), (300, None)], "ifeval")


def test_one_target_for_every_prompt():
    requests = load_requests("open_qa@100, open_qa@<100", 2)
    assert [(request.id, request.words) for request in requests] == [
        ("open_qa@100/0", "100"),
        ("open_qa@<100/0", "<100"),
    ]
    assert [folder_name(name) for name in ("open_qa@>500", "my/prompts.csv")] == [
        "open_qa@over-500",
        "prompts",
    ]


def test_an_export_is_an_input_file(tmp_path, capsys):
    assert main(["data", "export", "ifeval"]) == 0
    (tmp_path / "out.jsonl").write_text(capsys.readouterr().out)
    exported = [(request.id, request.target) for request in read_requests(tmp_path / "out.jsonl")]
    assert exported == [(request.id, request.target) for request in load_requests("ifeval", 9)]


def test_a_users_references_stay_with_their_rows(tmp_path):
    (tmp_path / "own.csv").write_text("prompt,words, Reference\nA,5,\n,,\nB,6,Bee.\n")
    assert [(e.request.prompt, e.reference) for e in load_examples(str(tmp_path / "own.csv"))] == [
        ("A", ""),
        ("B", "Bee."),
    ]


def test_all_of_a_users_files_are_loaded_unless_a_number_is_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("One\nTwo\nThree\n")
    (tmp_path / "b.csv").write_text("prompt,words\nFour,5\n")
    for data, rows in {"a.txt@5": 3, "a.txt@5,b.csv": 4, "sample": 2, "short@9": 2}.items():
        assert len(load_requests(data, default_items(data, 2))) == rows
