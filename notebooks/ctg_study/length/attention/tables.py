"""The attention chapter's tables. Each text is one observation, however many layers and tokens it has."""

import pandas as pd

from ctg_study.shared.tables import (
    blank_for,
    build_table,
    difference_from,
    mean_of,
    ratio_to,
)

FACTORS = {"half": 0.5, "true": 1.0, "double": 2.0, "neutral": 0.0}


def schedule_label(setting: str) -> str:
    return f"Every {setting}" if setting.isdigit() else setting.title()


def _by_text(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Each text's mean over the layers, with a column for each way in which it was shown."""
    return rows.pivot_table(values=column, index="id", columns="shown")


def lift_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The lift of markers and of neutral notes, in the first and the last quarter of the layers."""
    depth = rows.layer.max()
    quarter = max(depth // 4, 1)
    bands = {"early": rows.layer <= quarter, "late": rows.layer > depth - quarter}
    groups = {
        f"{schedule_label(setting)}, {band} layers": _by_text(
            rows[within & (rows.setting == setting)], "lift"
        )
        for setting in rows.setting.unique()
        for band, within in bands.items()
    }
    columns = {"n": len, "Markers": mean_of("markers", ".2f"), "Neutral notes": mean_of("neutral", ".2f")}
    return build_table(groups, columns | {"Difference": mean_of("markers - neutral", "+.2f")})


def falsified_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Lengths under each kind of marker, against those under true ones."""
    true = rows[rows.method == "true"]
    columns = {
        "Words": mean_of("words", ".0f"),
        "Difference": blank_for("true", difference_from(true, "words", "+.0f")),
        "Ratio": blank_for("true", ratio_to(true, "words", ".2f")),
    }
    table = build_table({name.title(): rows[rows.method == name] for name in FACTORS}, {"n": len, **columns})
    obeyed = [f"{1 / factor:g}" if factor not in (0, 1) else "" for factor in FACTORS.values()]
    return table.assign(**{"Ratio if obeyed": obeyed})


def bos_table(rows: pd.DataFrame) -> pd.DataFrame:
    """LingGen's attention on its start token, and its entropy, with the vector and without."""
    groups = {
        "Attention on the start token": _by_text(rows, "share"),
        "Its share of the tokens": _by_text(rows, "even_share"),
        "Entropy": _by_text(rows, "entropy"),
    }
    columns = {
        "n": len,
        "With the vector": mean_of("vector", ".3f"),
        "Without": mean_of("`no vector`", ".3f"),
    }
    return build_table(groups, columns | {"Difference": mean_of("vector - `no vector`", "+.3f")})
