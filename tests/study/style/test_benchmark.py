import random
import sys
from dataclasses import replace

import numpy as np
import pytest

from ctg_lib import InputError, measure
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.io.records import read_record
from ctg_lib.linggen.config import ModelConfig, TrainingConfig
from ctg_lib.linggen.corpus import split_of
from ctg_study.style.baselines.guided import Guided
from ctg_study.style.baselines.job import StyleJob
from ctg_study.style.baselines.prompted import EXAMPLES, Prompted
from ctg_study.style.baselines.registry import StyleBaseline, find_baseline
from ctg_study.style.baselines.resources import BaselineResources
from ctg_study.style.benchmarks import plots, quoted, tables
from ctg_study.style.benchmarks.ablations import STUDIES, ablation_configs, load_ablation
from ctg_study.style.benchmarks.experiments import StyleBenchmark, load_methods, on_same_requests
from ctg_study.style.benchmarks.replay import replay_scores
from ctg_study.style.benchmarks.training_records import read_training, record_discriminator, training_path
from ctg_study.style.corpora import load_corpus
from ctg_study.style.experiments import ControlStudy
from tests.models import Scripted

pytestmark = pytest.mark.filterwarnings("ignore:.*(left out|never vary)")


@pytest.fixture(scope="module")
def corpus():
    return load_corpus("sample")


@pytest.fixture
def bench(corpus, tiny_folder, tmp_path):
    config = TrainingConfig(ModelConfig(tiny_folder, encoder_width=10), epochs=1)
    kit = BaselineResources(
        split_of(corpus, "train"), split_of(corpus, "validation"), tmp_path / "models", config
    )
    study = ControlStudy(corpus, "validation", 3, tmp_path, counts=(1, 40), scorer=tiny_folder)
    return StyleBenchmark(study, kit, 1, 0.75, timed=2)


def test_lookups_are_scored_and_leave_no_text_in_a_record(bench, corpus, tmp_path):
    for _ in range(2):
        reference, nearest, typical = bench.compare(["reference", "nearest", "typical"]).values()
    assert reference.error().value == pytest.approx(0) and reference.error().value < nearest.error().value
    assert (
        nearest.error().value < typical.error().value == pytest.approx(typical.error("typical_error").value)
    )
    assert reference.perplexity().value == pytest.approx(reference.perplexity(of_references=True).value)
    written = "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))
    assert len(reference.rows) == 6 and not any(text[:30] in written for text in corpus.text)


