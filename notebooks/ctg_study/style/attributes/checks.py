"""Evidence that the extractor measures what it should. Each check gives a table of numbers, and no text."""

import gzip
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lftk
import numpy as np
import pandas as pd

from ctg_lib.evaluation.downloads import data_folder, data_path
from ctg_lib.evaluation.statistics import proportion
from ctg_lib.io.records import read_record
from ctg_lib.linggen.corpus import measure_cached
from ctg_lib.text.attributes.extractor import extractor_versions, measure
from ctg_lib.text.attributes.resources import COMMON_WORDS, common_words, parser
from ctg_study.shared.records import fill_record
from ctg_study.style.corpora import public_corpus
from ctg_study.style.corpus_sources import ONESTOP_LEVELS, onestop

CORRELATED_TEXTS = 5000
_TIMED_TEXTS, _TRIALS = 64, 5
_L2SCA_SAMPLE, _ANC_LIST = "reference/l2sca_sample.txt", "reference/anc_all_count.txt.gz"
_L2SCA_REPORT = {
    "total_words": 89,
    "sentences": 5,
    "verb_phrases": 11,
    "clauses": 7,
    "t_units": 5,
    "dependent_clauses": 1,
    "complex_t_units": 1,
    "coordinate_phrases": 1,
    "complex_nominals": 12,
}
_LFTK_KEYS = [
    *("t_stopword", "t_sent", "t_char", "a_word_ps", "a_char_ps", "a_char_pw", "a_syll_ps", "t_bry"),
    *(f"t_n_ent_{label}" for label in ("norp", "gpe", "law", "money", "ordinal")),
    *("n_cconj", "n_sconj", "n_noun", "n_propn", "n_num", "auto", "rt_average"),
]


def _training_texts(n: int) -> list[str]:
    return list(public_corpus().query("split == 'train'").text.head(n))


def correlations() -> pd.DataFrame:
    """The correlation of each pair of attributes, over training texts."""
    return measure_cached(_training_texts(CORRELATED_TEXTS)).corr()


def reading_levels() -> pd.DataFrame:
    """Each level's mean, and how often an article's advanced version is above its elementary one."""
    names, levels, texts = zip(*onestop(), strict=True)
    values = measure_cached(texts).set_index([list(levels), list(names)])
    by_level = {level: values.loc[level] for level in ONESTOP_LEVELS.values()}
    first, second, third = by_level.values()
    table = pd.DataFrame({level: rows.mean() for level, rows in by_level.items()})
    table["articles"] = len(third - first)
    table["in_order"] = ((second - first > 0) & (third - second > 0)).sum()
    rises = {name: proportion(change[change != 0] > 0) for name, change in (third - first).items()}
    return table.join(pd.DataFrame(list(rises.values()), index=list(rises)))


def speed() -> pd.DataFrame:
    """Seconds for the same texts, parsing included. LFTK computes its 20 attributes, and we all 40."""

    def seconds(extract: Callable[[list[str]], object], texts: list[str]) -> float:
        start = time.perf_counter()
        extract(texts)
        return time.perf_counter() - start

    def stock(texts: list[str]) -> object:
        return lftk.Extractor(list(parser().pipe(texts))).extract(_LFTK_KEYS)

    measure("This loads the parser and the word lists.")
    trials = np.reshape(_training_texts(_TIMED_TEXTS * _TRIALS), (_TRIALS, -1)).tolist()
    return pd.DataFrame(
        [{"texts": len(t), "lftk": seconds(stock, t), "ours": seconds(measure, t)} for t in trials]
    )


def l2sca_sample() -> pd.DataFrame:
    """Our syntactic counts beside L2SCA's own, on the sample text that comes with it."""
    ours = measure(data_path(_L2SCA_SAMPLE).read_text(encoding="utf-8")).iloc[0]
    return pd.DataFrame({"L2SCA (quoted)": _L2SCA_REPORT, "Ours": ours[list(_L2SCA_REPORT)].astype(int)})


def word_list_agreement() -> pd.DataFrame:
    """Our common words against the most frequent lemmas of the American National Corpus."""
    counts: Counter[str] = Counter()
    with gzip.open(data_path(_ANC_LIST), "rt", encoding="latin-1") as lines:
        for row in (line.split("\t") for line in lines):
            if len(row) == 4:
                counts[row[1]] += int(row[3])
    theirs, ours = {lemma for lemma, _ in counts.most_common(COMMON_WORDS)}, common_words()
    agreed = sum(uses for lemma, uses in counts.items() if (lemma in ours) == (lemma in theirs))
    return pd.DataFrame([{"shared": len(ours & theirs), "agreed_tokens": agreed, "tokens": counts.total()}])


def record_checks(path: Path, command: str) -> None:
    """Run the checks that the record lacks. Two need reference files that `ctg data fetch` does not bring."""
    checks = [speed, correlations, reading_levels]
    references = {_L2SCA_SAMPLE: l2sca_sample, _ANC_LIST: word_list_agreement}
    checks += [check for file, check in references.items() if (data_folder() / file).exists()]
    tasks = [({"id": check.__name__}, check) for check in checks]
    run = partial(map, lambda check: {"table": check().round(4).to_dict("split")})
    fill_record(path, extractor_versions(), command, tasks, run)


def load_checks(path: Path) -> dict[str, pd.DataFrame]:
    """Load each recorded check's table, by the check's name."""
    return {item["id"]: pd.DataFrame(**item["table"]) for item in read_record(path).items}
