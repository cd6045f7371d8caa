"""The intrinsic dimension of a market, a portfolio or any table. DataFrames go in and come out.

Below these functions the library is arrays in and numbers out; start reading at `evaluate.py`. They load on first use,
so that the service's processes can import the rest without pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from marketdim.errors import MarketdimError

if TYPE_CHECKING:
    from marketdim import estimators
    from marketdim.frames.markets import explain, positions, rolling
    from marketdim.frames.tables import estimate, forecast, project

__all__ = ["MarketdimError", "estimate", "estimators", "explain", "forecast", "positions", "project", "rolling"]

_HOMES = dict.fromkeys(("explain", "positions", "rolling"), "markets")
_HOMES |= dict.fromkeys(("estimate", "forecast", "project"), "tables")


def __getattr__(name: str) -> Any:
    if name == "estimators":
        return import_module("marketdim.estimators")
    if name in _HOMES:
        return getattr(import_module(f"marketdim.frames.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'marketdim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
