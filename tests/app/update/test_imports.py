import io
import json
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app import calendar
from app.files.options import ReadOptions
from app.settings import load_settings
from app.sources.files.importing import Files, Import, import_files
from app.storage.database import open_database
from tests.feed import evening
from tests.markets import as_table, assert_same_series, exported, import_prices, made_up_prices, marketdim, publications

pytestmark = pytest.mark.usefixtures("no_autoencoder")

PRICES = made_up_prices(days=90)


def universes():
    return pd.read_csv(io.StringIO(marketdim("universe", "list").stdout))["name"].tolist()


def test_import_then_export_gives_what_rolling_gives(settings):
    import_prices(PRICES)
    assert marketdim("export", "--universe", "mine").stdout == marketdim("rolling", "prices.parquet").stdout


def test_later_imports_add_days_at_either_end_and_stocks(settings):
    import_prices(PRICES.iloc[10:80, :10])
    import_prices(PRICES.iloc[79:81, :10] / 2)
    import_prices(PRICES.iloc[75:, :10])
    import_prices(PRICES.iloc[:11, :10])
    import_prices(PRICES.iloc[:, 10:])
    import_prices(PRICES, "at once")
    assert_same_series(exported(), exported("at once"))


def test_returns_give_the_values_of_their_prices_and_need_no_overlap():
    percent = PRICES.pct_change().iloc[1:] * 100
    import_prices(percent.iloc[:70], "mine", "--returns", "percent")
    import_prices(percent.iloc[70:], "mine", "--returns", "percent")
    import_prices(PRICES, "prices")
    assert_same_series(exported(), exported("prices"))


@pytest.mark.parametrize(
    ("prices", "options", "cause"),
    [
        (PRICES.iloc[75:], (), "share no day"),
        (PRICES.iloc[65:66], (), "include the day before"),
        (PRICES.iloc[64:66].mul([1, 1.1], axis=0), (), "Include the day after"),
        (PRICES, ("--window", 30), "has window 60"),
        (np.log(PRICES).diff(), ("--returns", "log"), "imported from prices"),
        (PRICES.add_prefix("X"), ("--members", "members.csv"), "None of the files' tickers"),
    ],
)
def test_a_later_import_that_fails_stores_nothing(database, prices, options, cause):
    Path("members.csv").write_text("S000\nS001\nS002")
    import_prices(PRICES.iloc[:70])
    before = publications(database)
    assert cause in import_prices(prices, "mine", *options, exits=1).stderr
    marketdim("update", "--universe", "mine")
    assert publications(database) == before


@pytest.mark.parametrize(
    ("prices", "name", "cause"),
    [(PRICES.iloc[:60], "mine", "too short"), (PRICES * 0 + 5, "mine", "constant"), (PRICES, "a\nb", "printable")],
)
def test_a_first_import_that_fails_leaves_no_universe(prices, name, cause):
    assert cause in import_prices(prices, name, exits=1).stderr
    assert universes() == ["sp500"]


def test_followed_files_are_read_at_every_update_and_can_be_late(settings, monkeypatch):
    def deliver(rows):
        PRICES.iloc[rows].to_csv("vendor.csv", sep=";", decimal=",", date_format="%d/%m/%Y")

    monkeypatch.setattr(calendar, "now", lambda: evening(PRICES.index[70].date()))
    deliver(slice(0, 71))
    marketdim("import", "vendor.csv", "--universe", "mine", "--follow", "--date-order", "dmy")
    assert "up to date" in marketdim("status").stdout
    monkeypatch.setattr(calendar, "now", lambda: evening(PRICES.index[72].date()))
    marketdim("update", "--universe", "mine", exits=1)
    assert "do not hold 2024-04-16 yet" in marketdim("status", exits=1).stdout
    Path("vendor.csv").unlink()
    assert "vendor.csv" in marketdim("update", "--universe", "mine", exits=1).stderr
    deliver(slice(69, 73))
    monkeypatch.chdir("/")
    marketdim("update", "--universe", "mine")
    marketdim("status")
    assert len(exported()) == 13


def test_files_that_are_not_followed_are_never_stale():
    assert "No update has run" in marketdim("status", exits=1).stdout
    import_prices(PRICES)
    assert "mine: not updated nightly" in marketdim("status").stdout


def test_files_may_take_the_place_of_an_empty_sp500():
    import_prices(PRICES, "sp500")
    assert len(as_table(marketdim("export").stdout)) == 30


def test_names_stay_text_and_removal_takes_everything(database):
    name = "=cmd()'); DROP TABLE universes; --"
    import_prices(PRICES.rename(columns={"S000": "NA", "S001": "'; --"}), name)
    assert universes() == ["sp500", f"'{name}"]
    assert len(exported(name)) == 30
    marketdim("universe", "remove", name, "--yes")
    with database.read() as connection:
        tables = "log_returns", "changes", "stocks", "days", "publications", "runs"
        assert [connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar() for table in tables] == [0] * 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("export", "--universe", "other"), "no universe 'other'"),
        (("export",), "no values yet"),
        (("export", "--universe", "mine", "--series", "pca"), "Unknown series 'pca'"),
        (("export", "--universe", "mine", "--series", "box_counting"), "not stored"),
        (("export", "--universe", "mine", "--start", "2031-01-01"), "it runs from 2024-03-28"),
        (("export", "--universe", "mine", "--start", "2024-02-30"), "2024-02-30"),
        (("export", "--universe", "mine", "-o", "out.txt"), "must end in"),
        (("update", "--start", "2020-01-02", "--end", "2019-01-02"), "is after"),
        (("update", "--universe", "sp500", "--start", "2999-01-01"), "no finished trading day"),
        (("update", "--universe", "sp500", "--start", "0001-01-01", "--end", "0001-01-01"), "no finished trading day"),
        (("universe", "add", "mine", "--members", "members.csv"), "exists already"),
        (("universe", "add", "other"), "--members"),
        (("universe", "add", "other", "--members", "odd.csv"), "not a symbol"),
        (("universe", "add", "other", "--members", "members.csv", "--window", 2), "between 5 and"),
    ],
)
def test_bad_input_gets_its_cause(arguments, cause):
    Path("members.csv").write_text("AAA\nBBB\nCCC")
    Path("odd.csv").write_text("ticker\nAAA\nBBB\n../C?x")
    import_prices(PRICES.iloc[:62])
    result = marketdim(*arguments, exits=None)
    assert result.exit_code
    assert cause in result.stderr
    assert universes() == ["sp500", "mine"]


