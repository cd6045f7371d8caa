"""The manual names everything that users can call, and its commands work."""

import json
import re
import shlex
from datetime import date
from pathlib import Path

import click
import pandas as pd
import pytest

from app import calendar
from app.cli import COMMANDS, main
from app.settings import Settings
from marketdim.analysis.context import COLUMNS
from marketdim.registry import SERIES
from tests.following import ADDRESS, ROOT, blocks, shell_lines
from tests.markets import as_table, exported, made_up_prices, marketdim
from tests.receiver import Receiver
from tests.serving import answer, client_for

ELSEWHERE = ("worker", "verify", "serve", "demo")  # they keep running, or name a real date; other tests run them
FOLLOWED = ("README.md", "market.md", "portfolios.md", "audit.md")  # line by line, in tests of their own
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
    code = "".join(blocks(text, "sh|console"))
    return [shlex.split(line, comments=True) for line in re.findall(r"^(?:\$ )?marketdim (.*)", code, re.M)]


def is_documented(option):
    return re.search(rf"(?<![\w-]){option}(?![\w-])", MANUAL) is not None


def test_a_part_of_a_word_or_of_another_option_documents_nothing():
    assert "walk-forward" in MANUAL and is_documented("--window")
    assert not is_documented("-forward") and not is_documented("--wind")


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


def test_the_references_commands_run(reader):
    pages = [text for path, text in PAGES.items() if path.name not in FOLLOWED]
    ran = [words for text in pages for words in examples(text) if words[0] not in ELSEWHERE]
    for words in ran:
        marketdim(*words)
    assert len(ran) >= 12


def test_the_readme_and_the_guide_to_the_market_can_be_followed(reader):
    """Imported prices stand in for the first download, which tests/app/test_main_job.py makes."""
    marketdim("import", "prices.csv", "--universe", "sp500")
    with Receiver() as chat:
        text = PAGES[ROOT / "README.md"] + page("market.md").replace("=ADDRESS", f"=json://127.0.0.1:{chat.port}")
        printed = reader.follow(shell_lines(text))
    latest, regimes = json.loads(printed[f"curl {ADDRESS}/v1/dimension/latest"]), pd.read_csv("regime.csv")
    assert latest["context"]["regime"] == regimes["regime"].iloc[-1] in ("stressed", "normal", "calm")
    assert latest["dimension"] == pd.read_csv("series.csv")["pca_variance"].iloc[-1]
    assert len(chat.posts) == 1
    assert "very low" in marketdim("alert", "list").stdout
    assert latest["context"]["regime"] in Path("note.html").read_text("utf-8").lower()


def test_the_guide_to_portfolios_can_be_followed(reader):
    Path("holdings.csv").write_text(blocks(page("portfolios.md"), "csv")[0])
    history, *_ = reader.follow(shell_lines(page("portfolios.md"))).values()
    assert as_table(history).iloc[-1].notna().all()
    assert exported("book")["bets"].iloc[-1] == pytest.approx(as_table(history)["bets"].iloc[-1], rel=1e-4)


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


def test_the_list_of_commands_gives_each_ones_first_line():
    for name, (_, summary) in COMMANDS.items():
        assert main.get_command(click.Context(main), name).help.splitlines()[0] == summary
