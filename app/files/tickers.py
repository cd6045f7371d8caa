"""Tickers as they stand in cells."""

import re

from marketdim.data.tickers import US_LISTING, canonical_ticker

SYMBOL = re.compile(r"[A-Z^][A-Z0-9.=/-]{0,9}")


def split_tickers(cell: str) -> list[str]:
    """Of a list in one cell, with or without Python's brackets and quotes. `BRK B` is one ticker."""
    parts = [part for each in re.split(r"[,;|]", cell) if (part := each.strip(" []{}'\""))]
    if len(parts) != 1 or US_LISTING.search(parts[0].upper()) or parts[0].upper().endswith(" INDEX"):
        return parts
    return canonical_ticker(parts[0]).split() if parts[0].count(" ") == 1 else parts[0].split()
