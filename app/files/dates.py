"""From cells to dates. The date is the one written, unless its time is a midnight farther east."""

import re
from calendar import monthrange
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.files.cells import COMPACT_DATE, DATE, MONTHS, kind_of, plain_name
from app.files.headings import DATE_NAMES
from app.files.midnights import local_days
from app.files.table import Table
from app.files.workbook import cell_text
from marketdim.arrays import Days
from marketdim.data.limits import DATES
from marketdim.errors import MarketdimError

Fault = Callable[[int, str], MarketdimError]  # from a cell's index and its problem

_DATE = re.compile(DATE)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")  # a spreadsheet's days, from 1927 on
_UNIX = re.compile(r"(\d{9,10}?)(?:\d{3}){0,3}")  # seconds, or their thousandths and so on
_FIRST_DAY, _LAST_DAY = np.datetime64("1600-01-01"), np.datetime64("2399-12-31")
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)


def find_date_column(table: Table) -> int | None:
    """A column of dates, by preference one that is called so. Bare numbers count only under such a name."""
    names = [plain_name(name) for name in table.names]
    named = [names.index(name) for name in DATE_NAMES if name in names]
    for column in (*named, *range(len(names))):
        cells = table.columns[column]
        if pa.types.is_temporal(cells.type):
            return column
        sample = [cell_text(cells[row].as_py()) for row in {0, len(cells) // 2, len(cells) - 1}]
        patterns = [_DATE, COMPACT_DATE] if column == 0 or column in named else [_DATE]
        if any(len(cell) == 6 and cell.isdecimal() for cell in sample) and not _may_be_months(table, column, named):
            patterns = [_DATE]
        if "date" in names[column] or names[column] in ("datum", "fecha", "timestamp"):
            patterns += [_SERIAL, _UNIX] if column in named else []
        elif names[column] == "time":
            patterns.append(_UNIX)
        if sum(any(each.fullmatch(cell) for each in patterns) for cell in sample) * 2 >= len(sample):
            return column
    if named and names[named[0]] == "date" and kind_of(cell_text(table.columns[named[0]][0].as_py())) == "text":
        return named[0]  # so that the error names the cell
    return None


def _may_be_months(table: Table, column: int, named: list[int]) -> bool:
    """201001 is a month under a name for dates, or under a header's empty corner."""
    return column in named or (any(table.names) and not table.names[column])


def read_dates(table: Table, column: int, order: str | None) -> Days:
    days = _read_any_dates(table, column, order)
    if (is_far := (days < _FIRST_DAY) | (days > _LAST_DAY)).any():
        raise table.fault(int(is_far.argmax()), column, f"is not a date between {_FIRST_DAY} and {_LAST_DAY}.")
    return local_days(table.columns[column], days, table.source)


def _read_any_dates(table: Table, column: int, order: str | None) -> Days:
    cells = table.columns[column]
    if cells.null_count:
        raise table.fault(pc.index(cells.is_null(), True).as_py(), column, "is not a date.")
    if pa.types.is_temporal(cells.type):
        return cells.cast(pa.date32()).to_numpy()  # in the timestamps' own zone
    if pa.types.is_string(cells.type):
        with suppress(pa.ArrowInvalid):  # most dates are YYYY-MM-DD, perhaps with a time
            is_timed = len(cells[0].as_py()) > 10
            written = pc.ascii_rtrim(pc.utf8_slice_codeunits(cells, 0, 11), "T ") if is_timed else cells
            written[:1].cast(pa.date32())  # fails sooner
            return written.cast(pa.date32()).to_numpy()
    encoded = cells.dictionary_encode().combine_chunks()
    distinct, codes = encoded.dictionary, encoded.indices.to_numpy()
    DATES.check(len(distinct), table.source)

    def fault(index: int, problem: str) -> MarketdimError:
        return table.fault(int((codes == index).argmax()), column, problem)

    days = parse_dates([cell_text(cell) for cell in distinct.to_pylist()], order, fault)
    return pa.array(days, pa.date32()).to_numpy(zero_copy_only=False)[codes]


def parse_dates(texts: Sequence[str], order: str | None, fault: Fault) -> list[date]:
    """Dates that share one order of day and month, which they must settle unless `order` does."""
    readings = {each: [_parse(text, each) for text in texts] for each in ([order] if order else ["dmy", "mdy"])}
    best, days = min(readings.items(), key=lambda reading: reading[1].count(None))
    if None in days:
        index = days.index(None)
        if _parse(texts[index], best[1::-1] + "y"):
            raise fault(
                index,
                f"is not a date in the order {best}, which {'--date-order sets' if order else 'other lines have'}.",
            )
        raise fault(index, "is not a date. Write it as YYYY-MM-DD.")
    for other in readings.values():
        if None not in other and other != days:
            index = next(index for index, day in enumerate(days) if day != other[index])
            raise fault(index, "may have the day or the month first. Pass --date-order dmy or --date-order mdy.")
    found = [day for day in days if day]
    if len(found) > 2 and all(year_first := [_parse(text, "ymd") for text in texts]):
        rival = [day for day in year_first if day]
        if max(rival) - min(rival) < (max(found) - min(found)) / 2:
            raise fault(0, "may have the year first. Write the years with four digits.")
    return found


@lru_cache(maxsize=1 << 16)  # a folder's files share their dates
def _parse(text: str, order: str) -> date | None:
    if not (match := _DATE.match(text) or COMPACT_DATE.fullmatch(text)):
        if _SERIAL.fullmatch(text):
            return _EXCEL_EPOCH + timedelta(days=int(text[:5]))
        unix = _UNIX.fullmatch(text)
        return _UNIX_EPOCH + timedelta(seconds=int(unix[1])) if unix else None
    parts = [part for part in match.groups() if part]
    if match.re is COMPACT_DATE and len(parts) == 2:  # a month's return is known at its end
        parts.append(str(monthrange(*map(int, parts))[1]))
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    elif not parts[0].isdigit():
        order = "mdy"
    elif len(parts[2]) == 4 and order == "ymd":
        return None
    elif not parts[1].isdigit() and order == "mdy":
        order = "dmy"
    part = dict(zip(order, [*parts, "1"], strict=False))
    year = int(part["y"])
    if len(part["y"]) <= 2:
        year += 2000 if 2000 + year <= date.today().year + 1 else 1900
    month = int(part["m"]) if part["m"].isdigit() else MONTHS.index(part["m"][:3].casefold()) + 1
    try:
        return date(year, month, int(part["d"]))
    except ValueError:
        return None
