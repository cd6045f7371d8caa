"""The rows of a holdings file that are positions in stocks, each with its date, side and account."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from app.files.cells import kind_of, plain_name
from app.files.formats import PARQUET, WORKBOOKS
from app.files.headings import Row
from app.files.member_dates import Line
from app.files.member_tables import MemberTable
from app.files.members import stock_lines
from app.files.numbers import read_numbers
from app.files.options import ReadOptions
from app.files.size_headings import Measure, is_short_side, size_columns
from app.files.table import Table
from app.files.text import delimiter_of
from marketdim.arrays import Floats
from marketdim.data.tickers import canonical_ticker
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

_SIDES = re.compile(r"(position|pos)?(side|direction|longshort|longorshort|ls|buysell)(indicator|flag)?")
_OF_TIME = re.compile(r"term|period|gain|tax|duration|maturity|horizon|ltst|stlt")  # which is also long or short
_SHORT = re.compile(r"(?i)s|sh|sell|sold|-1?|short\b(?!.?(term|dur)).*")
_LONG = re.compile(r"(?i)l|b|buy|bought|\+1?|1|long\b.*")
_GROUP = re.compile(
    r"(?i)(?:(?:equity|equities|stocks?)\W+)?(long|short)s?(?: (?:position|stock|equit|book|sale)\w*)?\W*"
)
_YES = ("true", "yes", "y", "x", "1")
_ACCOUNTS = re.compile(r"(client)?(account|acct|portfolio|depot)(number|no|name|id)?")
_TRAILING_MINUS = re.compile(r"^(.*\d.*?) ?-$")
_NEGATIVE = re.compile(r"\D*[-−(][^1-9]*[1-9].*|.*[1-9].*-")
_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}(,\d{3})+\D*")  # money has no third decimal
_TOO_SMALL = re.compile(r"^< ?0[.,]\d+")  # to state, as in <0.01%


@dataclass(frozen=True)
class Book:
    """One table's positions."""

    path: Path
    options: ReadOptions
    names: Row
    lines: list[Line]
    tickers: list[str]
    shorts: list[bool | None]  # None where only a sign can tell
    accounts: list[tuple[str, ...]]

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row][0]}"

    def cells(self, column: int) -> list[str]:
        return [row[column] for _, row in self.lines]

    def columns(self, measure: Measure) -> list[int]:
        """A column that is empty throughout, or holds the words long and short, states nothing."""
        names = list(self.names)
        while columns := size_columns(names, measure):
            if any(_may_be_size(cell) for column in columns for cell in self.cells(column)):
                break
            names = ["" if column in columns else name for column, name in enumerate(names)]
        return columns

    def numbers(self, measure: Measure) -> Floats | None:
        """(positions,) NaN where a cell is empty, and None if there is no such column."""
        if not (columns := self.columns(measure)):
            return None
        for column in columns:
            self._check_one_unit(column)
        marked = [cell for column in columns for cell in self.cells(column) if re.search("[.,]", cell)]
        is_whole_money = measure == "value" and marked and all(map(_THOUSANDS.fullmatch, marked))
        decimal = self.options.decimal or ("point" if is_whole_money else None)
        values = read_numbers(self._table, columns, decimal, any_scale=measure == "weight")
        signed = np.where([is_short_side(self.names[column]) for column in columns], -np.abs(values), values)
        return np.where(np.isnan(signed).all(axis=1), np.nan, np.nansum(signed, axis=1))

    def negatives(self, measure: Measure) -> list[bool]:
        """Without reading the numbers, since a fault in a column that is not used is no reason to stop."""
        if len(columns := self.columns(measure)) == 1 and not is_short_side(self.names[columns[0]]):
            return [bool(_NEGATIVE.fullmatch(cell)) for cell in self.cells(columns[0])]
        return [False] * len(self.lines) if (values := self.numbers(measure)) is None else (values < 0).tolist()

    @cached_property
    def _table(self) -> Table:
        def plain(cell: str) -> str | None:
            return _TOO_SMALL.sub("0", _TRAILING_MINUS.sub(r"-\1", cell)) or None

        columns = [pa.chunked_array([[*map(plain, self.cells(it))]], pa.string()) for it in range(len(self.names))]
        is_text = self.path.suffix.lower() not in WORKBOOKS + PARQUET
        numbers = np.array([number for number, _ in self.lines])
        may_group_by_points = is_text and delimiter_of(self.path, self.options.encoding) in ";\t"
        return Table(str(self.path), "", [self.names], self.names, columns, numbers, may_group_by_points)

    def _check_one_unit(self, column: int) -> None:
        cells = self.cells(column)
        bare = [row for row, cell in enumerate(cells) if "%" not in cell and re.search("[1-9]", cell)]
        if bare and any("%" in cell for cell in cells) and kind_of(cells[bare[0]]) == "number":
            raise MarketdimError(
                f"{self.place(bare[0])}: {quoted(cells[bare[0]])} has no percent sign, and other rows have one. "
                "Write them alike."
            )


