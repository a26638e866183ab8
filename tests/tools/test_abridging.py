import pandas as pd
import pytest

from ctg_lib import InputError
from ctg_lib.evaluation.benchmarks import load_examples
from ctg_lib.evaluation.scoring import score_files
from ctg_lib.io.records import read_record
from ctg_lib.text.repetition import without_quotations
from ctg_study.length.benchmarks.experiments import LengthBenchmark, load_benchmarks
from ctg_study.length.judging.judges import NamedJudge
from ctg_study.length.runner import Runner
from ctg_study.shared.recorded import RECORDED
from tools.abridge_records import abridge, abridged, source_of


@pytest.mark.parametrize(
    ("text", "source", "left"),
    [
        ("So: A b, c d. Then a b.", "a b c d e", "So: […]. Then a b."),
        ("a b c x c d e", "a b c d e", "[…] x […]"),
        ("a b c a b c!", "a b c", "[…]!"),
        ("他说天是蓝的。", "天是蓝的", "他说[…]。"),
        ("So a b x y z c.", "a b c, then x y z", "So […]."),
        ("a b", "a b", "a b"),
    ],
)
def test_only_long_quotations_go(text, source, left):
    assert without_quotations(text, source, 3) == left


def copy_the_reference(job):
    return "It says: " + next(
        text for request, text in load_examples("short") if request.prompt == job.prompt
    )


def test_an_abridged_record_gives_the_same_table_and_is_not_rated_again(tiny_folder, tmp_path):
    rated = []
    judge = NamedJudge("by length", lambda answer: rated.append(answer) or len(answer.text) / 100)
    bench = LengthBenchmark(Runner(tiny_folder, "cpu"), tmp_path)
    sources = {r.id: text for r, text in load_examples("short")}
    whole = bench.run({"copy": copy_the_reference}, "short", 2, judge=judge)
    path = bench.folder_of("short") / "copy.jsonl"
    assert [abridge(path, sources.get), abridge(path, sources.get)] == [2, 0]
    columns = ["words", "error", "complete", "rating", "rouge_l"]
    for rows in (load_benchmarks(tmp_path), bench.run({"copy": copy_the_reference}, "short", 2, judge=judge)):
        assert set(rows.text) == {"It says: […]."}
        pd.testing.assert_frame_equal(rows[columns], whole[columns])
    assert len(rated) == 2
    with pytest.raises(InputError, match="abridged"):
        score_files([str(path)], "whitespace")
    assert score_files([str(path)])[0]["error"]["value"] == pytest.approx(whole.error.mean())


def test_the_books_records_quote_no_benchmark():
    items = [
        item for path in RECORDED.rglob("*.jsonl") for item in read_record(path).items if "target" in item
    ]
    assert len(items) > 1000
    try:
        sources = [source_of(item["id"]) for item in items]
    except InputError:
        pytest.skip("needs the benchmarks' files")
    assert [
        new["id"] for new, old in zip(map(abridged, items, sources), items, strict=True) if new != old
    ] == []
