"""Tables as a notebook has them give the tidy table's values, or an error that names the parameter."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import marketdim
from marketdim.estimators import MLE
from tests.markets import made_up_prices

PRICES = made_up_prices(days=80, stocks=8)  # over the start of Europe's and America's summer time
RETURNS = PRICES.pct_change().dropna()
TICKERS = list(PRICES)


def rolling(prices=PRICES, **options):
    return marketdim.rolling(prices, ["pca_variance", "effective_rank"], **options)


def saved(table, **options):
    return pd.read_csv(io.StringIO(table.to_csv()), **options)


def in_utc(zone):
    return PRICES.tz_localize(zone).tz_convert("UTC")


FORMS = {
    "New York": PRICES.tz_localize("America/New_York"),
    "Tokyo": PRICES.tz_localize("Asia/Tokyo"),
    "New York's midnights in UTC": in_utc("America/New_York"),
    "London's midnights in UTC": in_utc("Europe/London"),
    "Tokyo's midnights in UTC": in_utc("Asia/Tokyo"),
    "Tokyo's midnights as text in UTC": saved(in_utc("Asia/Tokyo")),
    "closing times in UTC": PRICES.shift(16, "h").tz_localize("America/New_York").tz_convert("UTC"),
    "text with two offsets": saved(PRICES.tz_localize("Europe/London"), index_col=0),
    "shuffled": PRICES.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0),
    "rows twice": pd.concat([PRICES, PRICES[5:9]]),
    "a column twice": pd.concat([PRICES, PRICES["S003"]], axis=1),
    "periods": PRICES.to_period("D"),
    "date objects": PRICES.set_axis(PRICES.index.date),
    "slashes": PRICES.set_axis(PRICES.index.strftime("%Y/%m/%d")),
    "dates as numbers": PRICES.set_axis(PRICES.index.strftime("%Y%m%d").astype(int)),
    "pyarrow": PRICES.astype("double[pyarrow]").set_axis(PRICES.index.astype("date32[pyarrow]")),
    "nullable": PRICES.astype("Float64").assign(EMPTY=pd.array([None] * 80, "Int64")),
    "objects": PRICES.astype(object).assign(EMPTY=pd.NA),
    "read_csv": saved(PRICES),
    "read_csv with index_col": saved(PRICES, index_col=0),
    "read_csv with pyarrow": saved(PRICES, dtype_backend="pyarrow"),
    "read_csv with no name for the dates": saved(PRICES.rename_axis(None)),
    "read_csv with row numbers": saved(PRICES.reset_index()),
    "reset_index": PRICES.rename_axis("timestamp").reset_index(),
    "reset_index twice": PRICES.rename_axis(None).reset_index().reset_index(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_tidy_tables_values_and_is_left_as_it_was(form):
    before = FORMS[form].copy()
    pd.testing.assert_frame_equal(rolling(FORMS[form]), rolling(), rtol=1e-5)
    pd.testing.assert_frame_equal(FORMS[form], before, check_exact=True)


@pytest.mark.parametrize(
    ("kind", "table"), [("simple", RETURNS), ("percent", 100 * RETURNS), ("log", np.log1p(RETURNS))]
)
def test_returns_give_their_prices_values_and_are_left_as_they_were(kind, table):
    before = table.copy()
    pd.testing.assert_frame_equal(rolling(table, returns=kind), rolling(), rtol=1e-5)
    pd.testing.assert_frame_equal(table, before, check_exact=True)


@pytest.mark.parametrize(
    "members",
    [
        TICKERS[:5],
        {each.lower() for each in TICKERS[:5]},
        PRICES.columns[:5],
        pd.Series(TICKERS[:5]),
        pd.DataFrame({"Symbol": TICKERS[:5], "start_date": pd.NaT, "end_date": None}),
        pd.DataFrame({"ticker": TICKERS[:5], "sector": "Energy"}).set_index("ticker"),
        pd.DataFrame({"ticker": TICKERS[:5]}).set_index("ticker", drop=False),
    ],
)
def test_members_may_be_any_list_or_a_table(members):
    pd.testing.assert_frame_equal(rolling(members=members), rolling(PRICES[TICKERS[:5]]))


@pytest.mark.parametrize(("start", "end"), [("start_date", "end_date"), ("Start Date", "End Date"), ("from", "to")])
def test_members_come_and_go(start, end):
    day = PRICES.index[70]
    members = pd.DataFrame({"ticker": TICKERS, start: [*["2020-01-01"] * 7, str(day)], end: [day, *[None] * 7]})
    expected = pd.concat([rolling(PRICES[TICKERS[:-1]])[:10], rolling(PRICES[TICKERS[1:]])[10:]])
    pd.testing.assert_frame_equal(rolling(members=members), expected)


@pytest.mark.parametrize("bound", ["2024", "2024-04", "2024-04-03", pd.Timestamp("2024-04-03")])
def test_start_and_end_cut_as_pandas_does(bound):
    pd.testing.assert_frame_equal(rolling(start=bound), rolling().loc[bound:])
    pd.testing.assert_frame_equal(rolling(end=bound), rolling().loc[:bound])


def test_row_numbers_are_no_axis():
    points = RETURNS.reset_index(drop=True)
    pd.testing.assert_series_equal(marketdim.estimate(saved(points), "twonn"), marketdim.estimate(points, "twonn"))


def test_a_forecast_passes_over_labels():
    series = made_up_prices(days=100)[["S000"]]
    pd.testing.assert_frame_equal(marketdim.forecast(series.assign(regime="calm")), marketdim.forecast(series))


MISTAKES = [
    (lambda: rolling(PRICES.to_numpy()), "`prices` must be a DataFrame"),
    (lambda: rolling(PRICES.reset_index(drop=True)), "index of `prices` needs dates"),
    (lambda: rolling(PRICES.set_axis(PRICES.index.strftime("%d/%m/%Y"))), "YYYY-MM-DD, not '02/01/2024'"),
    (lambda: rolling(PRICES.set_axis([pd.NaT, *PRICES.index[1:]])), "missing date, in row 0"),
    (lambda: rolling(pd.concat([PRICES, 2 * PRICES[:1]])), "conflicting duplicates for 'S000' on 2024-01-02"),
    (lambda: rolling(PRICES.stack().to_frame("close")), "pivot"),
    (lambda: rolling(PRICES.assign(note="x")), "In 'note'"),
    (lambda: rolling(PRICES.astype(complex)), "real numbers"),
    (lambda: rolling(RETURNS), "returns='simple'"),
    (lambda: rolling(returns="log"), "Leave out `returns`"),
    (lambda: rolling(returns=True), "`returns` must be one of"),
    (lambda: rolling(members="S000"), "`members` must be a list"),
    (lambda: rolling(members=5), "`members` must be a list"),
    (lambda: rolling(members=[]), "`members` needs at least one"),
    (lambda: rolling(members=pd.DataFrame({"ticker": TICKERS, "left": "2024-04-01"})), "dates in 'left'"),
    (lambda: rolling(start="2024-04-011"), "`start` needs dates"),
    (lambda: rolling(end="2024-13-01"), "`end` needs dates"),
    (lambda: rolling(start="2024-04-09", end="2024-04-02"), "`start` 2024-04-09 is after `end`"),
    (lambda: rolling(window=60.5), "`window` must be a whole number"),
    (lambda: rolling(window=200), "smaller `window`"),
    (lambda: rolling(n_jobs=0), "`n_jobs` must"),
    (lambda: rolling(standardize="no"), "`standardize` must be True or False"),
    (lambda: rolling(variance_threshold=90), "`variance_threshold` must be between"),
    (lambda: rolling(neighbors=5), "Is it 'neighbours'?"),
    (lambda: marketdim.rolling(PRICES, 60), "Unknown series '60'"),
    (lambda: marketdim.rolling(PRICES, []), "Choose from"),
    (lambda: marketdim.explain(PRICES, "2024-03-30"), "The last one before it is 2024-03-28"),
    (lambda: marketdim.estimate([[1, 2], [3]]), "numbers only"),
    (lambda: marketdim.project(RETURNS, "pca", 2.5), "`dim` must be a whole number"),
    (lambda: marketdim.project(RETURNS, "tsne"), "`method` must be one of"),
    (lambda: marketdim.forecast(PRICES, horizon=1.5), "`horizon` must be a whole number"),
    (lambda: marketdim.forecast(3), "`series` must be"),
    (lambda: MLE(neighbours=2).fit(RETURNS), "`neighbours` must be between"),
    (lambda: MLE().fit(RETURNS.astype("Float64").shift()), "Row 0, column 0 is NaN"),
]


@pytest.mark.parametrize(("call", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_named_without_flags(call, message):
    with pytest.raises(marketdim.MarketdimError, match=re.escape(message)) as raised:
        call()
    assert "--" not in str(raised.value)
