"""Universes that stand on another's prices."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.markets import assert_same_series, exported, import_prices, made_up_prices, marketdim, publications
from tests.serving import answer, client_for
from workers.runner import Runner

pytestmark = pytest.mark.usefixtures("no_autoencoder")

PRICES = made_up_prices(days=40)
SECTORS = pd.DataFrame({"ticker": PRICES.columns, "sector": ["Energy", "Utilities"] * 5 + ["Other"] * 2})


def members_file(tickers, name="members.csv"):
    Path(name).write_text("\n".join(["ticker", *tickers]))
    return name


def import_with_sectors(prices, *options):
    SECTORS.to_csv("sectors.csv", index=False)
    import_prices(prices, "mine", "--members", "sectors.csv", "--window", 20, *options)


def test_a_window_a_sector_and_a_subset_have_the_values_of_universes_built_alone(settings, database):
    prices = PRICES.copy()
    prices.iloc[25, 7:] = np.nan
    import_with_sectors(prices.iloc[:35], "--kind", "market")
    subset, energy = members_file(PRICES.columns[6:], "subset.csv"), members_file(PRICES.columns[:10:2], "energy.csv")
    cases = {
        "window": (("--window", 30), ("--window", 30, "--kind", "market")),
        "sector": (("--sector", "energy"), ("--window", 20, "--kind", "market", "--members", energy)),
        "subset": (("--members", subset), ("--window", 20, "--members", subset)),
    }
    for name, (options, _) in cases.items():
        marketdim("universe", "add", name, "--prices-from", "mine", *options)
    import_prices(prices.iloc[34:])
    for name, (_, options) in cases.items():
        import_prices(prices, f"{name} alone", *options)
        assert_same_series(exported(name), exported(f"{name} alone"))
    listed = {each["name"]: each for each in answer(client_for(settings, database), "/v1/universes")}
    assert [(listed[name]["prices_from"], listed[name]["kind"]) for name in cases] == [
        *[("mine", "market")] * 2,
        ("mine", "portfolio"),
    ]


def test_a_universe_follows_its_parents_members_until_it_has_its_own(database):
    import_with_sectors(PRICES)
    for name in ("heir", "rebel"):
        marketdim("universe", "add", name, "--prices-from", "mine")
    marketdim("universe", "set-members", "rebel", members_file(PRICES.columns[:5]), "--from", "2024-02-20")
    marketdim("universe", "set-members", "mine", members_file(PRICES.columns[:9]), "--from", "2024-02-15")
    marketdim("universe", "remove", "sp500", "--yes")
    marketdim("update")
    counts = {name: [each.members for each in sorted_by_date(database, name)] for name in ("heir", "rebel")}
    assert counts == {"heir": [12] * 11 + [9] * 9, "rebel": [12] * 13 + [5] * 7}


def sorted_by_date(database, name):
    return sorted(publications(database, name), key=lambda each: each.date)


def test_a_night_computes_many_universes_in_one_job_and_each_as_if_alone(monkeypatch):
    prices = PRICES.copy()
    prices.iloc[30:, 4] *= 0.5
    import_with_sectors(prices.iloc[:38], "--follow")
    marketdim("universe", "remove", "sp500", "--yes")
    for first in range(4):
        subset = members_file(PRICES.columns[first * 2 : first * 2 + 6], f"{first}.csv")
        marketdim("universe", "add", f"p{first}", "--prices-from", "mine", "--members", subset)
    marketdim("update", "--end", prices.index[37].date())
    sizes, run = [], Runner.run
    prices.to_parquet("prices.parquet")
    with monkeypatch.context() as patch:
        patch.setattr(Runner, "run", lambda self, job: sizes.append(len(job.windows)) or run(self, job))
        marketdim("update", "--end", prices.index[-1].date())
    assert sizes == [5 * 2]
    for first in range(4):
        import_prices(prices, f"alone{first}", "--window", 20, "--members", f"{first}.csv")
        assert_same_series(exported(f"p{first}"), exported(f"alone{first}"))


def test_a_universe_that_could_have_no_value_is_not_added():
    import_with_sectors(PRICES)
    import_prices(PRICES, "bare", "--window", 20)
    before = marketdim("universe", "list").stdout
    for options, cause in [
        (("other",), "no universe 'other'"),
        (("mine", "--sector", "Tech"), "The sectors are 'Energy', 'Other', 'Utilities'"),
        (("mine", "--sector", "Other"), "has 2 members"),
        (("mine", "--sector", ""), "needs the name"),
        (("bare", "--sector", "Energy"), "No sectors are stored"),
        (("mine", "--window", 60), "too short"),
        (("mine", "--members", members_file(["A", "B", "C"])), "None of the members"),
    ]:
        assert cause in marketdim("universe", "add", "new", "--prices-from", *options, exits=1).stderr
    assert marketdim("universe", "list").stdout == before


@pytest.mark.parametrize("typed", ["BRK-B", "BRKB"])
def test_members_are_matched_to_the_stored_spelling(database, typed):
    prices = PRICES.rename(columns={"S000": "BRK.B"})
    members = members_file([typed, *PRICES.columns[1:5]])
    import_prices(prices.iloc[:30], "mine", "--window", 20, "--members", members, "--follow")
    marketdim("universe", "add", "subset", "--prices-from", "mine", "--members", members)
    marketdim("universe", "set-members", "mine", members)
    prices.iloc[29:, 1:].to_parquet("others.parquet")
    marketdim("import", "others.parquet", "--universe", "mine", "--members", members)
    prices.to_parquet("prices.parquet")
    marketdim("update", "--universe", "subset", "--end", prices.index[-1].date())
    marketdim("update", "--universe", "mine", "--end", prices.index[-1].date())
    for name in ("mine", "subset"):
        newest = {each.date: each for each in publications(database, name)}
        assert [(each.members, each.used) for each in newest.values()] == [(5, 5)] * 20


def test_the_only_universe_is_the_default(settings, database):
    import_with_sectors(PRICES)
    assert "sp500 has no values" in marketdim("export", exits=1).stderr
    marketdim("universe", "remove", "sp500", "--yes")
    assert marketdim("export").stdout == marketdim("export", "--universe", "mine").stdout
    marketdim("verify", PRICES.index[-1].date())
    assert answer(client_for(settings, database), "/v1/dimension/latest")["universe"] == "mine"
