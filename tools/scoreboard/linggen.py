"""LingGen's claims, against its method as published on distilgpt2."""

from collections.abc import Iterator

import numpy as np

from ctg_lib.evaluation.statistics import Estimate, bootstrap
from ctg_lib.io.records import read_record
from ctg_study.shared.recorded import RECORDED
from ctg_study.style.attributes.checks import CORRELATED_TEXTS, load_checks
from ctg_study.style.experiments import COUNTS
from ctg_study.style.interactions.effects import CLAIMS, interactions, squared_errors
from ctg_study.style.results import SystemResults
from tools.scoreboard import ablations, baselines
from tools.scoreboard.claims import Claim, Evidence, tally
from tools.speed.table import ROWS, ratio


def control() -> Iterator[Claim]:
    published = SystemResults(RECORDED / "linggen", "published-1")
    n = len(published.references)
    yield Claim(
        "One vector controls any number of attributes (Table 6)",
        8,
        [
            Evidence(
                f"relative MSE, with {count} set",
                published.relative_mse(count),
                n,
                ".2f",
                below=1,
            )
            for count in COUNTS
        ],
    )
    ours = published.rows.groupby("reference")[["nats", "tokens"]].mean()
    real = published.references.loc[ours.index]
    perplexity = bootstrap(
        lambda a, b, c, d: np.exp(a / b - c / d), ours.nats, ours.tokens, real.nats, real.tokens
    )
    yield Claim(
        "Control leaves its perplexity competitive (Table 2)",
        8,
        [Evidence("over real texts'", perplexity, n, ".2f", below=1)],
        "A weak test: sampling favours likely words, and the paper's uncontrolled model passes too.",
    )
    speed = read_record(RECORDED / "speed.jsonl").items
    times = [pair for item in speed for label, *pair in item["pairs"] if label == "published"]
    cost = ratio(*zip(*times, strict=True))
    yield Claim(
        "It writes as fast as its base model (Table 2)",
        8,
        [Evidence("ratio of times", cost, len(times), ".2f", below=ROWS["published"].goal)],
        "The [speed table](manual/speed.md) has the method.",
    )


def attributes() -> Iterator[Claim]:
    matrix = load_checks(RECORDED / "attributes" / "checks.jsonl")["correlations"].to_numpy()
    pairs = matrix[np.triu_indices_from(matrix, k=1)]
    margin = 1.96 / CORRELATED_TEXTS**0.5  # one correlation's, which is wider than their mean's
    usual = Estimate(pairs.mean(), pairs.mean() - margin, pairs.mean() + margin)
    yield Claim(
        "The attributes' mean correlation is low, at 0.29 (quoted; section 3)",
        6,
        [Evidence("mean", usual, CORRELATED_TEXTS, ".2f", below=0.5)],
        f"But {(pairs > 0.9).sum()} of the {len(pairs)} pairs are above 0.9.",
    )
    errors = squared_errors(SystemResults(RECORDED / "interactions", "published-1"))
    effects, named = interactions(errors), []
    for by, verb, others in CLAIMS:
        for of in others:
            row = effects.loc[of, by]
            change = Evidence(of, Estimate(row.change, row.low, row.high), int(row.n))
            named.append(change._replace(below=0) if verb == "helps" else change._replace(above=0))
    right, wrong = tally(named)
    note = f"Of its {len(named)} effects, {right} are found and {wrong} reversed, in {len(errors):,} texts."
    yield Claim("Attributes help and hinder each other (section 5.3)", 10, named, note, is_listed=False)


def claims() -> list[Claim]:
    return [*control(), *baselines.claims(), *ablations.claims(), *attributes()]
