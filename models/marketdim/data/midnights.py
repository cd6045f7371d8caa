"""Days that began before UTC's: Frankfurt's Monday is saved as Sunday 23:00."""

import logging

import numpy as np

from marketdim.arrays import Days, Ints

log = logging.getLogger(__name__)

EARLIEST_MIDNIGHT = 11 * 60  # New Zealand's, in minutes of UTC's day
_NOON, _EVENING = 12 * 60, 22 * 60
_FRIDAY, _SUNDAY = 1, 3  # days since a Thursday, 1970-01-01


def exchange_days(days: Days, minutes: Ints, is_utc: bool, source: str) -> Days:
    """From dates and times as written. A late hour that falls on Sundays and never on Fridays is the next midnight."""
    # Outside UTC, an afternoon may be the close of an exchange that trades from Sunday to Thursday.
    is_late = (minutes >= (EARLIEST_MIDNIGHT if is_utc else _EVENING)) & (minutes % 30 == 0)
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
