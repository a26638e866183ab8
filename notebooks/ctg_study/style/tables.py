"""Tables of attribute control. Brackets hold 95% intervals, which resample references."""

from collections.abc import Callable, Mapping

import pandas as pd

from ctg_lib.evaluation.statistics import mean, proportion
from ctg_lib.text.counting import count as count_words
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete
from ctg_study.style.results import SystemResults


def system_table(
    systems: Mapping[str, SystemResults], columns: Mapping[str, Callable[[SystemResults], object]]
) -> pd.DataFrame:
    cells = {
        label: {title: cell(system) for title, cell in columns.items()} for label, system in systems.items()
    }
    return pd.DataFrame.from_dict(cells, orient="index")


def control_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    return system_table(
        systems,
        {
            "n": lambda system: len(system.rows),
            "MSE": lambda system: f"{system.error():.2f}",
            "Share of shuffled": lambda system: f"{system.share_of_shuffled():.2f}",
            "Plain z-score MSE": lambda system: f"{system.error('plain_error'):.2f}",
        },
    )


def text_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """Perplexity appears if every system was scored. One that quotes the corpus has no texts to read."""
    systems = {label: system for label, system in systems.items() if system.rows.text.any()}
    scored = all(system.rows.nats.notna().all() for system in systems.values())
    perplexity = {"Perplexity": lambda system: f"{system.perplexity():.1f}"} if scored else {}
    return system_table(
        systems,
        perplexity
        | {
            "Variety": lambda system: f"{system.variety():.0%}",
            "Ends a sentence": lambda system: f"{proportion(system.rows.text.map(is_complete)):.1%}",
            "Has no word": lambda system: f"{proportion(system.rows.text.map(count_words) == 0):.1%}",
            "Repeated 4-grams": lambda system: f"{mean(system.rows.text.map(repeated_share)):.1%}",
        },
    )
