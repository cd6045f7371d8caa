"""What any weights would have given, on the prices that are stored. Nothing of them is kept or logged."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from app.queries.past import Past, compute_here
from app.storage.stocks import load_tickers
from app.storage.universes import Universe
from marketdim.analysis.context import LOOKBACK, PERCENTILES
from marketdim.analysis.own_past import judged_rows
from marketdim.analysis.positions import Position, positions_in
from marketdim.data.holdings import Lot, is_cash, spells_of_lots
from marketdim.data.screen import for_holdings
from marketdim.data.tickers import canonical_ticker, other_spellings
from marketdim.errors import MarketdimError
from marketdim.wording import some_of

MAX_UNKNOWN = 0.1  # of the gross value
COLUMNS = (
    *("pca_variance", "fast_dimension", "residual_dimension", "bets", "volatility"),
    *("percentile", *PERCENTILES, "history_days", "regime"),
)


class CoverageError(MarketdimError):
    pass


@dataclass(frozen=True)
class Portfolio:
    history: list[dict[str, Any]]
    latest: dict[str, Any]
    positions: list[Position]
    unknown: list[str]


def try_portfolio(connection: sa.Connection, universe: Universe, weights: Mapping[str, float]) -> Portfolio:
    typed = [canonical_ticker(ticker) for ticker in weights]
    spellings = other_spellings(set(typed), stored := set(load_tickers(connection, universe.prices)))
    sizes, largest = defaultdict[str, float](float), max(map(abs, weights.values())) or 1
    for ticker, weight in zip(typed, weights.values(), strict=True):  # added here, as the library would log it
        if not is_cash(ticker, stored):
            sizes[spellings.get(ticker, ticker)] += weight / largest
    if not any(sizes.values()):
        raise MarketdimError("Every stock's weight is zero, so nothing is held.")
    spells = spells_of_lots([Lot(ticker, size, None, "The first weight") for ticker, size in sizes.items()])
    past = Past.load(connection, universe, [spell.ticker for spell in spells])
    past = replace(past, method=for_holdings(replace(universe.method, kind="portfolio", standardize=False)))

    unknown = [
        ticker for ticker, priced in zip(past.panel.tickers, past.panel.priced.T, strict=True) if not priced.any()
    ]
    if (missing := sum(abs(spell.weight or 0) for spell in spells if spell.ticker in unknown)) > MAX_UNKNOWN + 1e-9:
        raise CoverageError(
            f"{universe.name} has no prices for {some_of(unknown)}: {missing:.0%} of the gross value, "
            f"where up to {MAX_UNKNOWN:.0%} may be missing."
        )
    if not len(windows := past.windows(spells)):
        raise CoverageError(f"{universe.name} has too few prices of these stocks for a window.")
    try:
        positions = positions_in(windows, len(windows) - 1, past.method)
    except MarketdimError as error:
        raise CoverageError(str(error)) from None
    days = windows.days[-LOOKBACK:].tolist()
    rows = judged_rows(windows, past.method, COLUMNS, days[0], days[-1], compute_here)
    history = [{"date": day, **rows.get(day, dict.fromkeys(COLUMNS))} for day in days]
    return Portfolio(history, history[-1], positions, unknown)
