"""The two baselines that write nothing new, against which a model's control is read."""

import pandas as pd

from ctg_study.style.baselines.registry import StyleBaseline, find_baseline
from ctg_study.style.baselines.resources import BaselineResources
from ctg_study.style.experiments import ControlStudy
from ctg_study.style.results import SystemResults

TRIVIAL_BASELINES = {"One typical text": "typical", "Nearest training text": "nearest"}


def run_trivial_baselines(
    study: ControlStudy, training: pd.DataFrame, validation: pd.DataFrame
) -> dict[str, SystemResults]:
    """Answer the study's requests with each trivial baseline, and return the results by label.

    Neither samples, so the settings are fixed, and one record serves every run into the study's folder.
    """
    resources = BaselineResources(training, validation, study.folder)
    for name in TRIVIAL_BASELINES.values():
        study.run(name, StyleBaseline(find_baseline(name), resources), candidates=1, temperature=0)
    return {label: SystemResults(study.folder, name) for label, name in TRIVIAL_BASELINES.items()}
