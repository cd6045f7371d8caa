"""Followed files that can be read, though their writer may not have finished."""

import os
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from app.files.formats import PARQUET, WORKBOOKS, list_files
from app.files.text import COMPRESSIONS
from app.storage.members import load_spells
from app.storage.returns import load_panel, stored_days
from app.storage.universes import Universe, change_universe
from marketdim.data.exchanges import closures
from marketdim.data.holes import RECENT_DAYS, live_rows, too_many
from marketdim.data.membership import EVERY_STOCK, member_mask
from marketdim.data.panel import Panel
from marketdim.wording import some_of

OpenEnds = dict[str, dict[str, int]]  # for "prices" and for "members", what `open_ends` gives


def accepted(ends: OpenEnds) -> dict[str, list[str]]:
    """What `Universe.follow` keeps of files that were stored. Some programs never end their last line."""
    return {"ends_lines": [kind for kind, sizes in ends.items() if not sizes], "signs": []}


def hold_back(connection: sa.Connection, universe: Universe, download: Panel, ends: OpenEnds) -> str | None:
    """Why the files must wait for another look, if they must. What two looks in a row show is meant."""
    follow = universe.follow or {}
    signs = [
        f"{path} ends in the middle of a line, after {size} bytes"
        for kind in follow.get("ends_lines", ())
        for path, size in ends[kind].items()
    ]
    if stopped := _stopped_stocks(connection, universe, download):
        signs.append(f"The files lack the newest days of {some_of(stopped)}")
    is_held = not set(signs) <= set(follow.get("signs", ()))
    change_universe(connection, universe, follow=follow | ({"signs": signs} if is_held else accepted(ends)))
    return signs[0] if is_held else None


def open_ends(paths: Sequence[Path]) -> dict[str, int]:
    """The sizes of the text files whose last line has no end. The other formats cannot be read in part."""
    sizes = {}
    for path in list_files(paths):
        if path.suffix.lower() not in (*PARQUET, *WORKBOOKS, *COMPRESSIONS):
            with path.open("rb") as file:
                file.seek(max((size := file.seek(0, os.SEEK_END)) - 2, 0))
                if not file.read(2).rstrip(b"\0").endswith((b"\n", b"\r")):  # UTF-16 adds a zero
                    sizes[str(path)] = size
    return sizes


def _stopped_stocks(connection: sa.Connection, universe: Universe, download: Panel) -> list[str]:
    """The members that lack so many new days that the rule for holes would forget them, if they are too many."""
    rows = RECENT_DAYS + 1
    stored = load_panel(connection, universe.prices, stored_days(connection, universe.prices)[-rows:][0])
    days = np.union1d(stored.days, download.days)[-rows:]
    if days[-1] == stored.days[-1]:
        return []
    old, new = stored.aligned(days, stored.tickers), download.aligned(days, stored.tickers)
    expected = stored.priced.sum(axis=0) > 0
    if spells := load_spells(connection, universe):
        named = sorted({spell.ticker for spell in spells})
        current = list(compress(named, member_mask(spells, days[-1:], named)[0]))
        expected &= np.isin(stored.tickers, current) | (EVERY_STOCK in current)
    stopped = expected & ((old.priced | new.priced).sum(axis=0) == 0)
    if stopped.any():
        known = download.aligned(download.days, stored.tickers)
        stopped &= ~closures(known, live_rows(known, expected))[-1]
    return list(compress(stored.tickers, stopped)) if too_many(stopped.sum(), expected.sum()) else []
