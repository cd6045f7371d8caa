"""Days that began before UTC's: Frankfurt's Monday is saved as Sunday 23:00."""

import logging
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.files.table import matches
from marketdim.arrays import Days, Ints

log = logging.getLogger(__name__)

_NOON, _EVENING = 12 * 60, 22 * 60
_FRIDAY, _SUNDAY = 1, 3  # days since a Thursday, 1970-01-01
_LOCAL = re.compile(r"[-+](?!00:?00)\d\d:?\d\d$")
_UTC = r"(Z|UTC|[+]00:?(00)?)\s*$"


def local_days(cells: pa.ChunkedArray, days: Days, source: str) -> Days:
    """`days` are the dates as written. A late hour that falls on Sundays and never on Fridays is the next midnight."""
    if (clock := _clock(cells)) is None:
        return days
    minutes, is_utc = clock
    # Outside UTC, an afternoon may be the close of an exchange that trades from Sunday to Thursday.
    is_late = (minutes >= (_NOON - 60 if is_utc else _EVENING)) & (minutes % 30 == 0)
    if set(minutes[is_late].tolist()) <= {_NOON}:  # Riyadh's close, or a neutral hour
        return days
    weekdays, is_moved = days.view(np.int64) % 7, np.zeros(len(days), dtype=bool)
    for time in np.unique(minutes[is_late]):
        both_seasons = weekdays[is_late & (np.abs(minutes - time) <= 60)]
        if _FRIDAY not in both_seasons and (_SUNDAY in both_seasons or (is_utc and time >= _EVENING)):
            is_moved |= minutes == time
    if is_moved.any():
        log.info("%s: took its late hours for the next day's midnight at an exchange east of UTC.", source)
    return days + is_moved.astype("timedelta64[D]")


def _clock(cells: pa.ChunkedArray) -> tuple[Ints, bool] | None:
    """The minutes of each cell's day, and whether they are UTC's. None without a time, or with a local one."""
    if pa.types.is_timestamp(cells.type):
        return pc.hour(cells).to_numpy() * 60 + pc.minute(cells).to_numpy(), cells.type.tz in ("UTC", "+00:00")
    first = str(cells[0].as_py())
    if first.isdecimal() and len(first) in (10, 13, 16, 19):
        texts = cells.cast(pa.string())
        if matches(texts, rf"^\d{{{len(first)}}}$").all():
            return pc.utf8_slice_codeunits(texts, 0, 10).cast(pa.int64()).to_numpy() // 60 % 1440, True
    if not pa.types.is_string(cells.type) or first[13:14] != ":" or _LOCAL.search(first):
        return None
    times = pc.binary_slice(cells.cast(pa.binary()), 11, 16).dictionary_encode().combine_chunks()
    parts = (time.partition(b":") for time in times.dictionary.to_pylist())
    minutes = [int(hour) * 60 + int(minute) if hour.isdigit() and minute.isdigit() else 0 for hour, _, minute in parts]
    if max(minutes) < _NOON - 60:
        return None
    return np.array(minutes)[times.indices.to_numpy()], bool(matches(cells[:1], _UTC)[0])
