"""Names for the columns of a price file without a header, where its numbers show what they are."""

import re
from dataclasses import replace

import numpy as np

from app.files.numbers import holds_numbers, read_numbers
from app.files.table import Table
from app.files.workbook import cell_text
from marketdim.arrays import Days, Floats

_PERIOD = re.compile(r"(?<=\D)(1440|10080|43200)$")  # MetaTrader adds a bar's minutes to the symbol


def with_headings(table: Table, date_column: int, days: Days, decimal: str | None) -> Table | None:
    """For one column of prices, or bars of open, high, low and close; each with or without a column of tickers."""
    others = [column for column in range(len(table.columns)) if column != date_column]
    numeric = [column for column in others if holds_numbers(table, column)]
    names = {numeric[0]: "close"} if len(numeric) == 1 else {}
    if 4 <= len(numeric) <= 9:
        bar = _bar(read_numbers(table, numeric, decimal, any_scale=True)[days.argsort(kind="stable")])
        names = {numeric[place]: name for place, name in bar.items()}
    if not names:
        return None
    firsts = {column: cell_text(table.columns[column][0].as_py()) for column in others if column not in numeric}
    if labels := [column for column, cell in firsts.items() if re.search("[A-Za-z]", cell) and ":" not in cell]:
        names[labels[0]] = "ticker"
    names[date_column] = "date"
    row = [names.get(column, f"column {column + 1}") for column in range(len(table.columns))]
    return replace(table, names=row, head=[row], title=_PERIOD.sub("", table.title))


def _bar(values: Floats) -> dict[int, str]:
    """(rows, columns) Four neighbours whose second and third bound the other two, and any adjusted close after them."""
    values = values[np.isfinite(values).all(axis=1)]
    for start in range(values.shape[1] - 3 if len(values) else 0):
        first, high, low, last = values[:, start : start + 4].T
        ends = np.array([first, last])
        is_bounded = (high >= ends.max(axis=0)) & (low <= ends.min(axis=0))
        if is_bounded.mean() < 0.95 or not np.median(high - low) < 0.5 * np.median(low):
            continue
        if not (np.abs(np.diff(np.sign(first - last))) > 0).any() and np.median(high - low) > 0.03 * np.median(low):
            continue  # four stocks, each at its own level
        is_close_first = np.abs(last[1:] - first[:-1]).sum() < 0.7 * np.abs(first[1:] - last[:-1]).sum()
        names = {start: "close", start + 3: "open"} if is_close_first else {start: "open", start + 3: "close"}
        for column in range(start + 4, min(start + 6, values.shape[1])):
            ratios = values[:, column] / np.where(last > 0, last, np.nan)
            if (ratios > 0).all() and len(ratios) > 2 and np.median(np.abs(np.diff(np.log(ratios)))) < 5e-4:
                names[column] = "adj close"
        return names | {start + 1: "high", start + 2: "low"}
    return {}
