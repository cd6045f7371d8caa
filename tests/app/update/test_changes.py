"""The log of changes, and taking them back."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app.storage.universes import change_universe, get_universe
from marketdim.method import ESTIMATOR_OPTIONS
from tests.markets import (
    assert_same_series,
    exported,
    import_prices,
    logged_changes,
    made_up_prices,
    marketdim,
    publications,
)
from tests.serving import answer, client_for

pytestmark = pytest.mark.usefixtures("no_autoencoder")

PRICES = made_up_prices(days=40)
DATES = [str(day.date()) for day in PRICES.index]
OPTIONS = "--window", 20


def corrected(row=30, stock=2, factor=1.05):
    prices = PRICES.copy()
    prices.iloc[row, stock] *= factor
    return prices


def test_a_correction_is_logged_explained_and_taken_back(settings, database):
    import_prices(PRICES, "mine", *OPTIONS)
    first = exported()
    import_prices(corrected().iloc[29:32], "mine", "--reason", "=notice 1")
    log = logged_changes()
    assert list(log) == ["id", "at", "source", "ticker", "date", "old", "new", "reason"]
    rows = log[log.id == log.id.max()]
    assert (rows.ticker.tolist(), rows.date.tolist()) == (["S002"] * 2, DATES[30:32])
    assert (set(rows.source), set(rows.reason)) == ({str(Path("prices.parquet").absolute())}, {"'=notice 1"})
    for column, prices in (("old", PRICES), ("new", corrected())):
        np.testing.assert_allclose(rows[column].astype(float), np.log(prices.S002).diff().iloc[30:32], rtol=1e-5)

    marketdim("undo", log.id.max())
    pd.testing.assert_frame_equal(exported(), first)
    client = client_for(settings, database, "mine")
    revisions = answer(client, f"/v1/dimension/{DATES[35]}/revisions")
    assert [(each["changed_stocks"], each["changed_dates"]) for each in revisions] == [
        ([], []),
        *[(["S002"], DATES[30:32])] * 2,
    ]
    assert [each["id"] for each in answer(client, "/v1/changes")] == logged_changes().id.tolist()
    assert answer(client, "/v1/changes", universe="sp500") == []
    tables = [marketdim("verify", DATES[35], "--universe", "mine", "--revision", it).stdout for it in (1, 2, 3)]
    assert tables[0] == tables[2] != tables[1]


def test_a_dry_run_says_what_the_import_then_does_and_stores_nothing(database):
    assert "15 dates would be added" in import_prices(PRICES.iloc[:35], "mine", *OPTIONS, "--dry-run").stderr
    assert "mine" not in marketdim("universe", "list").stdout
    import_prices(PRICES.iloc[:35], "mine", *OPTIONS)
    log, published = logged_changes(), publications(database)
    result = import_prices(corrected(), "mine", "--dry-run")
    assert "5 dates would be added, 5 computed again and 0 withdrawn" in result.stderr
    marketdim("update", "--universe", "mine")
    assert logged_changes().equals(log) and publications(database) == published
    assert "5 dates published, 5 revised" in import_prices(corrected()).stderr
    stored = [line.split(",", 2)[2] for line in marketdim("changes").stdout.splitlines()]
    assert result.stdout.splitlines() == stored[: -len(log)]


def test_what_cannot_be_done_gets_its_cause_and_changes_nothing():
    import_prices(PRICES.iloc[:30], "mine", *OPTIONS)
    import_prices(PRICES.iloc[29:34])
    import_prices(PRICES.iloc[33:36])
    import_prices(corrected(10).iloc[9:12])
    import_prices(corrected(10, factor=1.1).iloc[9:12])
    import_prices(corrected(15).iloc[14:17])
    marketdim("undo", 6)
    marketdim("universe", "add", "short", "--prices-from", "mine", "--window", 10)
    log, table, mine = logged_changes(), exported(), ("--universe", "mine")
    for arguments, cause in [
        (("undo", 1), "first inputs"),
        (("undo", 2), "built on the returns of S000"),
        (("undo", 4), "built on the returns of S002."),
        (("undo", 6), "undone already, by change 7"),
        (("undo", 8), "no change 8"),
        (("undo", 10**30), "no change"),
        (("verify", DATES[25], "--revision", 9, *mine), "no revision 9"),
        (("override", "NOPE", DATES[25], "--drop", "--reason", "x", *mine), "no stock 'NOPE'"),
        (("override", "S001", "2024-01-06", "--drop", "--reason", "x", *mine), "no return of S001"),
        (("override", "S001", DATES[25], "--drop", "--reason", " ", *mine), "must say why"),
        (("override", "S001", DATES[25], "--drop", "--keep", "--reason", "x", *mine), "either"),
        (("changes", "--universe", "other"), "no universe 'other'"),
        (("universe", "remove", "mine", "--yes"), "used by short"),
        (("import", "prices.parquet", "--universe", "short"), "takes its prices from 'mine'"),
    ]:
        result = marketdim(*arguments, exits=None)
        assert result.exit_code and cause in result.stderr, result.stderr
    assert logged_changes().equals(log) and exported().equals(table)


def test_days_are_taken_back_and_restored_only_in_their_order(database):
    import_prices(PRICES.iloc[:30], "mine", *OPTIONS)
    import_prices(PRICES.iloc[29:34])
    import_prices(PRICES.iloc[33:])
    whole = exported()
    marketdim("undo", 3)
    marketdim("undo", 2)
    assert exported().equals(whole.iloc[:10])
    assert publications(database)[-1].reason == "its prices were taken back"
    assert "built on" in marketdim("undo", 4, exits=1).stderr
    marketdim("undo", 5)
    marketdim("undo", 4)
    assert exported().equals(whole)


def test_a_followed_file_does_not_make_an_undone_correction_again():
    import_prices(PRICES.iloc[:35], "mine", *OPTIONS, "--follow")
    corrected().iloc[:37].to_parquet("prices.parquet")
    marketdim("update", "--universe", "mine", "--end", DATES[36])
    [number] = set(logged_changes().query("reason == 'Corrected by the source'").id)
    marketdim("undo", number)
    corrected().to_parquet("prices.parquet")
    marketdim("update", "--universe", "mine", "--end", DATES[-1])
    import_prices(PRICES, "clean", *OPTIONS)
    assert_same_series(exported(), exported("clean"))


def test_an_override_keeps_an_outlier_or_drops_its_return(settings, database):
    prices = PRICES.rename(columns={"S002": "BRK.B"})
    prices.iloc[30:, 2] *= 0.4
    import_prices(prices, "mine", *OPTIONS, "--kind", "market")
    client, first = client_for(settings, database, "mine"), exported()
    rule = "override", "brk-b", DATES[30], "--universe", "mine", "--reason", "Checked"
    for ruling in ("--keep", "--drop"):
        marketdim(*rule, ruling)
    assert "already" in marketdim(*rule, "--drop").stderr
    revisions = answer(client, f"/v1/dimension/{DATES[35]}/revisions")
    assert [each["assets"]["used"] for each in revisions] == [11, 12, 12]
    assert revisions[1]["estimates"]["volatility"] > 1.5 * revisions[2]["estimates"]["volatility"]
    assert (revisions[2]["changed_stocks"], revisions[2]["changed_dates"]) == (["BRK.B"], [DATES[30]])
    for number in logged_changes().query("source == 'override'").id:
        marketdim("undo", number)
    assert exported().equals(first)


def test_a_changed_default_revises_nothing_and_a_changed_method_is_a_revision(database, monkeypatch):
    import_prices(PRICES, "mine", *OPTIONS)
    before = publications(database)
    monkeypatch.setitem(ESTIMATOR_OPTIONS, "neighbours", (ESTIMATOR_OPTIONS["neighbours"][0], 5))
    marketdim("update", "--universe", "mine")
    assert publications(database) == before
    with database.write() as connection:  # as for a parameter that is newer than the universe
        universe = get_universe(connection, "mine")
        options = {name: it for name, it in universe.method.options().items() if name != "neighbours"}
        change_universe(connection, universe, method=options)
    marketdim("update", "--universe", "mine")
    assert {(each.revision, each.cause) for each in publications(database)[len(before) :]} == {(2, "method")}
    marketdim("verify", DATES[25], "--universe", "mine", "--revision", 1)
