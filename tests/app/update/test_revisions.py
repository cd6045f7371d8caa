from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from app.queries.history import load_history
from app.storage import schema
from app.storage.publications import load_workings
from app.storage.universes import get_universe
from app.update import compute
from marketdim.estimators import TwoNN
from marketdim.registry import ESTIMATORS
from tests.markets import assert_same_series, exported, import_prices, made_up_prices, marketdim, publications
from workers.runner import Runner

pytestmark = pytest.mark.usefixtures("no_autoencoder")

PRICES = made_up_prices(days=90)
DATES = [day.date() for day in PRICES.index]


@pytest.fixture
def mine(database):
    import_prices(PRICES, "mine", "--window", 20)
    return database


@pytest.fixture
def jobs(monkeypatch):
    """The (dates, estimators) of each job from here on."""
    seen, run = [], Runner.run

    def recording(self, job):
        seen.append((job.windows.rows[job.windows.ends].tolist(), job.estimators))
        return run(self, job)

    monkeypatch.setattr(Runner, "run", recording)
    return seen


def update(exits=0):
    return marketdim("update", "--universe", "mine", exits=exits)


def test_each_date_keeps_its_spectra_stocks_and_parameters(database):
    prices = PRICES.assign(S003=np.nan, S004=10.0)
    Path("members.csv").write_text("\n".join(prices))
    import_prices(prices, "mine", "--members", "members.csv", "--variance-threshold", 0.8)
    with database.read() as connection:
        [(summary, workings)] = load_workings(
            connection, get_universe(connection, "mine"), DATES[70], DATES[70]
        ).values()
    returns = np.log(prices[workings.stocks]).diff().iloc[11:71]
    expected = np.linalg.svd(returns - returns.mean(), compute_uv=False)
    np.testing.assert_allclose(workings.spectra["pca"], expected, rtol=1e-5)
    assert (summary.members, summary.used, workings.excluded) == (12, 10, {"S003": "gaps", "S004": "stale"})
    assert (workings.method["variance_threshold"], workings.device) == (0.8, "cpu")


def test_a_run_that_brings_nothing_new_computes_and_writes_nothing(mine, jobs):
    before = publications(mine)
    import_prices(PRICES * 3)
    update()
    assert (publications(mine), jobs) == (before, [])


def test_a_corrected_price_recomputes_its_windows_and_keeps_what_was_published(mine, jobs):
    before, corrected = publications(mine), PRICES.copy()
    corrected.iloc[40, 2] *= 1.05
    import_prices(corrected.iloc[38:43])
    assert [dates for dates, _ in jobs] == [DATES[40:61]]
    after = publications(mine)
    assert after[: len(before)] == before
    assert {(each.revision, each.cause) for each in after[len(before) :]} == {(2, "prices")}
    with mine.read() as connection:
        then = load_history(connection, get_universe(connection, "mine"), as_of=before[-1].computed_at)
    assert then.by_date == {each.date: each for each in before}
    import_prices(corrected, "fresh", "--window", 20)
    assert_same_series(exported("mine"), exported("fresh"))


def test_a_change_of_members_revises_only_their_dates(mine, jobs):
    spells = [f"{ticker},,{DATES[80] if ticker == 'S001' else ''}" for ticker in PRICES]
    Path("members.csv").write_text("\n".join(["ticker,start_date,end_date", *spells]))
    import_prices(PRICES.iloc[-2:], "mine", "--members", "members.csv")
    assert [dates for dates, _ in jobs] == [DATES[80:]]
    revised = sorted((each.date, each.cause, each.members) for each in publications(mine) if each.revision > 1)
    assert revised == [(day, "membership", 11) for day in DATES[80:]]


