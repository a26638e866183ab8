"""What a comparison had to train, recorded under training/, since the models themselves are not kept."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ctg_lib.io.records import read_record
from ctg_lib.linggen.batches import Examples
from ctg_lib.linggen.checkpoint import read_description
from ctg_study.shared.records import fill_record, record_path
from ctg_study.style.baselines.resources import BaselineResources
from ctg_study.style.experiments import ControlStudy

TRAINING, DISCRIMINATOR = "training", "discriminator"


def training_path(folder: Path, name: str) -> Path:
    return record_path(folder / TRAINING, name)


def read_training(folder: Path, name: str) -> pd.DataFrame:
    return pd.DataFrame(read_record(training_path(folder, name)).items)


def _record(study: ControlStudy, name: str, settings: Mapping[str, Any], rows: pd.DataFrame) -> None:
    """Append the rows that a training's record lacks. They have no key, so they are matched by order."""
    path = training_path(study.folder, name)
    fill_record(path, settings, study.command, [({}, row) for row in rows.to_dict("records")], iter)


def record_curve(study: ControlStudy, name: str, model: Path) -> None:
    """Record the learning curve of the model in a folder, with the number of texts read by each point."""
    training = read_description(model)["training"]
    curve, settings = pd.DataFrame(training["curve"]), training["settings"]
    _record(study, name, settings, curve.assign(texts=curve.step * settings["batch_size"]))


def record_discriminator(study: ControlStudy, resources: BaselineResources) -> pd.DataFrame:
    """Test the discriminator, and record and return a row for each validation text.

    `real` is its MSE when the targets are the next text's attributes, as a baseline's text would be scored.
    `estimated` is the discriminator's idea of that.
    """
    examples = Examples.prepare(resources, resources.validation)
    estimates, others = resources.discriminator.estimates(examples), np.roll(examples.values, 1, axis=0)

    def errors(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return (((values - targets) * resources.scaler.shrinkage) ** 2).mean(axis=1).astype(float).round(4)

    rows = {
        "error": errors(estimates, examples.values),
        "error_of_mean": errors(0 * estimates, examples.values),
        "estimated": errors(estimates, others),
        "real": errors(examples.values, others),
    }
    _record(study, DISCRIMINATOR, resources.discriminator_run, pd.DataFrame(rows))
    return pd.DataFrame(rows)
