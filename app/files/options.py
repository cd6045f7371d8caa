"""What a file cannot settle by itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    returns: str | None = None  # simple, log or percent; None for prices
    date_order: str | None = None  # dmy or mdy
    encoding: str = "utf-8-sig"
    decimal: str | None = None  # point or comma
    sheet: str | None = None  # of a workbook
    unadjusted: bool = False  # take the closes as traded, where a file has both kinds
