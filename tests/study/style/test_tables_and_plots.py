import pandas as pd
import pytest

from ctg_study.shared.recorded import RECORDED
from ctg_study.style.plots import learning_curves
from ctg_study.style.results import SystemResults
from ctg_study.style.tables import attribute_errors, comparison_table, word_count_table


@pytest.fixture(scope="module")
def systems():
    """The texts that gave the targets, whose record has no scores, and a model's texts, which have."""
    records = {"Reference": "reference-1", "Model": "feedback-1"}
    return {label: SystemResults(RECORDED / "linggen", record) for label, record in records.items()}


def test_control_is_shown_beside_perplexity(systems):
    table = comparison_table(systems)
    assert list(table) == ["n", "MSE", "Relative MSE", "Perplexity"]
    assert table.MSE["Reference"] == "0.00 [0.00, 0.00]"
    assert list(table.Perplexity) == ["not scored", f"{systems['Model'].perplexity():.1f}"]


def test_the_perplexity_column_stays_when_nothing_was_scored(systems):
    table = comparison_table({"Reference": systems["Reference"]}, ["MSE"])
    assert table.loc["Reference"].to_dict() == {"MSE": "0.00 [0.00, 0.00]", "Perplexity": "not scored"}


def test_exact_word_counts_are_shown_beside_perplexity(systems):
    table = word_count_table(systems)
    assert list(table) == ["n", "Exact word count", "Perplexity"]
    assert [cell.startswith("100%") for cell in table["Exact word count"]] == [True, False]


def test_each_attribute_has_its_error_and_its_number_of_requests(systems):
    table, model = attribute_errors(systems, "absolute_error"), systems["Model"]
    misses = (model.achieved.nouns - model.targets.nouns).abs().dropna()
    assert list(table.loc["nouns"]) == [str(len(misses)), "0.00", f"{misses.mean():.2f}"]
    assert list(table.loc["Perplexity"]) == ["", "n/a", f"{model.perplexity().value:.1f}"]


def test_a_training_with_one_validation_is_stated_and_not_drawn():
    curve = pd.DataFrame({"step": [3, 6], "training_loss": [4.5, 4.0], "validation_loss": [4.25, 4.1]})
    short, long = learning_curves({"short": curve.head(1), "long": curve}).axes
    [note] = short.texts
    assert not short.lines
    assert all(part in note.get_text() for part in ("step 3", "4.50", "4.25"))
    assert [list(line.get_xdata()) for line in long.lines] == [[3, 6], [3, 6]]


def test_the_typical_text_worked_out_from_a_model_matches_its_own_record(systems):
    model, recorded = systems["Model"], SystemResults(RECORDED / "linggen", "typical-1")
    derived = model.typical_text()
    for column in ("error", "plain_error", "shuffled_error"):
        expected = recorded.rows.set_index("id")[column][derived.rows.id]
        assert list(derived.rows[column]) == pytest.approx(list(expected))
    assert comparison_table({"Typical": derived}).Perplexity.item() == "not scored"
    assert model.error().value < derived.error().value  # the model's own results are untouched
