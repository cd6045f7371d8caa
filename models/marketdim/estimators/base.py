"""What every estimator has: its series, its parameters, and scikit-learn's interface."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from marketdim.data.screen import Preparation
from marketdim.errors import MarketdimError
from marketdim.geometry.stack import Stack
from marketdim.geometry.table import as_points, stack_of
from marketdim.results import Estimate
from marketdim.wording import option


@dataclass(frozen=True)
class Series:
    name: str
    template: str  # a sentence, in which a parameter's name in braces stands for its value
    unit: str = "dimensions"
    is_count: bool = False

    def describe(self, parameters: Mapping[str, Any]) -> str:
        shown = {name: f"{100 * it:g}%" if name.endswith("_threshold") else it for name, it in parameters.items()}
        return self.template.format(**shown)


@dataclass(frozen=True)
class Parameter:
    """Annotates an estimator's field, which makes it an option of the commands and a keyword of the functions."""

    kind: type[int] | type[float]
    low: float
    high: float
    help: str
    option: str | None = None  # its name there, if that is not the field's

    def check(self, name: str, value: Any) -> None:
        is_number = isinstance(value, Integral if self.kind is int else Real)
        if not is_number or not self.low <= value <= self.high:
            what = "a whole number " if self.kind is int and not is_number else ""
            raise MarketdimError(f"{option(name)} must be {what}between {self.low:g} and {self.high:g}, not {value!r}.")


@dataclass(eq=False)
class Estimator:
    """A dataclass of parameters. It follows scikit-learn without importing it, which would cost each worker a second.

    After `fit`, `dimension_` is the estimate, `values_` holds all its series, and `spectrum_` what they were read from.
    An undefined estimate is NaN, and `reason_` says why.
    """

    name: ClassVar[str]
    series: ClassVar[tuple[Series, ...]]
    version: ClassVar[int] = 2  # raising it recomputes the stored dates; a change to the screen raises this default
    nightly: ClassVar[bool] = True
    trains: ClassVar[bool] = False  # needs torch, and gains from a GPU
    needs_days: ClassVar[bool] = False  # means something only where the rows are returns, in order

    def measure(self, stack: Stack) -> list[Estimate]:
        """One estimate for each table."""
        raise NotImplementedError

    @property
    def effort(self) -> float:
        """Of its training, as a multiple of the default autoencoder's."""
        return float(self.trains)

    @classmethod
    def options(cls) -> Iterator[tuple[str, str, Parameter]]:
        """For each parameter that users can set: its option's name, its field's name, and its limits."""
        for each in fields(cls):
            for parameter in getattr(each.type, "__metadata__", ()):
                yield parameter.option or each.name, each.name, parameter

    def fit(self, X: ArrayLike, y: object = None) -> Self:  # noqa: N803  (scikit-learn's names)
        """The rows of `X` are points."""
        for _, name, parameter in self.options():
            if getattr(self, name) is not getattr(type(self), name):
                parameter.check(name, getattr(self, name))
        points = as_points(X)
        [estimate] = self.measure(stack_of(points, Preparation()))
        self.values_ = {name: math.nan if value is None else value for name, value in estimate.values.items()}
        self.dimension_ = self.values_.get(f"{self.name}_variance", self.values_[self.series[0].name])
        self.spectrum_, self.n_features_in_ = estimate.spectrum, points.shape[1]
        self.reason_ = estimate.reason
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}, only {[*self.get_params()]}.")
        vars(self).update(parameters)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))
