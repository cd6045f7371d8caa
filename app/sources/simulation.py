"""A made-up market with planted crises, for the demo."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from app import calendar
from app.runs.report import Report
from app.runs.scope import Scope
from app.settings import Settings
from app.sources.downloads import store_import
from app.sources.protocol import Source
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.members import set_sectors
from app.storage.returns import stored_days
from app.storage.universes import root_of
from marketdim.arrays import Floats
from marketdim.data.holdings import Lot, spells_of_lots
from marketdim.data.membership import Members
from marketdim.data.panel import Panel

FIRST_DAY = date(2017, 1, 3)
SECTORS = (
    *("Energy", "Materials", "Industrials", "Consumer Discretionary", "Consumer Staples", "Health Care"),
    *("Financials", "Information Technology", "Communication Services", "Utilities", "Real Estate"),
)
# (trading days after FIRST_DAY, severity); the pattern repeats
CRISES = ((470, 2.2), (800, 4.0), (1370, 1.8), (2070, 3.0))
CYCLE = 2400


class Simulation(Source):
    is_real = False

    def fetch(self, settings: Settings, database: Database, reports: Sequence[Report], scope: Scope) -> None:
        market = simulated_market(calendar.last_finished_session(calendar.now()))
        with database.write() as connection:
            universe, change = (
                root_of(connection, reports[0].universe),
                Change(connection, "simulation", can_undo=False),
            )
            new_days = market.days[len(stored_days(connection, universe.prices)) :]
            set_sectors(change, universe, sectors())
            store_import(change, universe.prices, market.aligned(new_days, market.tickers))


def sectors(stocks: int = 500) -> dict[str, str]:
    return {f"SIM{number:03}": SECTORS[number % len(SECTORS)] for number in range(stocks)}


def holdings() -> Members:
    """Crowded in technology, with a short in it; later, half of that is sold."""
    technology, others = list(sectors())[7::11][:9], list(sectors())[100:114]
    books = {
        FIRST_DAY: dict(zip(technology, (9, 7, 6, 5, 5, 4, 3, 3, -8), strict=True)) | dict.fromkeys(others, 3),
        date(2025, 7, 1): dict(zip(technology, (9, 7, 3, 2, 2, 2, 0, 0, -6), strict=True)) | dict.fromkeys(others, 4),
    }
    lots = [Lot(ticker, size, day, "The demo") for day, book in books.items() for ticker, size in book.items()]
    return Members(spells_of_lots(lots), {})


def simulated_market(last_day: date, stocks: int = 500) -> Panel:
    days = calendar.sessions(FIRST_DAY, last_day)
    return Panel.of_returns(days, list(sectors(stocks)), simulated_returns(len(days), stocks))


def simulated_returns(days: int, stocks: int, seed: int = 0) -> Floats:
    """(days, stocks) Log returns from a market factor, sectors and noise. More days never change the earlier ones."""
    traits, factors, noise = np.random.default_rng(seed).spawn(3)
    beta, own_risk = traits.normal(1, 0.25, stocks), traits.lognormal(np.log(0.011), 0.3, stocks)
    shocks = factors.standard_t(8, (days, 1 + len(SECTORS)))
    stress = _stress(days)[:, None]
    market = 0.0003 + 0.0065 * (1 + stress) * shocks[:, :1] * beta
    sector = 0.005 * (1 + 0.4 * stress) * shocks[:, 1 + np.arange(stocks) % len(SECTORS)]
    return market + sector + (1 + 0.15 * stress) * own_risk * noise.standard_normal((days, stocks), dtype=np.float32)


def _stress(days: int) -> Floats:
    """Each crisis comes at once and fades over some weeks."""
    day = np.arange(days) % CYCLE
    crises = [np.where(day >= start, size * np.exp(-np.abs(day - start) / 30), 0) for start, size in CRISES]
    return np.sum(crises, axis=0)
