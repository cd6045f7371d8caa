"""From cells to numbers."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.files.cells import CURRENCY, MISSING, NUMBER, SPACES, decorated, kind_of
from app.files.table import Table, end_to_end, matches
from marketdim.arrays import Floats

_COLUMNS_AT_ONCE = 32
_CODE = r"(?-i:^(?:[A-EPST]|\.[A-Z])$)"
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
    if kind_of(cells[-1].as_py() or "") == kind_of(cells[len(cells) // 2].as_py() or "") == "number":
        return True
    cells = cells.drop_null()
    kinds = _sample_kinds(cells, 8)
    if kinds["number"] < 4:  # labels, or numbers among many words for a missing one
        kinds = _sample_kinds(cells.unique(), 50)
    return kinds["number"] > 0 and kinds["number"] * 3 >= kinds["text"] + kinds["date"]


def _sample_kinds(cells: pa.Array | pa.ChunkedArray, most: int) -> Counter[str]:
    return Counter(kind_of(cells[row].as_py().strip()) for row in range(0, len(cells), len(cells) // most + 1))


def is_row_counter(table: Table, column: int) -> bool:
    """The row numbers that pandas and R write, without a heading, before the data."""
    name = table.names[column].lower()
    if not any(table.names) or name not in ("", "unnamed: 0", "index", "#", "row", "no."):
        return False
    return bool(matches(table.columns[column].cast(pa.string()), r"^\s*[0-9]+\s*$").all()) and (
        column == 0 or bool(name) or not pa.types.is_string(table.columns[column].type)
    )


def read_numbers(
    table: Table,
    columns: Sequence[int],
    decimal: str | None,
    percent: float | None = 0.01,
    any_scale: bool = False,
    with_codes: bool = False,
) -> Floats:
    """(rows, columns) float64, NaN where missing.

    `percent` is what 1% is read as, or None to refuse it. With `any_scale`, a factor on a whole column is harmless.
    `with_codes` admits the letters by which CRSP and SAS say why a value is missing.
    """
    missing = f"{MISSING}|{_CODE}" if with_codes else MISSING
    texts = [column for column in columns if pa.types.is_string(table.columns[column].type)]
    decimal = decimal or _find_decimal(table, texts, any_scale)
    values = np.empty((len(columns), len(table)))
    for first in range(0, len(columns), _COLUMNS_AT_ONCE):
        group = columns[first : first + _COLUMNS_AT_ONCE]
        plain = _read_plain([table.columns[column] for column in group], decimal)
        values[first : first + len(group)] = (
            [_read_column(table, column, decimal, percent, missing) for column in group] if plain is None else plain
        )
    return values.T


def _find_decimal(table: Table, columns: list[int], any_scale: bool) -> str:
    """Settled by the first cells that can be read in only one way."""
    if not columns:
        return "point"
    first = [cell for column in columns[:5] for cell in table.columns[column][:5].to_pylist() if cell]
    as_point, as_comma = (sum(bool(re.match(_VALID[mark], cell)) for cell in first) for mark in _MARKS)
    if as_point != as_comma:
        return "point" if as_point > as_comma else "comma"
    for chosen in (columns, [index for index, cells in enumerate(table.columns) if pa.types.is_string(cells.type)]):
        cells = end_to_end(table.columns[column] for column in chosen)
        cells = cells.filter(pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ",")))
        if not len(cells):
            return "point"
        as_point, as_comma = (int(matches(cells, _VALID[mark]).sum()) for mark in _MARKS)
        if as_point != as_comma:
            return "point" if as_point > as_comma else "comma"
    for column in columns:
        cells = table.columns[column]
        is_number = matches(cells, NUMBER)
        doubtful = is_number & matches(cells, "[.,]" if table.has_semicolons else ",")
        if doubtful.any():
            has_comma = matches(cells, ",")[doubtful]
            if not (any_scale and doubtful.sum() == is_number.sum() and has_comma.all() == has_comma.any()):
                problem = "may hold decimals or thousands. Pass --decimal point or --decimal comma."
                raise table.fault(int(doubtful.argmax()), column, problem)
    return "point"


def _read_plain(columns: list[pa.ChunkedArray], decimal: str) -> Floats | None:
    """(columns, rows) if they are text that holds nothing but bare numbers, as most do."""
    if not all(pa.types.is_string(column.type) for column in columns):
        return None
    cells = end_to_end(columns)
    if str(cells[0])[:1] in " $":
        cells = pc.ascii_trim(cells, " $")
    if decimal == "comma":
        cells = pa.chunked_array([_swap_marks(chunk) for chunk in cells.chunks], pa.string())
    try:
        return cells.cast(pa.float64()).to_numpy().reshape(len(columns), -1)
    except pa.ArrowInvalid:
        return None


def _swap_marks(cells: pa.Array) -> pa.Array:
    valid, offsets, letters = cells.buffers()
    swapped = pa.py_buffer(letters.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(pa.string(), len(cells), [valid, offsets, swapped], offset=cells.offset)


def _read_column(table: Table, column: int, decimal: str, percent: float | None, missing: str) -> Floats:
    cells = table.columns[column]
    if not pa.types.is_string(cells.type):
        return cells.cast(pa.float64(), safe=False).to_numpy()
    if (plain := _read_plain([cells], decimal)) is not None:
        return plain[0]
    cells, (mark, other) = pc.utf8_trim(cells, SPACES), _MARKS[decimal]
    is_number = matches(cells, _VALID[decimal])
    is_wrong = ~is_number & ~matches(cells.fill_null(""), missing)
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
