"""The long-lived processes: the server with its scheduler, the demo, and the scheduler alone."""

import logging
import signal
import threading
from contextlib import suppress

from pydantic import SecretStr

from app.service.scheduler import Scheduler
from app.settings import Settings
from app.sources.members import store_members
from app.sources.simulation import holdings
from app.storage.changes import Change
from app.storage.database import Database, open_database
from app.storage.universes import BUILT_IN, add_price_set, add_universe, find_universe, get_universe, remove_universe
from marketdim.method import Method

log = logging.getLogger(__name__)

DEMO, DEMO_PORTFOLIO = "demo", "demo portfolio"


def serve(settings: Settings, host: str, port: int, scheduled: bool) -> None:
    database = open_database(settings)
    _serve(settings, database, BUILT_IN, host, port, Scheduler(settings, database) if scheduled else None)


def demo(settings: Settings, port: int) -> None:
    url = f"sqlite:///{settings.home / 'demo.db'}"
    settings = settings.model_copy(update={"database_url": SecretStr(url)})
    database = open_database(settings)
    with database.write() as connection:
        if built_in := find_universe(connection, BUILT_IN):
            remove_universe(connection, built_in)
        if not find_universe(connection, DEMO):
            prices = add_price_set(connection, "simulated", from_prices=False)
            add_universe(connection, DEMO, prices, Method(kind="market"))
        if not find_universe(connection, DEMO_PORTFOLIO):
            market = get_universe(connection, DEMO)
            book = add_universe(
                connection, DEMO_PORTFOLIO, market.prices, Method(kind="portfolio"), parent_id=market.id
            )
            store_members(Change(connection, "simulation", can_undo=False), book, holdings())
    log.info("This market is simulated. Other commands see it with MARKETDIM_DATABASE_URL=%s", url)
    _serve(settings, database, DEMO, "127.0.0.1", port, Scheduler(settings, database, {"MARKETDIM_DATABASE_URL": url}))


def schedule(settings: Settings) -> None:
    scheduler, stopped = Scheduler(settings, open_database(settings)), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    scheduler.start()
    log.info("Updating now, and then at %s in New York.", settings.update_at.strftime("%H:%M"))
    with suppress(KeyboardInterrupt):
        while not stopped.wait(1):  # on Windows, Ctrl-C cannot interrupt a wait
            pass
    scheduler.stop()


def _serve(
    settings: Settings, database: Database, universe: str, host: str, port: int, scheduler: Scheduler | None
) -> None:
    from app.api import create_app, server  # the scheduler alone does without FastAPI

    try:
        app = create_app(settings, database, universe)
        server.serve(app, settings, host, port, on_started=scheduler.start if scheduler else lambda: None)
    finally:
        if scheduler:
            scheduler.stop()
