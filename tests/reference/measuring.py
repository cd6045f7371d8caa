"""Running the estimators on tables and histories, for tests and benchmarks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from marketdim.arrays import Floats
from marketdim.data.splits import BELIEVED, judge_returns
from marketdim.data.windows import Windows
from marketdim.evaluate import evaluate
from marketdim.geometry.table import stack_of
from marketdim.method import Method
from marketdim.registry import estimators_for
from tests.reference.real_data import data_file

DEFAULT, PAPER = Method(), Method(preset="paper")


def run_estimator(name, stack, method):
    return method.estimator(name).measure(stack)


def false_returns(raw, confirmed=None):
    """(days, stocks) True where a portfolio sets a return aside."""
    verdicts = judge_returns(raw, confirmed)
    return np.zeros(raw.shape, bool) if verdicts is None else verdicts > BELIEVED


def measure(points: Floats, series: Sequence[str], method: Method = DEFAULT) -> list[float]:
    """What `marketdim estimate` gives, with NaN for null."""
    stack, values = stack_of(points, method), {}
    for name in estimators_for(series):
        values |= run_estimator(name, stack, method)[0].values
    return [float("nan") if values[name] is None else values[name] for name in series]


def history(windows: Windows, series: Sequence[str], method: Method = DEFAULT) -> pd.DataFrame:
    """Dates down, series across."""
    chunks = (windows.select(slice(start, start + 32)) for start in range(0, len(windows), 32))
    values = [result.values for chunk in chunks for result in evaluate(chunk, method, estimators_for(series))]
    return pd.DataFrame(values, index=pd.DatetimeIndex(windows.days))[list(series)]


def errors(windows: Windows, method: Method, estimators: Sequence[str]) -> pd.DataFrame:
    """(dates, series) The distance from expected.csv; NaN where we have no value."""
    expected = pd.read_csv(data_file("expected.csv"), index_col="date")
    values = {
        str(result.day): result.values
        for start in range(0, len(windows), 64)
        for result in evaluate(windows.select(slice(start, start + 64)), method, estimators)
    }
    ours = pd.DataFrame(values.values(), index=list(values)).add_prefix("paper_" if method.preset == "paper" else "")
    return (ours - expected.loc[ours.index, ours.columns]).abs()
