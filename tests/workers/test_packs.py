from dataclasses import replace
from datetime import date

import numpy as np

from marketdim.data.membership import Spell
from marketdim.data.panel import Panel
from marketdim.data.timeline import lay_out
from marketdim.method import Method
from marketdim.registry import nightly_estimators
from tests.markets import made_up_prices
from workers.jobs import Job, compute
from workers.packs import packs_of

ESTIMATORS = tuple(each.name for each in nightly_estimators())
METHOD = Method.of(window=20, kind="portfolio", steps=3)


def job(prices, stocks, weights=None, overrides=None):
    panel = Panel.of_prices(prices.index.to_numpy("datetime64[D]"), list(prices), prices.to_numpy())
    spells = [Spell(ticker, weight=weights and weights[at]) for at, ticker in enumerate(prices.columns[stocks])]
    return Job(lay_out(panel, spells, 20, overrides).windows, METHOD, ESTIMATORS, with_features=True)


def outcome(result):
    return result.day, result.values, result.used, result.excluded, result.doubts, result.features.tolist()


def test_packing_changes_no_digit():
    prices, others = made_up_prices(days=23), made_up_prices(days=23, seed=1)
    prices.iloc[10:, 3] *= 0.5
    prices.iloc[5:12, 7] = np.nan
    halving = "S003", date(2024, 1, 17)
    jobs = [
        job(prices, slice(0, 8)),
        job(prices, slice(2, 12)),
        job(prices, slice(1, 6), weights=[0.4, -0.1, 0.2, 0.2, 0.1]),
        job(others, slice(0, 8)),  # other returns under the same tickers
        job(prices, slice(0, 8), overrides={halving: "drop"}),
        job(prices, slice(0, 8), overrides={halving: "keep"}),
        replace(job(prices, slice(0, 8)), method=replace(METHOD, kind="market")),
    ]
    packs = packs_of(jobs)
    assert [pack.numbers for pack in packs] == [[5], [6], [0, 1, 2, 3, 4]]
    for pack in packs:
        for number, results in pack.unpacked(compute(pack.job, "cpu")).items():
            assert list(map(outcome, results)) == list(map(outcome, compute(jobs[number], "cpu")))
