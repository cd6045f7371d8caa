"""Whether a later import looks like the wrong file: another universe's, or one of volumes in place of prices."""

import warnings
from collections.abc import Collection

import numpy as np

from marketdim.data.merge import Merged
from marketdim.data.panel import Panel
from marketdim.data.screen import MIN_STOCKS
from marketdim.errors import MarketdimError
from marketdim.wording import some_of

MOST_DAYS = 10  # on which a fifth of the stocks may be corrected
WILD, WILDER = 0.1, 8  # a day's scatter of returns, and that against the stored days'


def check_belongs(name: str, recent: Panel, download: Panel, merged: Merged, members: Collection[str]) -> None:
    """`recent` holds the universe's stocks and its last stored days, from before `download` was merged."""
    stored = set(recent.tickers)
    added = set(download.tickers) - stored - set(members)
    rewritten = [ticker for ticker, days in merged.corrected_days.items() if days > MOST_DAYS]
    is_apart = stored.isdisjoint(download.tickers)
    if len(added) > len(stored) or (is_apart and len(added) >= MIN_STOCKS and len(added) * 2 > len(stored)):
        apart = "share no ticker with it, and " if is_apart else ""
        change = f"{apart}would add {len(added)} stocks to its {len(stored)}: {some_of(added)}"
    elif len(rewritten) * 5 > len(stored):
        days = max(merged.corrected_days.values())
        change = f"would change the returns of {len(rewritten)} of its {len(stored)} stocks on up to {days} days"
    elif (scatter := _scatter(download)) > max(WILD, WILDER * (usual := _scatter(recent))):
        change = f"would give it returns that differ between stocks by {scatter:.0%} a day, where {usual:.1%} is usual"
    else:
        return
    raise MarketdimError(
        f"These do not look like the files of {name!r}: they {change}. Nothing was stored. "
        "If they are right, import them with --force."
    )


def _scatter(panel: Panel) -> float:
    """How far a typical stock is from the others on a typical day. Even a crash moves prices together."""
    spans = np.diff(panel.days, prepend=panel.days[:1] - 1).astype(int)[-60:, None]
    moves = np.where(np.isfinite(panel.moves[-60:]), panel.moves[-60:], np.nan) / np.sqrt(np.maximum(spans - 2, 1))
    with warnings.catch_warnings(action="ignore"):  # a day may have no return at all
        return float(np.nan_to_num(np.nanmedian(np.abs(moves - np.nanmedian(moves, axis=1, keepdims=True)))))
