import json

import pytest

from ctg_lib.cli import main
from ctg_lib.evaluation.scoring import score_files


def save(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def test_scores_are_measured_afresh_and_paired_by_id(tmp_path, capsys):
    first = save(
        tmp_path / "a.jsonl",
        {"format": "ctg-run", "version": 1},
        {"id": "x", "target": 4, "text": "One two.", "words": 4, "generated_tokens": 5, "inserted_tokens": 1},
        {"id": "y", "target": "<3", "text": "One two.", "generated_tokens": 4},
    )
    second = save(
        tmp_path / "b.jsonl",
        {"id": "y", "target": "<3", "text": "One"},
        {"id": "x", "target": "4", "text": "It is well known."},
        {"id": "z", "target": 2, "text": ""},
    )
    assert main(["score", first, second, "--json"]) == 0
    ours, theirs = map(json.loads, capsys.readouterr().out.splitlines())
    assert [ours[key]["value"] for key in ("error", "on_target", "tokens")] == [0.25, 0.5, 5]
    assert (theirs["n"], theirs["pairs"], theirs["error_change"]["value"]) == (3, 2, -0.25)
    assert "tokens" not in theirs
    assert main(["score", first, second]) == 0
    assert "-25.0% [-50.0, +0.0]" in capsys.readouterr().out


def test_an_exported_counter_is_used_throughout(tmp_path, capsys, tiny_folder):
    item = {"id": "x", "prompt": "Go.", "words": 2, "target": 2, "counter": "ifeval"}
    ours = str(tmp_path / "ours.jsonl")
    options = ["--model", tiny_folder, "--method", "truncate", "--output", ours]
    assert main(["write", "--input", save(tmp_path / "items.jsonl", item), *options]) in (0, 1)
    theirs = save(tmp_path / "theirs.jsonl", {"target": 2, "text": "Well-known.", "counter": "ifeval"})
    for flags, error in (([], 0), (["--counter", "writer"], 0.5)):
        assert main(["score", ours, theirs, "--json", *flags]) == 0
        score = json.loads(capsys.readouterr().out.splitlines()[-1])
        assert (score["pairs"], score["error"]["value"]) == (1, error)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"id": "x", "target": 5, "text": "A."}], "another target"),
        ([{"id": "x", "target": 4, "text": "A.", "counter": "ifeval"}], "another counter"),
        ([{"id": "q", "target": 4, "text": "A."}], "shares no id"),
        ([{"id": "x", "target": 4, "text": "A."}] * 2, "twice"),
        ([{"id": "x", "text": "A."}], "no target"),
        ([{"id": "x", "target": 4, "chars": 9, "text": "A."}], "another target"),
        ([{"id": "x", "target": 4, "text": None}], "row 1: the text must be text"),
    ],
)
def test_outputs_that_cannot_be_compared_are_refused(tmp_path, capsys, rows, cause):
    first = save(tmp_path / "a.jsonl", {"id": "x", "target": 4, "text": "A."})
    assert main(["score", first, save(tmp_path / "b.jsonl", *rows)]) == 2
    assert cause in capsys.readouterr().err


def test_a_file_of_prompts_with_texts_added_is_scored(tmp_path):
    (tmp_path / "a.csv").write_text("prompt,words,chars,text\nGo.,2,,We went.\nStay.,,5,We stayed.\n")
    [score] = score_files([str(tmp_path / "a.csv")])
    assert (score["n"], score["on_target"]["value"]) == (2, 0.5)


def test_each_method_in_a_chapters_folder_is_compared_within_its_benchmark(tmp_path):
    header = {"format": "ctg-run", "version": 1, "settings": {"method": "Any()", "counter": "writer"}}
    for source in ("a", "b"):
        (tmp_path / source).mkdir()
        for method, text in {"first": "One two.", "second": "One."}.items():
            save(tmp_path / source / f"{method}.jsonl", header, {"id": source, "target": "2", "text": text})
        save(tmp_path / source / "scores.jsonl", header | {"settings": {"scorer": "gpt2"}}, {"nats": [1]})
    scores = score_files([str(tmp_path)])
    assert [score["error"]["value"] for score in scores] == [0, 0.5, 0, 0.5]
    assert [score.get("baseline") for score in scores] == [None, scores[0]["file"], None, scores[2]["file"]]
