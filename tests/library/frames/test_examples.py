"""The manual's examples of the library, run as they are written."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import marketdim
from tests.markets import as_table, made_up_prices

ROOT = Path(__file__).parents[3]
BACKTEST = str(ROOT / "examples" / "backtest.py")


def blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "models/README.md", "docs/library.md", "docs/portfolios.md"])
def test_the_pages_examples_run(page):
    prices = made_up_prices(days=240, stocks=45)
    prices.to_csv("prices.csv")
    names = {"prices": prices, "points": prices.pct_change().dropna()} if page == "models/README.md" else {}
    for block in blocks(page):
        exec(block, names)
    assert names["marketdim"] is marketdim


def test_the_manual_names_every_function_and_class():
    text = (ROOT / "docs" / "library.md").read_text("utf-8")
    names = [*marketdim.__all__, *(name for name in vars(marketdim.estimators) if name[0].isupper())]
    assert [name for name in names if not re.search(rf"`(marketdim\.)?{name}\b", text)] == []


def test_a_new_estimator_costs_one_module_and_one_line():
    module, line = blocks("docs/architecture.md")
    shutil.copytree(ROOT / "models" / "marketdim", "marketdim")
    Path("marketdim/estimators/spread.py").write_text(module)
    with Path("marketdim/estimators/__init__.py").open("a") as listing:
        listing.write(line)
    prices = made_up_prices(days=61)
    prices.to_csv("prices.csv")
    code = """
import sys, pandas, marketdim
from app.cli import main
print(marketdim.rolling(pandas.read_csv("prices.csv"), power=3)["spread"].item(), file=open("library.txt", "w"))
main(["rolling", "prices.csv", "--series", "spread", "--power", "3"])
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path.cwd()), str(ROOT)])}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    returns = np.log(prices).diff().dropna()
    values = np.linalg.svdvals(returns - returns.mean())
    expected = pytest.approx(((values / values[0]) ** 3).sum(), rel=1e-5)
    assert as_table(done.stdout)["spread"].item() == float(Path("library.txt").read_text()) == expected


def test_the_backtest_lowers_the_volatility_and_later_prices_change_nothing(capsys):
    script = runpy.run_path(BACKTEST, run_name="__main__")
    hold, rule = (float(line.split()[2][:-1]) for line in capsys.readouterr().out.splitlines()[1:])
    assert rule < hold
    prices = script["simulated_prices"](days=450)
    returns = script["backtest"](prices)
    stressed = returns.index[returns["rule"] != returns["hold"]][-20]
    pd.testing.assert_frame_equal(script["backtest"](prices[:stressed]), returns[:stressed])
