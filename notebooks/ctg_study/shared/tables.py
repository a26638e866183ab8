"""Building the book's tables: a row for each group, and a function for each column's cells.

The functions that make cells take a column's name, or an expression over columns, as in "a - b".
Brackets in a cell hold a 95% interval.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.formats.style import Styler

from ctg_lib.evaluation.statistics import bootstrap, mean, paired_difference, proportion

type Cell = Callable[[pd.DataFrame], object]


def build_table[Group](
    groups: Mapping[Any, Group], columns: Mapping[Any, Callable[[Group], object]]
) -> pd.DataFrame:
    """A table with a row for each group, whose cells are the columns' functions of that group."""
    cells = [[cell(group) for cell in columns.values()] for group in groups.values()]
    return pd.DataFrame(cells, index=list(groups), columns=list(columns))


def drop_empty(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns in which nothing was measured, and blank any other cell that was not."""
    return table.loc[:, (table != "n/a").any()].replace("n/a", "")


def mean_of(expression: str, spec: str) -> Cell:
    """A cell with the mean over the rows that have a value, in the format `spec`."""
    return lambda rows: format(mean(rows.eval(expression, engine="python").dropna()), spec)


def share_of(expression: str) -> Cell:
    """A cell with the percentage of rows for which the expression is true."""
    return lambda rows: f"{proportion(rows.eval(expression, engine='python')):.0%}"


def ratio_of(numerator: str, denominator: str, spec: str) -> Cell:
    """A cell with the ratio of two columns' totals."""
    return lambda rows: format(bootstrap(np.divide, rows[numerator], rows[denominator]), spec)


def difference_from(baseline: pd.DataFrame, column: str, spec: str) -> Cell:
    """A cell with the mean of a column minus the baseline's, paired by id."""
    return lambda rows: format(paired_difference(rows, baseline, column), spec)


def ratio_to(baseline: pd.DataFrame, column: str, spec: str) -> Cell:
    """A cell with the total of a column over the baseline's, paired by id."""
    ratio = ratio_of(f"{column}_x", f"{column}_y", spec)
    return lambda rows: ratio(rows[["id", column]].merge(baseline[["id", column]], on="id").dropna())


def blank_for(method: str, cell: Cell) -> Cell:
    """The same cell, but empty in one method's row, so that a baseline is not compared with itself."""
    return lambda rows: "" if rows.method.iloc[0] == method else cell(rows)


def with_wrapping(table: pd.DataFrame) -> Styler:
    """A table whose cells hold sentences, which wrap and stay text. Numbers get one decimal."""
    styled = table.style.format(precision=1, escape="html").format_index(escape="html")
    return styled.set_table_attributes('class="table mathjax_ignore"')
