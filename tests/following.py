"""Following the manual's lines as a user would, on made-up files of the names that it uses."""

import re
import shlex
import subprocess
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from tests.feed import Feed, evening
from tests.markets import made_up_prices, marketdim

ROOT = Path(__file__).parents[1]
ADDRESS = "http://127.0.0.1:8000"
TICKERS = ["AAPL", "MSFT", "JPM", "KO", "XOM", "NVDA", "WMT", "BA"]


def blocks(text, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", text, re.DOTALL)


def shell_lines(text):
    return "".join(blocks(text, "sh")).splitlines()


class Reader:
    """Has the files at hand, and the same prices behind the stand-in for Yahoo."""

    def __init__(self, yahoo, monkeypatch):
        self.prices = made_up_prices(days=280, stocks=len(TICKERS), first=date(2023, 6, 1)).set_axis(TICKERS, axis=1)
        feed = Feed(yahoo, self.prices, monkeypatch)
        feed.set_clock(evening(feed.dates[-1]))
        monkeypatch.setenv("MARKETDIM_START", str(feed.dates[-20]))
        monkeypatch.setattr("app.api.server.serve", self._serve)
        self.client = None
        self._save_files()

    def follow(self, lines):
        """What each line printed. Any that fails, fails the test."""
        return {line: self._run(line) for line in lines if line.strip() and not line.startswith("#")}

    def _run(self, line):
        program, *words = shlex.split(line, comments=True)
        match Path(program).name:
            case "marketdim":
                return marketdim(*words).stdout
            case "make":  # without building a second environment
                make = ["make", "--dry-run", "--no-print-directory", "--old-file=.venv/installed", *words]
                recipe = subprocess.check_output(make, cwd=ROOT, text=True)
                return self._run(recipe) if recipe.startswith(".venv/bin/marketdim") else recipe
            case "curl":
                [url] = (word for word in words if word.startswith(ADDRESS))
                return self.client.get(url).raise_for_status().text
            case "echo":
                return subprocess.check_output(line, shell=True, text=True)
        assert line == "source .venv/bin/activate"
        return ""

    def _serve(self, app, *_, **__):
        """In place of a port and a scheduler, which tests/app/test_service.py starts."""
        from fastapi.testclient import TestClient  # conftest.py imports this module for every test

        self.client = TestClient(app, base_url=ADDRESS)

    def _save_files(self):
        from sklearn.datasets import make_swiss_roll

        prices = self.prices
        Path("downloads").mkdir()
        for ticker in prices:
            prices[ticker].rename("Adj Close").to_csv(f"downloads/{ticker}.csv")
        pd.DataFrame({"Ticker": TICKERS, "Weight": 0.125, "Sector": "Energy"}).to_excel("holdings.xlsx", index=False)
        prices.to_csv("prices.csv")
        prices.iloc[-90:-5].to_csv("history.csv")
        prices.iloc[-6:].to_csv("latest.csv")
        (100 * prices.pct_change()).dropna().iloc[-130:].to_csv("industries.csv")
        prices.rename(columns={TICKERS[0]: "VIX"}).to_csv("index.csv")
        for name in ("points.csv", "roll.csv"):
            np.savetxt(name, make_swiss_roll(300, random_state=0)[0], delimiter=",")
