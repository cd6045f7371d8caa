import stat
from pathlib import Path

import click
import pytest

from app.cli import COMMANDS, main, options
from tests.markets import exported, import_prices, made_up_prices, marketdim

pytestmark = pytest.mark.usefixtures("no_autoencoder")

PRICES = made_up_prices(days=70)
QUICK = "--series", "pca_variance"


@pytest.fixture(autouse=True)
def _inputs():
    Path("dl/more").mkdir(parents=True)
    Path("members.csv").write_text("\n".join(["ticker", *PRICES]))
    PRICES.to_csv("a.csv")
    PRICES.iloc[:, :4].to_csv("dl/first.csv")
    PRICES.iloc[:, 4:8].to_csv("dl/more/second.csv")
    PRICES.iloc[:, 8:].to_csv("third.csv")
    links = {
        "dl/third.csv": "../third.csv",
        "dl/awaited.csv": "../awaited.csv",
        "soft.csv": "a.csv",
        "soft.png": "a.csv",
        "shortcut": "dl",
        "inward.csv": "dl/new.csv",
        "twin.png": "out.csv",
    }
    for link, target in links.items():
        Path(link).symlink_to(target)
    Path("hard.csv").hardlink_to("a.csv")


def refusal(command):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.parts[0] != "home"}

    before = contents()
    result = marketdim(*command.split(), exits=1)
    assert (contents(), result.stdout) == (before, "")
    return result.stderr


@pytest.mark.parametrize(
    "command",
    [
        "project a.csv -o a.csv",
        "project a.csv -o soft.csv",
        "project soft.csv -o dl/../a.csv",
        "project a.csv --plot soft.png",
        "estimate a.csv --plot soft.png",
        "forecast a.csv -o a.csv",
        "forecast a.csv -o hard.csv",
        "rolling a.csv --members members.csv -o members.csv",
        "rolling dl -o dl/first.csv",
        "rolling dl -o third.csv",
        "rolling dl -o awaited.csv",
        "rolling dl -o dl/out.csv",
        "rolling dl -o dl/more/OUT.PARQUET",
        "rolling dl -o shortcut/out.csv",
        "rolling shortcut -o dl/out.csv",
        "rolling dl -o inward.csv",
        "rolling . -o out.csv",
    ],
)
def test_no_output_replaces_an_input_or_becomes_one(command):
    assert "one of the input files" in refusal(command)


def test_no_output_replaces_another():
    assert "Two outputs" in refusal("rolling a.csv -o out.csv --plot twin.png")


def test_what_is_never_read_may_be_written_beside_the_inputs_again_and_again():
    for _ in range(2):
        marketdim("rolling", "dl", *QUICK, "-o", "dl/out.json", "--plot", "dl/out.png")
    assert Path("dl/out.png").read_bytes().startswith(b"\x89PNG")
    assert not Path("home").exists()


def test_no_output_replaces_what_a_universe_follows_or_joins_it(settings):
    marketdim("import", "dl", "--members", "members.csv", "--universe", "mine", "--follow")
    marketdim("import", "a.csv", "--universe", "other", "--follow")
    for output in ("dl/first.csv", "dl/out.csv", "members.csv"):
        assert "'mine' follows" in refusal(f"export --universe mine -o {output}")
    assert "'mine' follows" in refusal("rolling a.csv -o dl/out.csv")
    Path("a.csv").unlink()
    assert "'other' follows" in refusal("export --universe mine -o a.csv")
    marketdim("export", "--universe", "mine", "-o", "out.csv")


WRITERS = {
    "export": "export --universe mine -o db.csv",
    "positions": "positions --universe mine -o db.csv",
    "changes": "changes -o db.csv",
    "report": "report -o db.html",
    "backup": "backup home/marketdim.db-journal",
    "rolling": "rolling a.csv -o db.csv",
    "estimate": "estimate a.csv --plot db.png",
    "project": "project a.csv -o db.csv",
    "forecast": "forecast a.csv --plot db.png",
}


def test_no_command_writes_over_the_database():
    import_prices(PRICES)
    table = exported()
    Path("db.csv").symlink_to("home/marketdim.db")
    Path("db.html").symlink_to("home/marketdim.db")
    Path("db.png").symlink_to("home/marketdim.db-wal")
    outputs = options.OUTPUT, options.TABLE, options.CHART
    for name in COMMANDS:
        if any(each.type in outputs for each in main.get_command(click.Context(main), name).params):
            assert "a file of the database" in marketdim(*WRITERS[name].split(), exits=1).stderr
    assert exported().equals(table)
    marketdim("backup", "home/marketdim.db.bak")


def test_files_are_converted_while_the_database_is_away(monkeypatch):
    monkeypatch.setenv("MARKETDIM_DATABASE_URL", "postgresql://marketdim@127.0.0.1:9/marketdim")
    marketdim("rolling", "a.csv", *QUICK, "-o", "out.csv")
    assert Path("out.csv").read_text().startswith("date,pca_variance")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(mode):
    outputs = Path("out.csv"), Path("out.svg")
    for path in outputs:
        path.touch()
        path.chmod(mode)
    marketdim("rolling", "a.csv", *QUICK, "-o", outputs[0], "--plot", outputs[1])
    assert [(stat.S_IMODE(path.stat().st_mode), path.stat().st_size > 0) for path in outputs] == [(mode, True)] * 2
    assert list(Path().glob(".*")) == []
