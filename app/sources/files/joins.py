"""Whether a later import joins what is stored without losing or inventing a return."""

from datetime import date, timedelta
from itertools import compress

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.storage.returns import load_panel, stored_day_before
from app.storage.universes import PriceSet
from marketdim.data.holes import RECENT_DAYS, too_many
from marketdim.data.panel import ROUNDED_RETURN, Panel
from marketdim.errors import MarketdimError
from marketdim.wording import some_of


def check_days_join(stored: list[date], panel: Panel) -> None:
    first, last = panel.days[0].item(), panel.days[-1].item()
    if panel.from_prices and first == last:
        raise MarketdimError(f"The files hold only {first}. A return needs two prices, so include the day before.")
    if not set(stored).isdisjoint(panel.days.tolist()):
        return
    between = calendar.sessions(min(last, stored[-1]) + timedelta(1), max(first, stored[0]) - timedelta(1))
    if panel.from_prices or len(between):
        why = "A return needs two prices from the same files" if panel.from_prices else f"{between[0]} would be missing"
        raise MarketdimError(
            f"The files ({first} to {last}) share no day with what is stored ({stored[0]} to {stored[-1]}). "
            f"{why}, so include at least one stored day."
        )


def check_stocks_join(connection: sa.Connection, prices: PriceSet, panel: Panel) -> None:
    """The shared day may be one that was stored for a few stocks only. The others' returns would be lost."""
    first = panel.days[0].item()
    start = stored_day_before(connection, prices, first, RECENT_DAYS) or date.min
    stored = load_panel(connection, prices, start, first)
    if first in stored.days.tolist():
        earlier, now = stored.priced[:-1].any(axis=0), stored.moves[-1]
        if too_many(np.count_nonzero(earlier & np.isinf(now)), np.count_nonzero(earlier)):
            raise MarketdimError(
                f"For {some_of(list(compress(stored.tickers, earlier & np.isinf(now))))}, the files share no price "
                f"with what is stored, so their returns on {first} would be lost. Import files that begin earlier."
            )


def check_last_day_stands(before: Panel, after: Panel) -> None:
    """`before` holds the stored rows of the files' days. A corrected last price changes the next day's return too."""
    now = after.aligned(before.days, before.tickers).moves
    change = np.nan_to_num(now, posinf=0) - np.nan_to_num(before.moves, posinf=0)
    since = np.abs(change[::-1].cumsum(axis=0))  # how far the last price has moved against each earlier one
    is_new = np.isfinite(before.moves[-1]) & np.isfinite(now[-1]) & (since > ROUNDED_RETURN).all(axis=0)
    if changed := list(compress(before.tickers, is_new)):
        raise MarketdimError(
            f"The files end on {before.days[-1]} and change that day's price of {some_of(changed)}. "
            "Include the day after too, whose return depends on the same price."
        )
