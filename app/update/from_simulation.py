"""Keeping the demo's market up to date."""

from app import calendar
from app.feeds.simulated import sectors, simulated_market
from app.storage.database import Database
from app.storage.returns import store_download, stored_days
from app.storage.stocks import set_sectors
from app.storage.universes import Universe


def extend(database: Database, universe: Universe) -> None:
    market = simulated_market(calendar.last_finished_session(calendar.now()))
    with database.write() as connection:
        new_days = market.days[len(stored_days(connection, universe)) :]
        set_sectors(connection, universe, sectors())
        store_download(connection, universe, market.aligned(new_days, market.tickers), wary=False)
