import pandas as pd
import pytest

from ctg_lib.evaluation.statistics import mean
from ctg_study.length.benchmarks import plots, tables
from ctg_study.length.benchmarks.experiments import LengthBenchmark, load_benchmarks
from ctg_study.length.judging.judges import NamedJudge
from ctg_study.length.runner import Runner
from ctg_study.length.stages import ablations


def exact(job):
    return " ".join(["la"] * job.target.aim)


@pytest.fixture
def prompts(tmp_path):
    (tmp_path / "own.csv").write_text("prompt,words,reference\nSing.,2,la la\nHum.,4,la la\n")
    return str(tmp_path / "own.csv")


def test_a_users_method_joins_the_table_and_is_loaded_again(tmp_path, babbler, prompts):
    bench = LengthBenchmark(Runner("babbler"), tmp_path / "runs")
    methods = {"mine:exact": exact, "implicit": "implicit", "markergen": "markergen"}
    rows = bench.run(methods, prompts, 2, judge=NamedJudge("flat", lambda _: 3.0))
    tokens = rows.pivot(index="id", columns="method", values="tokens")
    assert (tokens.implicit > tokens.markergen).all()
    table = tables.method_table(rows, "markergen")
    assert list(table.loc["mine:exact", ["Mean error", "ROUGE-L", "Rating"]]) == [
        "0% [0, 0]",
        "0.83 [0.67, 1.00]",
        "3.0 [3.0, 3.0]",
    ]
    assert not any(":" in path.name for path in bench.folder.rglob("*"))
    again = tables.method_table(load_benchmarks(bench.folder), "markergen")
    pd.testing.assert_frame_equal(again, table)


def test_methods_that_share_passes_write_what_each_would_alone(tmp_path, babbler, prompts):
    def texts(folder, *names):
        bench = LengthBenchmark(Runner("babbler"), tmp_path / folder)
        return list(bench.run({name: name for name in names}, prompts, 2).text)

    assert texts("both", "truncate", "markers") == texts("one", "truncate") + texts("other", "markers")


def test_each_variant_lands_in_its_cell():
    names = list(ablations.variants([16, 4], ["words", "number"]))
    rows = pd.DataFrame({"method": names, "error": range(len(names))})
    table = ablations.schedule_table(ablations.by_schedule(rows, lambda group: mean(group.error)), ".0f")
    assert table.to_dict("split") == {
        "index": ["4", "16", "decaying"],
        "columns": ["No tool", "Two stages", "Three stages"],
        "data": [["8", "7", "6"], ["5", "4", "3"], ["", "1", "0"]],
    }


def test_rulers_bands():
    rows = pd.DataFrame({"method": "ruler", "aim": 80, "words": [70, 71, 100, 101], "error": 0})
    matches = tables.match_table(rows).loc["Ruler"]
    assert (matches["Precise match"][:3], matches["Flexible match"][:3]) == ("25%", "75%")


def test_contrasts_and_pooled_ratings_pair_items_within_their_source():
    rows = pd.DataFrame(
        [
            ("a", "plain", "1", 0.5, 10, 3.0, False),
            ("a", "landing", "1", 0.0, 40, 4.0, True),
            ("b", "plain", "1", 0.1, 20, 5.0, True),
            ("b", "landing", "1", 0.0, 10, 3.0, True),
        ],
        columns=["source", "method", "id", "error", "tokens", "rating", "on_target"],
    ).assign(words=9, aim=9)
    pairs = [("landing", "plain")]
    errors = tables.contrasts(rows, pairs, tables.error_against)
    costs = tables.contrasts(rows, pairs, tables.cost_against)
    assert (list(errors.iloc[:, 1]), list(costs.iloc[:, 1])) == (["-50%", "-10%"], ["4.0", "0.5"])
    assert tables.pooled_ratings(rows, ["landing"]).loc["Landing", "As rated"].startswith("-0.50")
    violations = tables.by_source(rows, tables.VIOLATIONS)["Plain prompt"]
    assert [cell.split()[0] for cell in violations] == ["100%", "0%"]


def two_sources(errors_a, errors_b):
    """The same three ids in two sources. Landing has the given errors, and its rows are in reverse order."""
    plain = {"method": "plain", "id": list("123"), "error": 0.5, "tokens": [10, 20, 30], "rating": 4.0}
    landing = {"method": "landing", "id": list("321"), "tokens": [90, 60, 30], "rating": 3.5}
    parts = [
        pd.DataFrame(own).assign(source=source, words=9, aim=9)
        for source, errors in {"a": errors_a, "b": errors_b}.items()
        for own in (plain, landing | {"error": errors})
    ]
    return pd.concat(parts, ignore_index=True)


def test_the_pooled_figure_shows_paired_estimates():
    estimates = tables.pooled_estimates(two_sources([0.1] * 3, [0.3] * 3), ["plain", "landing"])
    assert estimates.cost["landing"] == pytest.approx((3, 3, 3))  # unpaired, it would have some width
    dots = [panel.lines[-1].get_xdata()[0] for panel in plots.trade_offs(estimates).axes]
    assert dots == pytest.approx([20, 3, -0.5])


def test_a_source_has_a_winner_only_if_the_interval_excludes_zero():
    rows = two_sources([0.1, 0.2, 0.3], [0.0, 0.1, 1.0])
    assert tables.sources_by_outcome(rows, "landing", "plain") == {
        "lower": ["a"],
        "higher": [],
        "unclear": ["b"],
    }
    assert tables.sources_by_outcome(rows, "plain", "landing")["higher"] == ["a"]


def test_the_texts_shown_answer_the_same_item():
    rows = pd.DataFrame(
        {"method": ["plain", "plain", "mine", "mine"], "id": list("1221"), "text": list("abcd")}
    )
    assert tables.first_texts(rows.assign(words=1)).Text.to_dict() == {"Plain prompt": "a", "mine": "d"}


def test_a_benchmarks_fixed_targets_go_from_short_to_long():
    aims = {"mine": 5, "open_qa@over-500": 550, "open_qa@100-150": 125, "open_qa@under-100": 80, "hanna": 300}
    rows = pd.DataFrame({"source": list(aims), "aim": list(aims.values())})
    table = tables.by_source(rows.assign(method="plain", id="1", error=0.0), tables.ERROR)
    ranges = ["Open QA, under 100", "Open QA, 100-150", "Open QA, over 500"]
    assert list(table.index) == ["HANNA", *ranges, "mine"]