def test_a_users_method_joins_the_tables(bench, tmp_path, monkeypatch):
    (tmp_path / "my_style.py").write_text(
        "def write(job):\n    return 'La ' * int(job.targets.get('total_words', 2) - 1) + 'end.'\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    systems = bench.compare(["base", "my_style:write"])
    assert tables.attribute_table(systems, ["total_words"], 40).iloc[1, 0] == "0.00 [0.00, 0.00]"
    assert list(tables.main_table(systems, 40)) == ["n", "MSE", "Relative MSE", "Perplexity"]
    assert list(tables.time_table(systems, 40)) == ["MSE", "ms a word", "Perplexity"]
    assert list(tables.count_table(systems, [1, 40], 40)) == ["MSE at 1", "MSE at 40", "Perplexity"]
    assert [len(table.columns) for table in tables.text_tables(systems)] == [3, 2]
    assert list(load_methods(tmp_path)) == ["Base model"]


def test_the_trivial_baselines_join_any_run_and_are_run_once(bench, tmp_path):
    asked = bench.compare(["nearest"])
    trivial = bench.trivial_baselines(asked)
    assert list(trivial) == ["One typical text", "Nearest training text"]
    assert trivial["Nearest training text"] is asked["Nearest training text"]
    again = replace(bench, candidates=4, temperature=1.0).trivial_baselines({})
    assert tables.main_table(again, 40).equals(tables.main_table(trivial, 40))
    assert list(load_methods(tmp_path)) == ["Nearest training text"]


def test_without_a_scorer_fluency_is_the_share_that_ends_a_sentence(bench, corpus, tmp_path, monkeypatch):
    (tmp_path / "endings.py").write_text(
        "def whole(job):\n    return 'It rained.'\ndef cut(job):\n    return 'It rained and'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    unscored = replace(bench, study=ControlStudy(corpus, "validation", 3, tmp_path, counts=[40]), timed=0)
    systems = unscored.compare(["typical", "endings:whole", "endings:cut"])
    fluency = tables.main_table(systems, 40)["Ends a sentence"]
    assert [cell.partition(" [")[0] for cell in fluency] == ["real text", "100%", "0%"]
    assert [panel.get_xlabel() for panel in plots.trade_off(systems, 40, 40).axes] == ["MSE"]


def test_a_longer_record_is_cut_to_the_requests_of_a_shorter_one(bench, corpus, tmp_path):
    [longer] = bench.compare(["typical"]).values()
    fewer = ControlStudy(corpus, "validation", 2, tmp_path / "fewer", counts=(1, 40))
    [shorter] = replace(bench, study=fewer).compare(["typical"]).values()
    cut = on_same_requests(longer, shorter)
    assert cut.error() == shorter.error() and len(cut.references) == 2 and len(longer.rows) == 6
    assert cut.absolute_errors("total_words", 40).equals(shorter.absolute_errors("total_words", 40))


def test_a_replay_gives_the_scores_after_each_prefix(bench):
    job = StyleJob(bench.resources, {"total_words": 9}, Sampler(), random.Random(0))
    tokens, prefixes = bench.resources.encode_text("Rain"), []
    log_probs = -np.arange(len(bench.resources.tokenizer), dtype=np.float32)

    def next_log_probs(prefix):
        prefixes.append(prefix)
        return log_probs

    scores = replay_scores(Guided(strength=3, choices=4), job, tokens, next_log_probs)
    assert prefixes == [tokens[:n] for n in range(len(tokens) + 1)]
    assert list(np.isfinite(scores).sum(axis=1)) == [4] + [5] * len(tokens)  # no text may stop at once
    bonuses = (scores - log_probs)[-1][np.isfinite(scores[-1])]
    assert (bonuses.min(), bonuses.max()) == pytest.approx((0, 3), abs=1e-3)


def test_more_candidates_bring_any_method_closer(bench, tmp_path, monkeypatch):
    (tmp_path / "any_length.py").write_text(
        "def write(job):\n    return ' '.join(f'word{n}' for n in range(job.rng.randint(2, 200))) + '.'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    [one], [many] = (
        replace(bench, candidates=k, timed=0).compare(["any_length:write"]).values() for k in (1, 8)
    )
    assert many.error().value < one.error().value / 2


def test_the_chat_model_is_given_tags_and_its_json_is_unwrapped(bench, monkeypatch):
    class Chat(Scripted):
        def few_shot_context(self, examples, message):
            asked.append(message)
            context = super().few_shot_context(examples, message)
            self._to_come[context] = self.encode('Three short words."} More.')
            return context

    asked = []
    monkeypatch.setattr("ctg_study.style.baselines.prompted.load_model", lambda _: Chat(""))
    [styled] = StyleBaseline(Prompted(), bench.resources).generate_each(
        [{"total_words": 3, "readability": 1 / 3}]
    )
    assert (asked, styled.text) == (["[total_words: 3] [readability: 0.33]"], "Three short words.")
    assert set(Chat("").encode("\\")) <= Prompted().text_sampler(bench.resources).banned([1])
    assert styled.achieved["readability"] == measure(styled.text).readability[0]


def test_settings_follow_a_name():
    assert find_baseline("guided@strength=10@choices=8") == Guided(10.0, 8)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("lingen", "did you mean 'linggen'"),
        ("guided@strenght=1", "'strength'"),
        ("bolt@iterations=a", "like 8"),
        ("prompted@examples=4", "from 0 to 3"),
    ],
)
def test_a_bad_name_stops_everything_before_it_starts(bench, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        bench.compare(["base", name])
    assert not (tmp_path / "base-1.jsonl").exists()


def test_ablations_that_share_a_name_share_a_recipe():
    studies = [ablation_configs(study, TrainingConfig(minutes=10), "other") for study in STUDIES]
    every = {name: config for study in studies for name, config in study.items()}
    assert list(map(len, studies)) == [4, 8, 3, 2, 3]
    assert all(
        config == every[name] and config.minutes == 10 for study in studies for name, config in study.items()
    )
    assert len(set(every.values())) == len(every) == 16


def test_an_ablation_trains_and_compares(bench, corpus, tiny_folder, tmp_path):
    study = ControlStudy(corpus, "validation", 3, tmp_path, counts=(1, 40), scorer=tiny_folder, scored=[40])
    systems = replace(bench, study=study).ablate(ablation_configs("feedback", bench.resources.config, ""))
    trivial = replace(bench, study=study).trivial_baselines({})
    table, (plain, fed) = tables.ablation_table(systems, trivial, 40), systems.values()
    assert list(table.index) == ["bos-pareto", "feedback-pareto", "One typical text", "Nearest training text"]
    assert (
        table["Minus the first"].iloc[1].startswith(f"{fed.rows.error.mean() - plain.rows.error.mean():+.2f}")
    )
    assert table.Perplexity.str.match(r"\d").all()
    assert table.equals(tables.ablation_table(load_ablation(tmp_path, "feedback"), trivial, 40))


def test_the_worked_examples_have_the_values_that_they_claim():
    for text, targets in EXAMPLES.items():
        assert measure(text)[list(targets)].iloc[0].to_dict() == targets


def test_what_was_trained_is_recorded_once(bench, tmp_path):
    for _ in range(2):
        replace(bench, timed=0).compare(["linggen", "ours", "ptg"])
        checks = record_discriminator(bench.study, bench.resources)
    for name in ("linggen", "ptg"):
        [texts] = read_training(tmp_path, name).texts
        assert 0 <= texts - len(bench.resources.examples.tokens) < bench.resources.config.batch_size
    theirs, ours = (
        read_record(training_path(tmp_path, name)).header["settings"] for name in ("linggen", "ours")
    )
    assert ours["architecture"] == theirs["architecture"] | {"feedback": True} != theirs["architecture"]
    assert ours["masking"]["sparse_share"] > theirs["masking"]["sparse_share"]
    assert read_training(tmp_path, "discriminator").equals(checks)
    assert len(checks) > 1 and checks.real.min() > 0


def test_the_discriminator_also_learns_from_unfinished_texts(bench):
    fragments = bench.resources._text_prefixes()
    assert all(bench.resources.training.text.str.startswith(text).any() for text in fragments.text)
    assert fragments.total_words.median() < bench.resources.training.total_words.quantile(0.01)
    assert list(fragments.characters) == list(measure(fragments.text).characters)
    assert len(bench.resources._discriminator_examples().tokens) == len(
        bench.resources.examples.tokens
    ) + len(fragments)


def test_quoted_figures_and_samples_stand_beside_the_right_method(bench):
    systems = replace(bench, timed=0).compare(["typical", "base"])
    table = tables.with_quoted(tables.count_table(systems, [1, 40], 40), quoted.TABLE_6.add_prefix("MSE at "))
    assert list(table.index) == [("One typical text", ""), ("Base model", ""), ("Base model", "quoted")]
    assert list(table.iloc[-1]) == ["1.96", "2.03", ""]
    samples, row = tables.sample_table(systems, 40, 1), systems["Base model"].at(40).iloc[1]
    assert samples.Text["Base model"] == row.text
    assert samples.Text["One typical text"] == tables.QUOTED_TEXT
    words = samples.Values.str.split(", ").str[samples.Text["Asked for"].split(", ").index("total_words")]
    assert float(words["Asked for"]) == row.target["total_words"]
    assert float(words["Base model"]) == measure(row.text).total_words[0]
    on_all = tables.attribute_table(systems, ["total_words"], 40).total_words["Base model"]
    misses = [
        abs(row.achieved["total_words"] - row.target["total_words"])
        for row in systems["Base model"].at(40).itertuples()
    ]
    assert on_all.startswith(f"{sum(misses) / 3:.2f}")
