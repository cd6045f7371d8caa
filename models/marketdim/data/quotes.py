"""A table's prices or returns, once its layout is known."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from marketdim.arrays import Days, Floats, Ints


@dataclass(frozen=True)
class Quotes:
    """In the order written. Days and tickers may repeat."""

    source: str
    field: str | None  # the heading of the column that was taken, if there was a choice
    tickers: list[str]
    lines: Ints  # (rows,)
    days: Days  # (rows,)
    stocks: Ints  # indices into `tickers`: (1, columns) of a wide table, or (rows, 1) of a long one
    values: Floats  # (rows, columns)
    beside: Mapping[str, Floats] = dataclasses.field(default_factory=dict)  # evidence by kind, shaped like `values`
    headings: Sequence[str] = ()  # the tickers as written, where they are headings
    is_named_by_sheet: bool = False
