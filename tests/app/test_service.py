"""The long-lived commands, as real processes."""

import json
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import psutil
import pytest

from app import calendar
from app.service.scheduler import Scheduler
from app.settings import load_settings
from app.storage.database import open_database
from tests.feed import Feed, evening, moved_clock
from tests.markets import made_up_prices, marketdim, publications, runs, wait_for
from tests.postgres import free_port
from tests.processes import answer, is_gone, running
from workers.devices import may_have_gpus


def test_the_demo_serves_a_simulated_market_from_a_folder_with_a_users_own_modules():
    for name in ("app", "models", "workers", "migrations"):
        Path(f"{name}.py").write_text("raise SystemExit('the wrong module')")
    port = free_port()
    with running("demo", "--port", port) as demo:
        latest = wait_for(lambda: answer(port, "/v1/dimension/latest"))
        children = psutil.Process(demo.pid).children(recursive=True)
        loaded = " ".join(each.path for each in psutil.Process(demo.pid).memory_maps())
    assert (latest["source"], latest["assets"]["members"]) == ("simulated", 500)
    assert 5 < latest["dimension"] < 55
    assert "torch" not in loaded
    assert "pandas" not in loaded
    assert demo.returncode == 0
    assert children
    wait_for(lambda: all(map(is_gone, children)))
    assert not (load_settings().home / "marketdim.db").exists()


def test_without_yahoo_it_serves_says_so_and_keeps_trying():
    port = free_port()
    with running("serve", "--port", port):
        wait_for(lambda: "Trying again" in Path("service.log").read_text())
        assert answer(port, "/healthz")
        assert "Yahoo cannot be reached" in json.dumps(answer(port, "/v1/status"))
    assert "make demo" in Path("service.log").read_text()


@pytest.fixture
def market(yahoo, monkeypatch, settings):
    marketdim("universe", "remove", "sp500", "--yes")
    return Feed(yahoo, made_up_prices(days=70, stocks=8), monkeypatch).add_universe()


def test_two_schedulers_do_the_work_once_and_one_takes_over_from_the_other(market, database, tmp_path):
    clock = moved_clock(tmp_path, evening(market.dates[60]))
    market.yahoo.faults = dict.fromkeys(market.prices, "held")
    with running("scheduler", environment=clock) as first:
        wait_for(lambda: market.yahoo.requests)
        with running("scheduler", environment=clock), running("scheduler", environment=clock):
            wait_for(lambda: Path("service.log").read_text().count("Waiting for another run") == 2)
            first.kill()
            market.yahoo.faults.clear()
            wait_for(lambda: [run.state for run in runs(database)].count("succeeded") == 2)
    assert sum(run.published for run in runs(database)) == len(publications(database)) == 6
    assert len(market.yahoo.requests) <= 2 * 8


@pytest.mark.parametrize("day", [date(2024, 3, 29), date(2024, 3, 30)])
def test_no_nightly_run_starts_on_a_holiday_or_at_the_weekend(day, monkeypatch):
    scheduler, started = Scheduler(load_settings(), open_database(load_settings())), []
    monkeypatch.setattr(scheduler, "_run_child", lambda: started.append(calendar.now().date()) or True)
    for night in (date(2024, 3, 28), day, date(2024, 4, 1)):
        monkeypatch.setattr(calendar, "now", lambda night=night: evening(night) - timedelta(hours=1.5))
        scheduler._nightly()
    assert started == [date(2024, 3, 28), date(2024, 4, 1)]


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from app.cli import main; main(['--help'], standalone_mode=False);"
        "sys.exit(', '.join({'numpy', 'pandas', 'torch', 'sqlalchemy', 'pydantic'} & set(sys.modules)) or None)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("name", "value"), [("WORKERS", "many"), ("UPDATE_AT", "23:30Z"), ("DEVICE", "tpu")])
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"MARKETDIM_{name}", value)
    assert f"MARKETDIM_{name}" in marketdim("status", exits=1).stderr


def test_a_universe_that_is_added_later_gets_a_run(market, database, monkeypatch):
    monkeypatch.setattr("app.service.scheduler.WATCH_EVERY", 0.05)
    scheduler, started = Scheduler(load_settings(), database), []
    monkeypatch.setattr(scheduler, "_run_child", lambda: started.append(True) or True)
    marketdim("universe", "remove", "mine", "--yes")
    scheduler.start()
    try:
        wait_for(lambda: started)
        market.add_universe()
        assert wait_for(lambda: len(started) == 2)
    finally:
        scheduler.stop()


@pytest.mark.skipif(may_have_gpus("auto"), reason="needs a machine without a GPU")
@pytest.mark.parametrize("command", ["serve", "update"])
def test_cuda_without_a_gpu_is_an_error_at_once(command, monkeypatch, yahoo):
    monkeypatch.setenv("MARKETDIM_DEVICE", "cuda")
    assert "no CUDA device" in marketdim(command, exits=1).stderr
    assert not yahoo.requests
