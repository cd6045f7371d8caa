"""Every published series and the estimator behind it. It imports nothing heavy, so `--help` can list them."""

from collections.abc import Iterable
from dataclasses import dataclass

from marketdim.errors import MarketdimError
from marketdim.method import Method

HEADLINE = "pca_variance"


@dataclass(frozen=True)
class Series:
    name: str
    template: str  # a sentence, in which {share}, {cumulative}, {variance} and {neighbours} stand for parameters
    unit: str = "dimensions"
    is_count: bool = False

    @property
    def description(self) -> str:
        """Under the default parameters."""
        return self.describe(Method())

    def describe(self, method: Method) -> str:
        return self.template.format(
            share=f"{100 * method.share:g}%",
            cumulative=f"{100 * method.cumulative_threshold:g}%",
            variance=f"{100 * method.variance_threshold:g}%",
            neighbours=method.neighbours,
        )


@dataclass(frozen=True)
class Estimator:
    """`name` is its module in `marketdim.estimators`. Raising `version` recomputes its stored dates."""

    name: str
    series: tuple[Series, ...]
    version: int = 2  # a change to the screen raises this default
    nightly: bool = True
    trains: bool = False  # needs torch, and gains from a GPU


def _counts(name: str, components: str) -> tuple[Series, ...]:
    templates = {
        "share": f"How many {components} each carry at least {{share}} of the spectrum.",
        "cumulative": f"The fewest {components} that add up to {{cumulative}} of the spectrum.",
        "variance": f"The fewest {components} that explain {{variance}} of the variance.",
    }
    return tuple(Series(f"{name}_{rule}", template, is_count=True) for rule, template in templates.items())


def _single(name: str, template: str, unit: str = "dimensions", nightly: bool = True) -> Estimator:
    return Estimator(name, (Series(name, template, unit),), nightly=nightly)


ESTIMATORS = {
    estimator.name: estimator
    for estimator in (
        Estimator("pca", _counts("pca", "principal components")),
        Estimator("autoencoder", _counts("autoencoder", "units of a sparse autoencoder's code"), trains=True),
        Estimator("isomap", _counts("isomap", "axes of the distances measured along the data")),
        _single("correlation_dimension", "How fast the number of close pairs of days grows with their distance."),
        _single("local_pca", "How many principal components explain {variance} of the variance near a typical day."),
        _single("twonn", "The dimension implied by how much farther each day's second neighbour is than its first."),
        _single("mle", "The most likely dimension, given each day's distances to its {neighbours} nearest neighbours."),
        Estimator(
            "pca_adjusted",
            (Series("pca_variance_adjusted", "The headline, extrapolated to the members that have no usable prices."),),
        ),
        Estimator(
            "concentration",
            (
                Series("effective_rank", "How many equal components would spread the variance as evenly."),
                Series("top_share", "The share of the variance in the leading fifth of the components.", "fraction"),
            ),
        ),
        Estimator(
            "correlations",
            (
                Series("signal_factors", "How many factors stand out above noise.", "factors", is_count=True),
                Series("mean_correlation", "The mean correlation between two stocks.", "correlation"),
            ),
        ),
        _single("volatility", "The annualised volatility of the equal-weighted return.", "fraction a year"),
        _single("box_counting", "How fast the number of occupied boxes grows as a grid gets finer.", nightly=False),
        Estimator("outlook", ()),  # publishes nothing: it keeps the forecast's inputs
    )
}
SERIES = {series.name: series for estimator in ESTIMATORS.values() for series in estimator.series}


def nightly_estimators() -> tuple[Estimator, ...]:
    return tuple(estimator for estimator in ESTIMATORS.values() if estimator.nightly)


def nightly_series() -> tuple[str, ...]:
    return tuple(series.name for estimator in nightly_estimators() for series in estimator.series)


def parse_series(text: str, also: Iterable[str] = ()) -> tuple[str, ...]:
    """The names in a comma-separated list, once each; `also` admits columns that are not series."""
    known = [*SERIES, *also]
    names = tuple(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in names:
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
