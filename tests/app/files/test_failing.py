"""Inputs in the forms found in public, through the command line. NAME.clean.csv holds the same data plainly."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from app.cli import main
from app.files.members import read_members
from app.files.options import ReadOptions
from app.files.prices import read_panel

FOLDER = Path(__file__).parent / "failing"

# name -> options, and what standard error must say
PRICES = {
    "prices_beside_yields.csv": ([], "left out as no prices: 'ALFA Dividend Yield'"),
    "crsp_split_in_prc.csv": ([], "70001 on 2024-03-14"),
    "crsp_negative_prc.csv": ([], "'PRC'"),
    "utc_midnights": ([], "next day's midnight"),
    "crsp_letter_codes.csv": (["--returns", "simple"], "'RET'"),
    "french_monthly_tables.csv": (["--returns", "percent"], "the table from line 81"),
    "bhavcopy_series.csv": ([], "'N3' under 'SERIES'"),
    "workbook_per_stock": ([], "sheet 'Sector Data'"),
    "metatrader_no_header": ([], "'close'"),
}
MEMBERS = {
    "etf_cash_rows": "'USD', 'ZZM4'",
    "holdings_then_trades": "left out the table from line 10",
    "broker_total_rows": "'900000AA1', 'Futures Cash', 'Cash & Money Market', 'Account Total'",
    "date_tickers_history": "",
}


@pytest.fixture(autouse=True)
def _one_worker(monkeypatch):
    monkeypatch.setenv("MARKETDIM_WORKERS", "1")


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.stderr
    return result


def assert_same_series(arguments, clean_arguments, message):
    found, clean = (
        run("rolling", *each, "--series", "pca_variance,volatility") for each in (arguments, clean_arguments)
    )
    tables = [pd.read_csv(io.StringIO(result.stdout)) for result in (found, clean)]
    assert tables[1].notna().all(axis=None)
    pd.testing.assert_frame_equal(*tables, rtol=1e-4)
    assert message in found.stderr
    assert "have no prices" not in found.stderr


@pytest.mark.parametrize("name", PRICES)
def test_prices(name):
    options, message = PRICES[name]
    assert_same_series([FOLDER / name, *options], [(FOLDER / name).with_suffix(".clean.csv"), *options], message)


@pytest.mark.parametrize("name", MEMBERS)
def test_members(name):
    prices = [FOLDER / "prices.csv", "--members"]
    assert_same_series([*prices, FOLDER / f"{name}.csv"], [*prices, FOLDER / f"{name}.clean.csv"], MEMBERS[name])


def test_a_funds_holdings_match_the_prices():
    found, clean = (read_members(FOLDER / f"etf_cash_rows{end}", ReadOptions()) for end in (".csv", ".clean.csv"))
    assert found.spelled_as(read_panel([FOLDER / "prices.csv"], ReadOptions()).tickers).spells == clean.spells
    assert found.spelled_for_yahoo().spells == clean.spells


def test_rows_repeated_up_to_the_last_bit():
    found, clean = (
        json.loads(run("estimate", FOLDER / f"last_bit_duplicates{end}", "--series", "twonn,mle").stdout)
        for end in (".csv", ".clean.csv")
    )
    assert None not in clean.values()
    assert found == pytest.approx(clean, rel=1e-5)