def stated(books: Sequence[Book], measure: Measure) -> Floats | None:
    """Of all the books in a row; None unless each has such a column."""
    parts = [part for book in books if (part := book.numbers(measure)) is not None]
    return np.concatenate(parts) if len(parts) == len(books) else None


def book_of(path: Path, table: MemberTable, options: ReadOptions, is_only_table: bool) -> Book:
    names, column = table.names, table.ticker_column
    groups = dict(_sides_of_groups(table))
    lines = [line for line in _without_repeats(table.lines) if line[0] in groups]
    lines = stock_lines(path, names, lines, column, is_only_table)
    for number, row in lines:
        if any(kind_of(cell) == "number" for cell in row[len(names) :]):
            raise MarketdimError(
                f"{path}, line {number} has more cells than the header. Put numbers that hold a comma in quotes."
            )
    sides = _sides(path, names, lines, column)
    accounts = [place for place, name in enumerate(names) if _ACCOUNTS.fullmatch(plain_name(name))]
    return Book(
        path,
        options,
        names,
        lines,
        [canonical_ticker(row[column]) for _, row in lines],
        [groups[line[0]] if side is None else side for line, side in zip(lines, sides, strict=True)],
        [tuple(row[place] for place in accounts) for _, row in lines],
    )


def _may_be_size(cell: str) -> bool:
    return kind_of(cell) != "missing" and not _GROUP.fullmatch(cell) and cell not in ("L", "S")


def _without_repeats(lines: list[Line]) -> list[Line]:
    """A statement may list a position's lots below its summary."""
    for column, cell in enumerate(lines[0][1] if lines else ()):
        if cell.lower() == "summary":
            return [line for line in lines if line[1][column].lower() != "lot"]
    return lines


def _sides_of_groups(table: MemberTable) -> Iterator[tuple[int, bool | None]]:
    """For each line but the headings, whether it stands under one such as `Short positions`."""
    group = _GROUP.fullmatch(table.title)
    for number, row in table.lines:
        if len(filled := [cell for cell in row if cell]) == 1 and (heading := _GROUP.fullmatch(filled[0])):
            group = heading
        else:
            yield number, True if group and group[1].lower() == "short" else None


def _sides(path: Path, names: Row, lines: list[Line], ticker_column: int) -> list[bool | None]:
    """Whether each is short, from a column that is called the side, or whose words show it to be."""
    for column, name in enumerate(map(plain_name, names)):
        cells = [row[column].lower() for _, row in lines]
        words = {cell for cell in {*cells} if kind_of(cell) != "missing"}
        if _SIDES.fullmatch(name) and words:
            for number, row in lines:
                if row[column].lower() in words and not (_SHORT.fullmatch(row[column]) or _LONG.fullmatch(row[column])):
                    raise MarketdimError(
                        f"{path}, line {number}: the side {quoted(row[column])} is neither long nor short."
                    )
            return [bool(_SHORT.fullmatch(cell)) if cell in words else None for cell in cells]
        if re.fullmatch(r"(?i)(is.?)?short\??", names[column]) and words and words <= {*_YES, "false", "no", "n", "0"}:
            return [cell in _YES or None for cell in cells]
        is_plain = words <= {"long", "short", "cash", "margin"} or words == {"l", "s"}
        if is_plain and words & {"short", "s"} and column != ticker_column and not _OF_TIME.search(name):
            return [cell in ("short", "s") or None for cell in cells]
    return [None] * len(lines)
