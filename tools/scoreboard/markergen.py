"""MarkerGen's claims, against SmolLM2-360M. Errors are in points, and differences are paired by item."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ctg_lib.baselines.ruler import level_of
from ctg_lib.evaluation.statistics import Estimate, bootstrap, proportion
from ctg_study.length.attention.experiments import MARKERS, load_attention
from ctg_study.length.benchmarks.experiments import load_benchmarks
from ctg_study.length.benchmarks.tables import source_label
from ctg_study.length.comparison import load_comparison
from ctg_study.length.diagnosis.error_analysis import load_diagnoses
from ctg_study.length.diagnosis.findings import FINDINGS, LARGE
from ctg_study.length.judging.length_bias import corrected, with_corrected
from ctg_study.shared.recorded import RECORDED
from tools.scoreboard.claims import Claim, Evidence, averaged

_MODEL = "SmolLM2-360M"
_TABLE_3 = ("truthfulqa", "cnn_dailymail", "hanna", "heuristic")
_LENGTHS = ("open_qa@100", "open_qa@200", "open_qa@300", "open_qa@400")
_RANGES = ("open_qa@under-100", "open_qa@100-150", "open_qa@160-200", "open_qa@over-500")
_INTERVALS = (1, 4, 16, 32, 64)
_POINTS = "+.0f"
_CAVEATS = {
    "1": "But the model loses its place in the letters too.",
    "5": "The chapter has the plans' quality.",
    "6": "The chapter has the change in quality.",
    "7": "But only because, at wide steps, it signs off with the number that it was asked for.",
}


def _by_item(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column for each method. Items keep their order, so that resampling agrees with the chapters'."""
    return rows.pivot(index="id", columns="method", values=column).loc[rows.id.unique()].astype(float)


def diagnosis() -> Iterator[Claim]:
    found = load_diagnoses(RECORDED / "diagnosis")[_MODEL]
    for finding, tests in FINDINGS.items():
        evidence = [averaged(name, 100 * test(found), _POINTS, above=0) for name, test in tests.items()]
        yield Claim(f"Finding {finding}", 1, evidence, _CAVEATS.get(finding[0], ""))
    left = averaged("error", 100 * found.residual().error, ".0f", below=100 * LARGE)
    yield Claim("With a tool to count, little error is left (appendix E.3)", 1, [left])


def _against_implicit(label: str, rows: pd.DataFrame) -> Evidence:
    errors = 100 * _by_item(rows, "error")
    return averaged(f"{label}, minus Implicit", errors.markergen - errors.implicit, _POINTS, below=0)


def _on(rows: pd.DataFrame, *sources: str) -> list[Evidence]:
    return [_against_implicit(source_label(name), rows[rows.source == name]) for name in sources]


def benchmarks(everything: pd.DataFrame) -> Iterator[Claim]:
    everything = everything[everything.method.isin(["plain", "implicit", "markergen", "landing"])]
    rows = everything[everything.model == _MODEL]
    rated = rows[rows.source.isin(_TABLE_3)]
    rated = rated.assign(rating=with_corrected(rated).corrected)
    errors, ratings, tokens = (_by_item(rated, column) for column in ("error", "rating", "tokens"))
    overall = averaged("error on four tasks", 100 * errors.markergen, ".0f", below=100 * LARGE)
    yield Claim("Its error is small, at 5.57% (quoted; section 4.2)", 5, [overall])
    yield Claim("Its error is below Implicit's on every task (Table 3)", 5, _on(rows, *_TABLE_3))
    by_model = everything[everything.source == "truthfulqa"].groupby("model", sort=False)
    sizes = [_against_implicit(f"{model} on TruthfulQA", own) for model, own in by_model]
    yield Claim("It is so for every model (section 4.3)", 5, sizes)
    gain = averaged("rating minus Implicit's", ratings.markergen - ratings.implicit, above=0)
    yield Claim("Its texts are rated higher (Table 3)", 5, [gain])
    saved = averaged("tokens minus Implicit's", tokens.markergen - tokens.implicit, _POINTS, below=0)
    by_design = "This cannot fail: Implicit stops only once it has spent more."
    yield Claim("It spends fewer tokens (Table 3)", 5, [saved], by_design)


