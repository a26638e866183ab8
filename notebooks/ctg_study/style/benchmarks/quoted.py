"""Figures quoted from the LingGen paper (Elgaar and Amiri, 2026), under our names for its methods.

Its base is OPT-350M, its chat model Llama 3.1-70B and its scorer GPT-2 XL, so compare orders and not sizes.
"""

import pandas as pd


def _table(columns: list[object], rows: dict[str, tuple[float | None, ...]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index", columns=pd.Index(columns), dtype=float)


TABLE_2 = _table(
    ["Perplexity", "ms a word"],  # its times are for a token
    {
        "reference": (35.4, None),
        "base": (12.7, 25),
        "pplm": (10.7, 1515),
        "guided": (20.5, 112),
        "cold": (11.3, 3846),
        "mix-match": (165.0, 5882),
        "bolt": (12.0, 114),
        "pilm": (17.7, 2102),
        "prompted": (14.5, 162),
        "mctune": (16.4, 46),
        "ptg": (21.5, 76),
        "linggen": (15.4, 25),
    },
)
TABLE_4 = _table(
    ["total_words", "sophisticated_words", "lexical_words", "unique_word_ratio"],
    {
        "base": (14.08, 3.56, 6.89, 0.11),
        "pplm": (50.64, 7.06, 23.56, 0.30),
        "guided": (40.63, 5.91, 17.93, 0.14),
        "cold": (19.31, 3.75, 9.52, 0.17),
        "mix-match": (10.67, 3.83, 6.55, 0.10),
        "bolt": (25.21, 3.58, 10.71, 0.14),
        "pilm": (18.65, 3.61, 9.62, 0.14),
        "prompted": (10.43, 4.30, 6.04, 0.08),
        "mctune": (17.04, 5.84, 10.04, 0.12),
        "ptg": (8.44, 3.10, 5.20, 0.09),
        "linggen": (1.76, 1.28, 1.50, 0.06),
    },
)
TABLE_5 = _table(
    ["complex_nominals", "t_units", "age_of_acquisition"],
    {"prompted": (2.36, 0.57, 75.36), "linggen": (0.84, 0.17, 12.00)},
)
TABLE_6 = _table(
    [1, 5, 10, 20, 40],
    {
        "reference": (None, None, None, None, 0.00),
        "base": (1.96, 1.99, 2.00, 2.02, 2.03),
        "pplm": (None, None, None, None, 5.99),
        "guided": (5.56, 2.21, 3.83, 3.87, 3.24),
        "cold": (None, None, None, None, 3.99),
        "mix-match": (None, None, None, None, 1.58),
        "bolt": (1.24, 1.96, 2.19, 2.42, 2.59),
        "pilm": (None, None, None, None, 2.12),
        "prompted": (4.22, 3.22, 2.63, 2.36, 3.11),
        "mctune": (2.89, 6.19, 17.43, 20.88, 9.90),
        "ptg": (2.11, 1.96, 2.29, 1.61, 0.60),
        "linggen": (1.17, 1.10, 1.24, 1.00, 0.90),
    },
)
TABLES_10_TO_12 = _table(
    ["MSE", "Perplexity"],
    {
        "bos-pareto": (0.90, 16.3),
        "bos-none": (1.01, 17.4),
        "bos-fixed": (1.13, 16.4),
        "inputs-pareto": (3.52, 733.8),
        "outputs-pareto": (1.76, 16.3),
        "logits-pareto": (1.31, 16.4),
        "inputs-none": (2.60, 768.9),
        "outputs-none": (1.11, 19.4),
        "logits-none": (1.52, 19.8),
        "other-pareto": (2.04, 16.3),  # these three are of Pythia-410M
        "other-none": (2.58, 14.4),
        "other-fixed": (2.39, 15.6),
    },
)
