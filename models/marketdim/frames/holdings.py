"""Holdings as a notebook has them."""

from collections.abc import Container, Mapping
from typing import Any

import pandas as pd

from marketdim.data.holdings import Lot, is_cash, spells_of_lots
from marketdim.data.membership import Members
from marketdim.errors import MarketdimError
from marketdim.frames.inputs import day_of, rows_of, sectors_of

Holdings = Mapping[str, float] | pd.Series | pd.DataFrame


def holdings_from(holdings: Holdings, priced: Container[str] = ()) -> Members:
    """From ticker → weight, or from a table with `ticker`, `weight` and any of `date` and `sector`."""
    if isinstance(holdings, Mapping | pd.Series):
        holdings = pd.DataFrame(list(holdings.items()), columns=["ticker", "weight"])
    if not isinstance(holdings, pd.DataFrame) or "weight" not in (rows := rows_of(holdings, "holdings"))[0]:
        raise MarketdimError("`holdings` must map tickers to weights, or be a DataFrame with `ticker` and `weight`.")
    days = {each: day_of(each, "date") for each in {row.get("date") for row in rows}}
    lots = [
        Lot(row["ticker"], _number(row["weight"]), days.get(row.get("date")), f"Row {index} of `holdings`")
        for index, row in enumerate(rows)
    ]
    if not (stocks := [lot for lot in lots if not is_cash(lot.ticker, priced)]):
        raise MarketdimError("`holdings` has only cash, which is no position.")
    in_cash = {lot.day for lot in lots if lot.day} - {lot.day for lot in stocks}
    return Members(spells_of_lots(stocks, filter(None, in_cash)), sectors_of(rows))


def _number(weight: Any) -> float:
    try:
        return float(weight)
    except (TypeError, ValueError):
        return float("nan")