def generality(everything: pd.DataFrame) -> Iterator[Claim]:
    rows = everything[everything.model == _MODEL]

    def own(source: str) -> pd.DataFrame:
        """MarkerGen's rows, by the prompt's index in its benchmark, which pairs one target with another."""
        found = rows[(rows.source == source) & (rows.method == "markergen")]
        return found.set_index(found.id.str.partition("/")[2])

    def out_of_range(source: str) -> Evidence:
        missed = ~own(source).on_target
        percent = Estimate(*(100 * bound for bound in proportion(missed)))
        return Evidence(f"{source_label(source)}, outside", percent, len(missed), ".0f", below=100 * LARGE)

    yield Claim("It wins on open questions too (Table 4)", 5, _on(rows, *_LENGTHS))
    growth = 100 * (own("open_qa@400").error - own("open_qa@100").error)
    yield Claim(
        "Its error falls as the target grows, and stays low at 1,000 words (Tables 3 and 4)",
        5,
        [
            averaged("error at 400 words minus at 100", growth, _POINTS, below=0),
            averaged("error at 500 to 1,000", 100 * own("heuristic").error, ".0f", below=100 * LARGE),
        ],
    )
    yield Claim("It nearly always meets a range (Table 4)", 5, [out_of_range(source) for source in _RANGES])
    yield Claim(
        "It wins in Chinese (Table 8)",
        5,
        _on(rows, "gaokao"),
        "On length alone. This model cannot write Chinese: it copies the question, or loops.",
    )


def ruler() -> Claim:
    rows = load_comparison(RECORDED / "benchmarks" / "ruler")
    hits = [words in level_of(aim).precise for words, aim in zip(rows.words, rows.aim, strict=True)]
    matches = 100 * _by_item(rows.assign(hit=hits), "hit")
    gain = averaged(
        "precise matches, after training minus before", matches.ruler - matches.plain, _POINTS, above=0
    )
    note = "On 135M, with too little training to ask whether it carries over to other tests."
    return Claim("Ruler, a baseline, learns its own test (Table 7)", 5, [gain], note)


def ablations(everything: pd.DataFrame) -> Iterator[Claim]:
    rows = everything[(everything.model == _MODEL) & (everything.source == "truthfulqa")]
    paired = rows[rows.method.isin(["two-stage", "implicit"])]
    two = 100 * _by_item(paired, "error")
    yield Claim(
        "Two stages are more accurate than Implicit (section 4.4)",
        3,
        [averaged("error minus Implicit's", two["two-stage"] - two.implicit, _POINTS, below=0)],
    )
    rows = rows[
        rows.method.str.match("plain|markergen|two-stage|self-markers") & ~rows.method.str.endswith("landing")
    ]
    errors, ratings = 100 * _by_item(rows, "error"), _by_item(rows.assign(rating=corrected(rows)), "rating")

    def fixed(table: pd.DataFrame, pipeline: str) -> pd.Series:
        return table[[f"{pipeline}-{interval}" for interval in _INTERVALS]].mean(axis=1)

    tool = fixed(errors, "two-stage") - fixed(errors, "self-markers")
    yield Claim(
        "A tool's markers beat the model's own (Table 5)",
        3,
        [averaged("error of two stages minus no tool's", tool, _POINTS, below=0)],
    )
    yield Claim(
        "The decaying schedule beats a fixed one (Table 5)",
        3,
        [
            averaged("error minus theirs", errors.markergen - fixed(errors, "markergen"), _POINTS, below=0),
            averaged("rating minus theirs", ratings.markergen - fixed(ratings, "markergen"), above=0),
        ],
    )
    yield Claim(
        "A draft protects quality from the markers (Table 5)",
        3,
        [averaged("rating of three stages minus two", ratings.markergen - ratings["two-stage"], above=0)],
    )
    forms = {"`[k]`": "markergen-number", "`[N − k]`": "markergen-remaining"}
    yield Claim(
        "`[k words]` is the most accurate form (Table 6)",
        3,
        [
            averaged(f"error minus that of {form}", errors.markergen - errors[name], _POINTS, below=0)
            for form, name in forms.items()
        ],
    )


def attention() -> Iterator[Claim]:
    rows = load_attention(RECORDED / "attention" / MARKERS).query("setting == '8' and shown == 'markers'")
    depth = rows.layer.max()
    early, late = (
        rows[band].groupby("id")[["lift", "entropy"]].mean()
        for band in (rows.layer <= depth // 4, rows.layer > depth - depth // 4)
    )
    lift = averaged("attention over their share", early.lift, ".2f", above=1)
    shift = averaged("early layers minus late", early.lift - late.lift, above=0)
    yield Claim(
        "Early layers focus on the markers, and late ones turn away (Figure 6)",
        11,
        [lift, shift],
        "A neutral note in their place draws almost as much.",
    )
    fall = averaged("late layers minus early", late.entropy - early.entropy, below=0)
    yield Claim(
        "Entropy falls with depth (Figure 10)", 11, [fall], "It falls as far with no count in the text."
    )
    words = _by_item(load_comparison(RECORDED / "attention" / "falsified"), "words")
    ratio = bootstrap(np.divide, words.half, words.double)
    yield Claim(
        "The length follows the markers (section 4.5)",
        11,
        [Evidence("words under halved counts over doubled", ratio, len(words), ".2f", above=2)],
        "The test is ours. Full obedience would give 4.",
    )


def claims() -> list[Claim]:
    rows = load_benchmarks(RECORDED / "benchmarks" / "test")
    return [*diagnosis(), *benchmarks(rows), *generality(rows), ruler(), *ablations(rows), *attention()]
