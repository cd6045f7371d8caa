"""From the tables that a user gives, as files or as DataFrames, to a checked panel."""

import numpy as np

from marketdim.data.corroboration import corroborated
from marketdim.data.grid import merge_quotes
from marketdim.data.panel import Panel
from marketdim.data.plausibility import check_prices, check_returns
from marketdim.data.quotes import Quotes
from marketdim.errors import MarketdimError
from marketdim.wording import option

RETURN_KINDS = ("simple", "log", "percent")
_FRENCH_MISSING = (-99.99, -999.0)  # in Kenneth French's library


def panel_of(quotes: list[Quotes], returns: str | None) -> Panel:
    """`returns` is the kind of return that the tables hold, or None for prices. The list is emptied, to free memory."""
    if returns not in (*RETURN_KINDS, None):
        raise MarketdimError(f"{option('returns')} must be one of {', '.join(RETURN_KINDS)}, not {returns!r}.")
    source = quotes[0].source if len(quotes) == 1 else "The input"
    days, tickers, values = merge_quotes(quotes, source)
    with_evidence = [each for each in quotes if each.beside]
    quotes.clear()
    if returns is None:
        check_prices(values, tickers, source)
        return corroborated(Panel.of_prices(days, tickers, values), with_evidence)
    values[np.isin(values, _FRENCH_MISSING)] = np.nan
    check_returns(values, tickers, returns, source)
    if returns == "percent":
        values /= 100
    if returns != "log":
        with np.errstate(divide="ignore", invalid="ignore"):  # a loss of everything has no logarithm
            np.log1p(values, out=values)
    return Panel.of_returns(days, tickers, values)