def test_exports_in_each_format_hold_the_same_table_with_context():
    import_prices(PRICES)
    chosen = "--series", "mle,change_1d,pca_variance", "--start", "2024-04-01", "--end", "2024-04-05"
    table = exported("mine", *chosen)
    for name in ("out.json", "out.parquet"):
        marketdim("export", "--universe", "mine", *chosen, "-o", name)
    assert json.loads(Path("out.json").read_text()) == table.reset_index().to_dict("records")
    assert pd.read_parquet("out.parquet").iloc[:, 1:].to_numpy().tolist() == table.to_numpy().tolist()
    assert table["change_1d"].tolist()[1:] == table["pca_variance"].diff().tolist()[1:]


def test_an_import_names_its_holes_and_an_export_its_missing_dates():
    sold = PRICES.copy()
    sold.iloc[80:, :6] = np.nan
    assert f"No value for {PRICES.index[80].date()}" in import_prices(sold).stderr
    assert "5 dates have no value" in marketdim("status").stdout
    import_files(open_database(load_settings()), "half", Import(Files([Path("prices.parquet")], None, ReadOptions())))
    marketdim("update", "--universe", "half", "--start", PRICES.index[70].date())
    assert "from 2024-03-28 on have yet to be computed" in marketdim("export", "--universe", "half").stderr


VOLUMES = PRICES * 0 + np.random.default_rng(0).lognormal(14, 0.4, PRICES.shape).round()


@pytest.mark.parametrize(
    ("wrong", "change"),
    [
        (PRICES.add_prefix("X"), "share no ticker with it, and would add 12 stocks to its 12"),
        (made_up_prices(days=90, stocks=30), "would add 18 stocks to its 12"),
        (VOLUMES, "would change the returns of 12 of its 12 stocks on up to 69 days"),
        (VOLUMES.iloc[69:72], "returns that differ between stocks by"),
    ],
    ids=["other stocks", "many more stocks", "volumes", "a night's volumes"],
)
def test_a_wrong_file_needs_force(wrong, change):
    import_prices(PRICES.iloc[:70] if wrong.shape[1] == 12 else wrong.iloc[:70, :12])
    before = exported()
    refusal = import_prices(wrong, exits=1).stderr
    assert change in refusal
    assert "--force" in refusal
    assert_same_series(exported(), before)
    import_prices(wrong, "mine", "--force")
    assert not exported().equals(before)


@pytest.mark.parametrize("was", [1.3, np.nan], ids=["wrong", "missing"])
def test_a_past_price_is_corrected_with_the_day_before_and_the_day_after(was):
    wrong = PRICES.copy()
    wrong.iloc[65, :4] *= was
    import_prices(wrong)
    import_prices(PRICES.iloc[64:67])
    import_prices(PRICES, "right")
    assert_same_series(exported(), exported("right"))


def test_a_mistyped_year_is_left_out_by_import_and_rolling():
    mistyped = PRICES.rename({PRICES.index[-1]: PRICES.index[-1].replace(year=2204)})
    assert "in the future: 2204-" in import_prices(mistyped).stderr
    assert exported().index[-1] == str(PRICES.index[-2].date())
    assert_same_series(as_table(marketdim("rolling", "prices.parquet").stdout), exported())


def test_a_future_date_that_is_already_stored_is_withdrawn(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(calendar, "latest_date", lambda: date.max)
        import_prices(PRICES.rename({PRICES.index[-1]: pd.Timestamp("2204-05-09")}))
    assert exported().index[-1] == "2204-05-09"
    import_prices(PRICES.iloc[-3:])
    import_prices(PRICES, "right")
    assert_same_series(exported(), exported("right"))


@pytest.mark.parametrize("first", [(), ("--members", "all.csv")], ids=["no list", "a list"])
@pytest.mark.parametrize(("options", "row"), [((), 80), (("--from", PRICES.index[70].date()), 70)])
@pytest.mark.parametrize("command", ["import", "set-members"])
def test_a_later_plain_list_leaves_the_past_alone(first, options, row, command):
    Path("all.csv").write_text("\n".join(PRICES))
    Path("few.csv").write_text("\n".join(PRICES.columns[:5]))
    import_prices(PRICES.iloc[:80], "mine", *first)
    before = exported()
    if command == "set-members":
        marketdim("universe", "set-members", "mine", "few.csv", *options)
    import_prices(PRICES, "mine", *(("--members", "few.csv", *options) if command == "import" else ()))
    import_prices(PRICES.iloc[:, :5], "few")
    assert_same_series(exported(), pd.concat([before.iloc[: row - 60], exported("few").iloc[row - 60 :]]))
