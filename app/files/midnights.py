"""The times of day in a column of dates, which may show that its days began before UTC's."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.files.table import matches
from marketdim.arrays import Days, Ints
from marketdim.data.midnights import EARLIEST_MIDNIGHT, exchange_days

_LOCAL = re.compile(r"[-+](?!00:?00)\d\d:?\d\d$")
_UTC = r"(Z|UTC|[+]00:?(00)?)\s*$"


def local_days(cells: pa.ChunkedArray, days: Days, source: str) -> Days:
    """`days` are the dates as written."""
    return days if (clock := _clock(cells)) is None else exchange_days(days, *clock, source)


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
    if max(minutes) < EARLIEST_MIDNIGHT:
        return None
    return np.array(minutes)[times.indices.to_numpy()], bool(matches(cells[:1], _UTC)[0])