def test_a_new_version_revises_only_where_its_values_change(mine, jobs, monkeypatch):
    monkeypatch.setattr(ESTIMATORS["twonn"], "version", 9)
    before, table = publications(mine), exported()
    update()
    assert (publications(mine), jobs) == (before, [(DATES[20:], ("twonn",))])
    estimate = TwoNN.measure
    monkeypatch.setattr(
        TwoNN, "measure", lambda *given: [replace(it, values={"twonn": 1.5}) for it in estimate(*given)]
    )
    monkeypatch.setattr(ESTIMATORS["twonn"], "version", 3)
    update()
    assert {(each.revision, each.cause) for each in publications(mine)[len(before) :]} == {(2, "method")}
    assert_same_series(exported(), table.assign(twonn=1.5))


def test_an_added_series_is_backfilled_alone_and_revises_nothing(database, jobs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ESTIMATORS["isomap"], "nightly", False)
        import_prices(PRICES)
    update()
    assert jobs[1:] == [(DATES[60:], ("isomap",))]
    assert {each.revision for each in publications(database)} == {1}
    assert exported().notna().all().all()


def test_a_failing_estimator_is_recorded_holds_up_nothing_and_is_tried_again(database, monkeypatch):
    estimate, returns = TwoNN.measure, np.log(PRICES).diff().iloc[11:71]
    cursed = (returns - returns.mean()).to_numpy()

    def failing(self, stack):
        if any(table.shape == cursed.shape and np.allclose(table, cursed, atol=1e-6) for table in stack.tables):
            raise ArithmeticError("cursed")
        return estimate(self, stack)

    monkeypatch.setattr(TwoNN, "measure", failing)
    import_prices(PRICES, exits=1)
    assert exported().isna().stack().loc[lambda missing: missing].index.tolist() == [(str(DATES[70]), "twonn")]
    assert f"twonn on {DATES[70]}: ArithmeticError: cursed" in marketdim("status").stdout
    monkeypatch.setattr(TwoNN, "measure", estimate)
    update()
    assert exported().notna().all().all()
    assert "cursed" not in marketdim("status").stdout
    assert {each.revision for each in publications(database)} == {1}


def test_a_day_that_turns_out_to_be_a_hole_is_withdrawn(mine):
    frozen = PRICES.copy()
    frozen.iloc[50] = frozen.iloc[49]
    import_prices(frozen)
    assert [each.state for each in publications(mine) if each.date == DATES[50]] == ["published", "withdrawn"]
    assert str(DATES[50]) not in exported().index
    import_prices(PRICES)
    assert [each.revision for each in publications(mine) if each.date == DATES[50]] == [1, 2, 3]


def test_verify_agrees_with_what_was_published_and_notices_what_was_not(mine):
    assert "DIFFERS" not in marketdim("verify", DATES[50], "--universe", "mine").stdout
    [published] = [each for each in publications(mine) if each.date == DATES[50]]
    with mine.write() as connection:
        connection.execute(sa.update(schema.publications).values(estimates=published.estimates | {"mle": 1.0}))
    lines = marketdim("verify", DATES[50], "--universe", "mine", exits=1).stdout.splitlines()
    assert [line.split()[0] for line in lines if "DIFFERS" in line] == ["mle"]
    assert "no published value" in marketdim("verify", date(2024, 3, 2), "--universe", "mine", exits=1).stderr


def test_a_long_backfill_publishes_the_headline_and_the_regime_first(database, no_autoencoder, monkeypatch):
    prices = made_up_prices(days=160, stocks=6)
    import_prices(prices, "once", "--window", 20)
    monkeypatch.setattr(compute, "LONG_BACKFILL", 100)
    import_prices(prices, "mine", "--window", 20)
    rows = publications(database)
    first, second = rows[:140], rows[140:]
    assert len({each.date for each in first}) == 140 and len(second) == 140 - compute.NEWEST_WHOLE
    assert all({"pca_variance", "fast_dimension"} < each.estimates.keys() for each in first)
    assert sum("twonn" in each.estimates for each in first) == compute.NEWEST_WHOLE
    assert {each.revision for each in rows} == {1}
    assert exported("mine").equals(exported("once"))
    marketdim("verify", first[-1].date, "--universe", "mine")
