"""A table with a row for each date and stock: whose each row is, and which rows are prices of shares."""

import logging

import numpy as np
import pyarrow as pa

from app.files.cells import kind_of, plain_name
from app.files.fields import CLOSES, OTHER_PRICES, RETURNS
from app.files.headings import LABEL_NAMES, SURE_TICKER_NAMES, TICKER_NAMES, find_name
from app.files.table import Table
from app.files.workbook import cell_text
from marketdim.arrays import Days, Floats, Ints, Mask
from marketdim.data.limits import STOCKS
from marketdim.data.tickers import canonical_ticker
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

_SERIES_NAMES = ("series", "sctysrs")
_SHARE_SERIES = ("eq", "be", "bz", "sm", "st", "sz")  # India's NSE moves a share between these
_FEW_KINDS = 200


def find_ticker_column(table: Table, others: list[int], numeric: list[int], days: Days) -> int | None:
    """By its heading, or else as the labels beside a column of prices in a table whose dates repeat."""

    def called(columns: list[int], wanted: tuple[str, ...]) -> int | None:
        found = find_name([table.names[column] for column in columns], wanted)
        return None if found is None else columns[found]

    texts = [each for each in sorted({*others} - {*numeric}) if table.columns[each].null_count < len(table)]
    for found in (called(others, SURE_TICKER_NAMES), called(texts, TICKER_NAMES)):
        if found is not None:
            return found
    if called(numeric, CLOSES + RETURNS + OTHER_PRICES) is None and len(numeric) > 1:
        return None
    if np.diff(np.sort(days.view(np.int64))).all():  # one stock's file, or one day's row of a wide table
        return called([column for column in texts if len(table.columns[column].unique()) == 1], LABEL_NAMES)
    if (found := called(others, TICKER_NAMES + LABEL_NAMES)) is not None:
        return found
    labels = [column for column in texts if kind_of(cell_text(table.columns[column][0].as_py())) == "text"]
    return max(labels, key=lambda column: len(table.columns[column].unique()), default=None)


def read_tickers(table: Table, column: int) -> tuple[list[str], Ints]:
    names, codes = _encoded(table, column)
    STOCKS.check(len(names), table.source)
    if "" in names:
        raise table.fault(int((codes == names.index("")).argmax()), column, "should hold a ticker.")
    tickers = [canonical_ticker(name) for name in names]
    if dotted := [code for code, ticker in enumerate(tickers) if ticker.endswith(".") and ticker[:-1] in tickers]:
        counts = np.bincount(codes)  # a stray full stop is rare, unlike London's BP. beside New York's BP
        for code in dotted:
            if counts[code] * 10 <= counts[tickers.index(tickers[code][:-1])]:
                tickers[code] = tickers[code][:-1]
    return tickers, codes[:, None]


def surer_column(table: Table, column: int, days: Days) -> int:
    """CRSP's tickers may be empty, or shared by a firm's classes, and its PERMNO never is."""
    permno = find_name(table.names, ["permno"])
    if permno is None or permno == column:
        return column
    codes, numbers = _encoded(table, column)[1], _encoded(table, permno)[1]
    if not table.columns[column].null_count and _count_cells(days, codes) == _count_cells(days, numbers):
        return column
    log.info("%s: stocks are named by %s, since tickers are missing or shared.", table.source, table.names[permno])
    return permno


def price_rows(table: Table, texts: list[int], days: Days, stocks: Ints, wanted: tuple[str, ...]) -> Mask | None:
    """Where one of the columns `texts` gives each row a series or a field, the rows to read. None for all."""
    for column in texts:
        if plain_name(table.names[column]) in _SERIES_NAMES:
            kinds, codes = _encoded(table, column)
            if "EQ" in kinds:
                return _rows_of(table, column, kinds, codes, [plain_name(kind) in _SHARE_SERIES for kind in kinds])
    if not texts or (cells := _count_cells(days, stocks)) == len(table):
        return None
    for column in texts:
        kinds, codes = _encoded(table, column)
        if len(kinds) > _FEW_KINDS or _count_cells(days, stocks * np.int64(len(kinds)) + codes) == cells:
            continue
        if (found := find_name(kinds, wanted)) is not None:
            return _rows_of(table, column, kinds, codes, [kind == kinds[found] for kind in kinds])
    return None


def check_one_kind(table: Table, texts: list[int], days: Days, stocks: Ints, values: Floats) -> None:
    """Refuse several values for one stock and date by the name of the column that tells them apart."""
    if not texts or (cells := _count_cells(days, stocks)) == len(table):
        return
    if _count_cells(days, stocks * np.int64(len(table)) + np.unique(values, return_inverse=True)[1]) == cells:
        return
    for column in texts:
        kinds, codes = _encoded(table, column)
        if len(kinds) <= _FEW_KINDS and _count_cells(days, stocks * np.int64(len(kinds)) + codes) == len(table):
            raise MarketdimError(
                f"{table.source} has several rows for one stock and date, which differ in the column "
                f"{quoted(table.label(column))} ({listed(kinds, 5)}). Keep the rows of one kind."
            )


def _rows_of(table: Table, column: int, kinds: list[str], codes: Ints, is_kept: list[bool]) -> Mask | None:
    if all(is_kept):
        return None
    aside = [kind for kind, kept in zip(kinds, is_kept, strict=True) if not kept]
    log.info("%s: left out the rows with %s under %s.", table.source, listed(aside), quoted(table.label(column)))
    return np.array(is_kept)[codes]


def _encoded(table: Table, column: int) -> tuple[list[str], Ints]:
    """The distinct cells, and each row's index among them."""
    cells = table.columns[column]
    encoded = (cells.fill_null("") if pa.types.is_string(cells.type) else cells).dictionary_encode("encode")
    encoded = encoded.combine_chunks()
    return [cell_text(name) for name in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()


def _count_cells(days: Days, codes: Ints) -> int:
    """Distinct pairs of a day and a code."""
    offsets = days.view(np.int64) - days.view(np.int64).min()
    cells = codes * (offsets.max() + 1) + offsets
    if (size := cells.max() + 1) > 16 * len(cells):
        return len(np.unique(cells))
    is_filled = np.zeros(size, dtype=bool)  # many times quicker than sorting
    is_filled[cells] = True
    return int(np.count_nonzero(is_filled))
