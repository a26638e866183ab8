"""The attention chapter's tables. Each text is one observation, however many layers and tokens it has."""

import pandas as pd

from ctg_lib.evaluation.statistics import bootstrap, mean, paired_difference

FACTORS = {"half": 0.5, "true": 1.0, "double": 2.0, "neutral": 0.0}


def schedule_label(setting: str) -> str:
    return f"Every {setting}" if setting.isdigit() else setting.title()


def lift_table(rows: pd.DataFrame) -> pd.DataFrame:
    depth = rows.layer.max()
    quarter = max(depth // 4, 1)
    bands = {"early": rows.layer <= quarter, "late": rows.layer > depth - quarter}
    cells = {}
    for setting in rows.setting.unique():
        for band, is_within in bands.items():
            own = rows[is_within & (rows.setting == setting)]
            lifts = own.pivot_table(values="lift", index="id", columns="shown")
            cells[f"{schedule_label(setting)}, {band} layers"] = {
                "n": len(lifts),
                "Markers": f"{mean(lifts.markers):.2f}",
                "Neutral notes": f"{mean(lifts.neutral):.2f}",
                "Difference": f"{mean(lifts.markers - lifts.neutral):+.2f}",
            }
    return pd.DataFrame.from_dict(cells, orient="index")


def falsified_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Lengths under each kind of marker, against those under true ones."""
    true = rows[rows.method == "true"]
    cells = {}
    for name, factor in FACTORS.items():
        own = rows[rows.method == name]
        pairs = own.merge(true, on="id")
        ratio = bootstrap(lambda ours, theirs: ours / theirs, pairs.words_x, pairs.words_y)
        cells[name.title()] = {
            "n": len(own),
            "Words": f"{mean(own.words):.0f}",
            "Difference": f"{paired_difference(own, true, 'words'):+.0f}" * (name != "true"),
            "Ratio": f"{ratio:.2f}" * (name != "true"),
            "Ratio if obeyed": f"{1 / factor:g}" if factor not in (0, 1) else "",
        }
    return pd.DataFrame.from_dict(cells, orient="index")


def bos_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Means over the layers."""
    titles = {
        "share": "Attention on the start token",
        "even_share": "Its share of the tokens",
        "entropy": "Entropy",
    }
    cells = {}
    for column, title in titles.items():
        texts = rows.pivot_table(values=column, index="id", columns="shown")
        cells[title] = {
            "n": len(texts),
            "With the vector": f"{mean(texts['vector']):.3f}",
            "Without": f"{mean(texts['no vector']):.3f}",
            "Difference": f"{mean(texts['vector'] - texts['no vector']):+.3f}",
        }
    return pd.DataFrame.from_dict(cells, orient="index")
