"""From users' files straight to their windows, with no database."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from app.files.history import check_history, without_strays
from app.files.members import read_members
from app.files.options import ReadOptions
from app.files.prices import read_panel
from marketdim.data.screen import with_kind
from marketdim.data.timeline import about_resumptions, lay_out
from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.method import Method

log = logging.getLogger(__name__)


def read_windows(
    paths: Sequence[Path],
    members: Path | None,
    reading: ReadOptions,
    method: Method,
    start: date | None,
    end: date | None,
) -> tuple[Windows, Method]:
    """With the method, its kind settled on the whole history."""
    spells = read_members(members, replace(reading, sheet=None)).spells if members else None
    panel = without_strays(read_panel(paths, reading), date.today() + timedelta(days=1))
    check_history(panel, spells, method)
    timeline = lay_out(panel, spells, method.window)
    windows = timeline.windows
    if not len(windows):
        raise MarketdimError(
            f"The history is too short for a window of {method.window} returns: on {len(timeline.holes)} of its "
            f"{len(panel.days)} dates, too many stocks lack a price or repeat their last."
        )
    first, last = np.datetime64(start or date.min), np.datetime64(end or date.max)
    wanted = (windows.days >= first) & (windows.days <= last)
    if not wanted.any():
        raise MarketdimError(
            f"No date with a full window lies between --start and --end. "
            f"The files have such dates from {windows.days[0]} to {windows.days[-1]}."
        )
    holes = timeline.holes[(timeline.holes >= max(first, windows.days[0])) & (timeline.holes <= last)]
    if len(holes):
        log.info("No row for %d dates on which many stocks have no new price, the last %s.", len(holes), holes[-1])
    if len(timeline.resumptions):
        log.info("%s", about_resumptions(timeline.resumptions.tolist()))
    return windows.select(wanted), with_kind(method, windows.members)
