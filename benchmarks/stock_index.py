"""Verleysen's (2002) experiment on the S&P 500: 42 indicators → 25 components → 9 → the sign of the next return."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from marketdim.forecasting import chain
from marketdim.forecasting.indicators import WARM_UP, indicators
from marketdim.forecasting.scores import signs
from tests.reference.real_data import data_file

DIMENSION, FIRST_YEAR = 9, 2008


def main() -> None:
    table = np.log(pd.read_csv(data_file("index.csv"), index_col="date", parse_dates=True).ffill())
    inputs = np.hstack([indicators(table[name].to_numpy()) for name in ("GSPC", "SPY", "VIX")])[:-1]
    returns, years = np.diff(table["GSPC"]), table.index.year[:-1]
    forecasts, estimates = [], []
    for year in range(FIRST_YEAR, years[-1] + 1):
        past = slice(WARM_UP, years.searchsorted(year))
        forecasts.append(chain.fit(inputs[past], returns[past], DIMENSION)(inputs[years == year]))
        estimates.append(chain.intrinsic_dimension(inputs[past])[0])
    outcomes, called = returns[years >= FIRST_YEAR], np.concatenate(forecasts)
    components = chain.principal_map(inputs[past])(inputs[:1]).shape[1]
    print(f"{inputs.shape[1]} indicators → {components} → {DIMENSION}, refitted yearly, {FIRST_YEAR} to {years[-1]}.")
    print(f"Correlation dimension: {min(estimates):.1f} to {max(estimates):.1f}. Published: 57.2%.\n")
    print("| Forecast | Correct signs | 95% interval | Days |\n|---|---|---|---|")
    for name, calls in (("Chain", called), ("Always up", np.ones(len(outcomes)))):
        score = signs(calls, outcomes, 1)
        print(f"| {name} | {score.share:.1%} | {score.low:.1%} to {score.high:.1%} | {score.calls} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
