import pandas as pd
import pytest

from ctg_lib import MarkerGen, Markers, Writer
from ctg_lib.evaluation.statistics import mean
from ctg_study.length.stages import ablations, plots
from ctg_study.length.stages.library_run import run_in_library
from tests.models import byte_tokenizer, tiny_network


def test_a_loaded_network_gives_what_a_writer_gives(tiny_folder):
    method = MarkerGen(stages=2, markers=Markers(1))
    ours = run_in_library(method, tiny_network("llama"), byte_tokenizer(), "Why?", 3)
    theirs = Writer(tiny_folder, method=method, device="cpu", dtype="float32", progress=False).write(
        "Why?", 3
    )
    assert (ours.text, tuple(ours.stages)) == (theirs.text, theirs.stages)
    prompt, _, answer = ours.transcript.rpartition("<answer>")
    assert prompt.startswith("Why?")
    assert theirs.markers and all(marker.label in answer for marker in theirs.markers)


def test_each_panel_plots_its_own_measure():
    names = list(ablations.variants([4], ["words"]))
    rows = pd.DataFrame({"method": names, "error": [0.1, 0.2, 0.3, 0.4, 0.5], "rating": [5, 4, 3, 2, 1]})
    errors = ablations.by_schedule(rows, lambda group: mean(group.error))
    ratings = ablations.by_schedule(rows, lambda group: mean(group.rating))
    figure = plots.errors_and_ratings(errors, ratings, pd.DataFrame({"error": [0.6], "rating": [4.5]}))
    for panel, three_stages, plain in zip(figure.axes, ([0.3, 0.1], [3, 5]), (0.6, 4.5), strict=True):
        points = {bars.get_label(): list(bars.lines[0].get_ydata()) for bars in panel.containers}
        assert points["Three stages"] == pytest.approx(three_stages)
        assert panel.lines[-1].get_ydata()[0] == plain
