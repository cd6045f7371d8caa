"""Every published series, and the estimator behind it."""

from collections.abc import Iterable

from marketdim import estimators
from marketdim.errors import MarketdimError
from marketdim.estimators.base import Estimator

HEADLINE = "pca_variance"

ESTIMATORS = {
    each.name: each for each in vars(estimators).values() if isinstance(each, type) and issubclass(each, Estimator)
}
SERIES = {series.name: series for estimator in ESTIMATORS.values() for series in estimator.series}


def nightly_estimators() -> tuple[type[Estimator], ...]:
    return tuple(estimator for estimator in ESTIMATORS.values() if estimator.nightly)


def nightly_series(training: bool = True) -> tuple[str, ...]:
    """With or without those that need torch."""
    return tuple(series.name for each in nightly_estimators() if training or not each.trains for series in each.series)


def table_series(training: bool = True) -> tuple[str, ...]:
    """The default for a table of points. It has always named `volatility`, if only to say why that is null."""
    of_days = {series.name for each in ESTIMATORS.values() if each.needs_days for series in each.series}
    return tuple(name for name in nightly_series(training) if name not in of_days or name == "volatility")


def parse_series(text: str | Iterable[str], also: Iterable[str] = ()) -> tuple[str, ...]:
    """The names in a list, or in a text with commas, once each; `also` admits columns that are not series."""
    known = [*SERIES, *also]
    given = text if isinstance(text, Iterable) and not isinstance(text, str) else str(text).split(",")
    names = tuple(dict.fromkeys(str(name).strip() for name in given))
    for name in names or ("",):
        if name not in known:
            raise MarketdimError(f"Unknown series {name!r}. Choose from: {', '.join(known)}.")
    return names


def parse_stored_series(text: str, also: Iterable[str] = ()) -> tuple[str, ...]:
    """Like `parse_series`, for what the nightly run stores."""
    names, stored = parse_series(text, also), nightly_series()
    for name in names:
        if name in SERIES and name not in stored:
            raise MarketdimError(f"{name} is not stored. `marketdim rolling` and `estimate` compute it on request.")
    return names


def estimators_for(series: Iterable[str]) -> tuple[str, ...]:
    wanted = set(series)
    return tuple(name for name, entry in ESTIMATORS.items() if any(each.name in wanted for each in entry.series))
