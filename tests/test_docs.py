"""The manual names everything that users can call, and its commands work."""

import re
import shlex
from datetime import date
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_swiss_roll

from app import calendar
from app.cli import main
from app.settings import Settings
from marketdim.analysis.context import COLUMNS
from marketdim.registry import SERIES
from tests.feed import Feed, evening
from tests.markets import exported, made_up_prices, marketdim
from tests.serving import answer, client_for

ELSEWHERE = ("worker", "verify", "serve", "demo")  # they keep running, or name a real date; other tests run them
ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
MANUAL = "\n".join(PAGES.values())


def page(name):
    return PAGES[ROOT / "docs" / name]


def commands(group=main, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def examples(text):
    """The arguments of each line of a code block that calls marketdim."""
    blocks = "".join(text.split("```")[1::2])
    return [
        shlex.split(line, comments=True) for line in re.findall(r"^(?:\$ |\.venv/bin/)?marketdim (.*)", blocks, re.M)
    ]


def is_documented(option):
    return re.search(rf"(?<![\w-]){option}(?![\w-])", MANUAL) is not None


def test_a_part_of_a_word_or_of_another_option_documents_nothing():
    assert "read-only" in MANUAL and is_documented("--window")
    assert not is_documented("-only") and not is_documented("--wind")


@pytest.mark.parametrize("name", Settings.model_fields)
def test_every_setting_is_documented(name):
    assert f"`MARKETDIM_{name.upper()}`" in page("commands.md")


def test_every_series_and_context_column_is_documented():
    assert [name for name in SERIES if f"`{name}`" not in page("methods.md")] == []
    assert [name for name in COLUMNS if f"`{name}`" not in page("commands.md")] == []


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_and_option_is_documented(name, command):
    assert f"`marketdim {name}" in page("commands.md")
    options = [each.opts for each in command.params if isinstance(each, click.Option)]
    assert [spellings for spellings in options if not any(is_documented(each) for each in spellings)] == []


def test_every_link_leads_somewhere():
    broken = []
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            file = (path.parent / target).resolve() if target else path
            headings = re.findall(r"^#+ (.*)", PAGES.get(file, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            if not file.exists() or (anchor and anchor not in anchors):
                broken.append(f"{path.name}: {target}#{anchor}")
    assert broken == []
    assert [path.name for path in PAGES if path.name not in PAGES[ROOT / "README.md"]] == ["README.md"]


def test_the_documented_commands_run(yahoo, monkeypatch, no_autoencoder):
    """On made-up files of the names that the pages use."""
    prices = made_up_prices(days=420, stocks=8, first=date(2023, 6, 1))
    feed = Feed(yahoo, prices, monkeypatch)
    monkeypatch.setenv("MARKETDIM_START", "2024-12-02")
    feed.set_clock(evening(feed.dates[-1]))
    Path("downloads").mkdir()
    for ticker in prices:
        prices[ticker].rename("Adj Close").to_csv(f"downloads/{ticker}.csv")
    pd.DataFrame({"Ticker": prices.columns, "Weight": 0.125, "Sector": "Energy"}).to_excel("holdings.xlsx", index=False)
    prices.to_csv("prices.csv")
    prices.iloc[:-5].to_csv("history.csv")
    prices.iloc[-6:].to_csv("latest.csv")
    (100 * prices.pct_change()).dropna().to_csv("industries.csv")
    prices.rename(columns={"S000": "VIX"}).to_csv("index.csv")
    for name in ("points.csv", "roll.csv"):
        np.savetxt(name, make_swiss_roll(300, random_state=0)[0], delimiter=",")
    pages = [text for text in PAGES.values() if text != page("audit.md")]
    ran = [words for text in pages for words in examples(text) if words[0] not in ELSEWHERE]
    for words in ran:
        marketdim(*words)
    assert len(ran) >= 12


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_auditors_guide_can_be_followed(settings, database, no_autoencoder):
    prices = made_up_prices(days=70, stocks=8, first=date(2024, 8, 14))
    prices.to_csv("history.csv")
    prices.loc["2024-11-12", "S001"] *= 1.05
    prices.loc["2024-11-11":"2024-11-13"].to_csv("correction.csv")
    first, *others, last = examples(page("audit.md"))
    marketdim(*first)
    table, moment = exported("fund"), calendar.now().isoformat().replace("+00:00", "Z")
    for words in others:
        marketdim(*words)
    assert exported("fund").equals(table)
    marketdim(*last)
    assert not exported("fund").equals(table)
    client, paths = client_for(settings, database), re.findall(r'curl "http://[^/]*(.*)"', page("audit.md"))
    revisions, *past = (answer(client, re.sub("as_of=.*", f"as_of={moment}", path)) for path in paths)
    assert [each["changed_stocks"] for each in revisions] == [[], ["S001"], ["S001"]]
    assert [each["revision"] for each in past] == [1, 1, 1]
