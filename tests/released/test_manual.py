"""What the manual of a5fceaa shows still works."""

from datetime import date
from pathlib import Path

import pandas as pd

from tests.following import ADDRESS
from tests.markets import as_table, import_prices, made_up_prices

SHOWN = Path(__file__).with_name("a5fceaa") / "manual.txt"


def test_every_command_and_request_works(reader):
    """The index has prices only around the dates that are asked for."""
    years = [made_up_prices(days=125, stocks=8, first=first) for first in (date(2011, 3, 1), date(2018, 2, 1))]
    import_prices(pd.concat(years), "sp500")
    printed = reader.follow(SHOWN.read_text("utf-8").splitlines())
    served = printed[f'curl "{ADDRESS}/v1/dimension?series=pca_variance,volatility,regime&format=csv"']
    assert as_table(served)["pca_variance"].equals(as_table(printed["marketdim export"])["pca_variance"])
    assert list(pd.read_csv("portfolio.csv")) == ["date", "pca_variance", "percentile", "regime"]
