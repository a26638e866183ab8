"""The blinded reading of a control study's texts: a sheet to fill in, and the labels that come back."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ctg_lib.io.records import text_digest
from ctg_study.shared.rating_sheets import labelled, write_sheet
from ctg_study.style.results import SystemResults

VERDICTS = ("grammatical", "meaningful", "on_topic", "cut_short")


def _coded(system: SystemResults) -> pd.DataFrame:
    """A system's rows, each with a code that changes with its text.

    A record leaves out a text of the corpus, so what that text achieved stands for it.
    """
    rows = system.rows
    keys = (f"{row.reference}/{row.text or row.achieved}" for row in rows.itertuples())
    return rows.assign(code=[f"t{text_digest(key)[:8]}" for key in keys])


def reading_sheet(systems: Mapping[str, SystemResults], corpus: pd.DataFrame, folder: Path) -> Path:
    """Write the systems' texts and their prompts to one shuffled sheet, which names no system."""
    rows, training = pd.concat(map(_coded, systems.values())), corpus[corpus.split == "train"]

    def looked_up(achieved: Mapping[str, float]) -> str:
        return training.text[(training[list(achieved)] - pd.Series(achieved)).abs().sum(axis=1).idxmin()]

    texts = [text or looked_up(achieved) for text, achieved in zip(rows.text, rows.achieved, strict=True)]
    prompts = rows.reference.map(corpus.set_index("id").prompt)
    sheet = pd.DataFrame({"code": rows.code, "prompt": prompts, "text": texts})
    return write_sheet(sheet, [*VERDICTS, "reason"], folder)


def read_texts(system: SystemResults, sheet: Path) -> pd.DataFrame:
    """The system's rows that are on a filled-in sheet, with their labels."""
    return labelled(_coded(system), sheet, VERDICTS)
