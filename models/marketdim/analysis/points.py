"""The series of one table whose rows are points."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from marketdim.arrays import Floats
from marketdim.geometry.neighbours import distance_concentration
from marketdim.geometry.stack import Stack
from marketdim.geometry.table import stack_of
from marketdim.method import Method
from marketdim.registry import estimators_for, parse_series
from marketdim.results import Estimate, significant
from marketdim.wording import option

log = logging.getLogger(__name__)

CONCENTRATION = "distance_concentration"


@dataclass(frozen=True)
class Findings:
    values: dict[str, float | None]  # by series, to the digits that are published
    estimates: dict[str, Estimate]  # by estimator
    stack: Stack


def point_series(series: str | Iterable[str]) -> tuple[str, ...]:
    return parse_series(series, also=[CONCENTRATION])


def measure_points(
    points: Floats,
    names: tuple[str, ...],
    method: Method,
    were_named: bool,
    progress: Callable[[tuple[str, ...]], Iterable[str]] = iter,
) -> Findings:
    """With `distance_concentration` besides. A value that would mislead is null unless the user named its series."""
    stack = stack_of(points, method)
    estimates = {name: method.estimator(name).measure(stack)[0] for name in progress(estimators_for(names))}
    concentration = distance_concentration(stack.clouds[0])
    estimates[CONCENTRATION] = Estimate({CONCENTRATION: concentration}, reason="it needs 3 distinct points")
    by_series = {name: each for each in estimates.values() for name in each.values}
    values = {name: by_series[name].values[name] for name in (*names, CONCENTRATION)}
    for name, value in values.items():
        if value is None:
            log.warning("%s is null: %s.", name, by_series[name].reason)
        elif not were_named and (why := _misleads(name, value, columns=points.shape[1])):
            log.warning("%s is null: %s. Name it in %s to have it anyway.", name, why, option("series"))
            values[name] = None
    return Findings({name: None if it is None else significant(it) for name, it in values.items()}, estimates, stack)


def _misleads(name: str, value: float, columns: int) -> str | None:
    if name == "volatility":
        return "it assumes that rows are daily returns"
    if name.startswith("isomap") and value > columns:
        return "the graph's detours raise it above the number of columns"
    return None
