"""From cells to numbers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.files.cells import CURRENCY, DATE, MISSING, NUMBER, SPACES, decorated, kind_of
from app.files.table import Table, matches
from models.arrays import Floats

_MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and the other


def _written_with(mark: str, other: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:,[0-9]{{2}})*(?:[{other}'’{SPACES}][0-9]{{3}})+"  # India groups in twos
    return decorated(rf"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+")


_VALID = {name: _written_with(*marks) for name, marks in _MARKS.items()}


def holds_numbers(table: Table, column: int) -> bool:
    """Whether a column is one of numbers, perhaps with mistakes, and not of labels or dates, nor empty."""
    cells = table.columns[column]
    if cells.null_count == len(cells):
        return False
    if not pa.types.is_string(cells.type):
        return not pa.types.is_temporal(cells.type)
    if all(kind_of(cell.as_py() or "") == "number" for cell in (cells[0], cells[-1])):
        return True
    cells = cells.drop_null()
    if all(kind_of(cell.as_py()) == "number" for cell in (cells[0], cells[-1])):
        return True
    cells = pc.utf8_trim(cells, SPACES)
    numbers = (matches(cells, NUMBER) & ~matches(cells, DATE)).sum()
    return bool(numbers and numbers * 4 >= (~matches(cells, MISSING)).sum())


def is_row_counter(table: Table, column: int) -> bool:
    """The row numbers that pandas and R write, without a heading, before the data."""
    name = table.names[column].lower()
    if not any(table.names) or name not in ("", "unnamed: 0", "index", "#", "row", "no."):
        return False
    return bool(matches(table.columns[column].cast(pa.string()), r"^\s*[0-9]+\s*$").all()) and (
        column == 0 or bool(name) or not pa.types.is_string(table.columns[column].type)
    )


def read_numbers(
    table: Table, columns: Sequence[int], decimal: str | None, percent: float | None = 0.01, any_scale: bool = False
) -> Floats:
    """(rows, columns) float64, NaN where missing.

    `percent` is what 1% is read as, or None to refuse it. With `any_scale`, a factor on a whole column is harmless.
    """
    texts = [column for column in columns if pa.types.is_string(table.columns[column].type)]
    decimal = decimal or _find_decimal(table, texts, any_scale)
    values = np.empty((len(columns), len(table)))
    for place, column in enumerate(columns):
        values[place] = _read_column(table, column, decimal, percent)
    return values.T


def _find_decimal(table: Table, columns: list[int], any_scale: bool) -> str:
    """Settled by the first cells that can be read in only one way."""
    if not columns:
        return "point"
    others = [index for index, cells in enumerate(table.columns) if pa.types.is_string(cells.type)]
    for chosen, rows in ((columns[:20], 20), (columns, len(table)), (others, len(table))):
        cells = pa.chunked_array([chunk for each in chosen for chunk in table.columns[each][:rows].chunks], pa.string())
        cells = cells.filter(pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ",")))
        if not len(cells) and rows == len(table) and chosen is columns:
            return "point"
        as_point, as_comma = matches(cells, _VALID["point"]), matches(cells, _VALID["comma"])
        if (as_point != as_comma).any():
            return "point" if as_point.sum() >= as_comma.sum() else "comma"
    decimal = "point"
    for column in columns:
        cells = table.columns[column]
        is_number = matches(cells, NUMBER)
        doubtful = is_number & matches(cells, "[.,]" if table.has_semicolons else ",")
        if doubtful.any():
            has_comma = matches(cells, ",")[doubtful]
            if not (any_scale and doubtful.sum() == is_number.sum() and has_comma.all() == has_comma.any()):
                problem = "may hold decimals or thousands. Pass --decimal point or --decimal comma."
                raise table.fault(int(doubtful.argmax()), column, problem)
    return decimal


def _read_column(table: Table, column: int, decimal: str, percent: float | None) -> Floats:
    cells = table.columns[column]
    if not pa.types.is_string(cells.type):
        return cells.cast(pa.float64(), safe=False).to_numpy()
    mark, other = _MARKS[decimal]
    try:  # most columns need no more than this
        plain = cells if mark == "." else pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        if str(plain[0])[0] in " $":
            plain = pc.ascii_trim(plain, " $")
        return plain.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        cells = pc.utf8_trim(cells, SPACES)
    is_number = matches(cells, _VALID[decimal])
    is_wrong = ~is_number & ~matches(cells.fill_null(""), MISSING)
    if is_wrong.any():
        row = int(is_wrong.argmax())
        is_other = kind_of(cells[row].as_py()) == "number"
        raise table.fault(row, column, f"is not a number{f' with a decimal {decimal}' if is_other else ''}.")
    digits = pc.replace_substring_regex(cells.filter(is_number), rf"{CURRENCY}|[{other}'’%){SPACES}]", "")
    digits = pc.replace_substring(pc.replace_substring_regex(digits, "^[-+−(]*[-−(]", "-"), mark, ".")
    values = np.full(len(cells), np.nan)
    values[is_number] = pc.replace_substring_regex(digits, r"^(-?)\++", r"\1").cast(pa.float64()).to_numpy()
    if (is_percent := matches(cells, "%")).any():
        if percent is None:
            raise table.fault(int(is_percent.argmax()), column, "is no price. For returns, pass --returns percent.")
        values[is_percent] *= percent
    return values
