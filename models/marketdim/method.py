"""All that decides a window's values, beside its returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, Self

from marketdim.data.screen import Preparation
from marketdim.errors import MarketdimError
from marketdim.estimators.base import Estimator, Parameter, Series
from marketdim.estimators.rules import SHARE
from marketdim.registry import ESTIMATORS

WINDOW = Parameter(int, 5, 1260, "Days in a window.")
USUAL_WINDOW = 60
PRESET_PARAMETERS = {"paper": {"autoencoder": {"published": True}}}

# Each option of any estimator, with its limits and its default. None leaves it to the preset or the window.
ESTIMATOR_OPTIONS: dict[str, tuple[Parameter, Any]] = {
    name: (parameter, None if name == "share_threshold" else getattr(estimator, attribute))
    for estimator in ESTIMATORS.values()
    for name, attribute, parameter in estimator.options()
}


@dataclass(frozen=True)
class Method(Preparation):
    window: int = USUAL_WINDOW
    parameters: Mapping[str, Any] = field(default_factory=dict)  # the estimators', by option; completed with defaults

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From the flat names of the commands' options."""
        own = {each.name: options.pop(each.name) for each in fields(cls)[:-1] if each.name in options}
        return cls(**own, parameters=options)

    def __post_init__(self) -> None:
        super().__post_init__()
        WINDOW.check("window", self.window)
        if self.standardize not in (True, False):
            raise MarketdimError(f"`standardize` must be True or False, not {self.standardize!r}.")
        given = {name: value for name, value in self.parameters.items() if value is not None}
        for name, value in given.items():
            if name not in ESTIMATOR_OPTIONS:
                close = get_close_matches(name, [*ESTIMATOR_OPTIONS, *(each.name for each in fields(self)[:-1])], 1)
                raise MarketdimError(f"Unknown parameter {name!r}." + "".join(f" Is it {it!r}?" for it in close))
            ESTIMATOR_OPTIONS[name][0].check(name, value)
        defaults = {name: default for name, (_, default) in ESTIMATOR_OPTIONS.items()}
        object.__setattr__(self, "parameters", defaults | given)

    def options(self) -> dict[str, Any]:
        """The whole method, as `of` takes it."""
        return {each.name: getattr(self, each.name) for each in fields(self)[:-1]} | dict(self.parameters)

    def estimator(self, name: str) -> Estimator:
        settled = self._settled()
        own = {attribute: settled[each] for each, attribute, _ in ESTIMATORS[name].options() if each in settled}
        return ESTIMATORS[name](**own, **PRESET_PARAMETERS.get(self.preset, {}).get(name, {}))

    def describe(self, series: Series) -> str:
        return series.describe(self._settled())

    def _settled(self) -> dict[str, Any]:
        """The 1% rule suits 60 rows, so its default scales with the window."""
        share = self.parameters["share_threshold"] or SHARE * USUAL_WINDOW / self.window
        return {**self.parameters, "share_threshold": share}
