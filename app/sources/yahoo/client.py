"""Adjusted closes from Yahoo through yfinance, which neither paces its requests nor tells a 404 from a failure."""

import logging
import re
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import yfinance
from curl_cffi import requests
from yfinance.data import YfData
from yfinance.exceptions import YFPricesMissingError

from app.storage.stocks import Answer
from marketdim.arrays import Days, Floats
from marketdim.data.merge import SAME_RETURN

ATTEMPTS = 3  # for each stock in a run
TIMEOUT = 20
GIVE_UP_AFTER = 8  # failures in a row; the pause between them doubles
GIVE_UP_UNREACHED_AFTER = 3


class Request(NamedTuple):
    ticker: str
    start: date
    end: date  # included


@dataclass(frozen=True)
class Reply:
    answer: Answer
    days: Days = field(default_factory=lambda: np.array([], "datetime64[D]"))
    closes: Floats = field(default_factory=lambda: np.array([]))
    splits: Floats = field(default_factory=lambda: np.array([]))  # each day's ratio, or NaN
    error: str | None = None
    reached: bool = True
    unlisted: bool = False  # empty because, as Yahoo says, the stock did not trade then


def download(wanted: Sequence[Request], rate: float) -> Iterator[tuple[Request, Reply]]:
    """Each reply as it comes. A stock that fails is asked again later, and a run of failures ends the download."""
    _set_up_yfinance()
    queue = deque((request, 1) for request in wanted)
    failures = 0
    with _Session(rate) as session:
        while queue:
            request, attempt = queue.popleft()
            reply = _ask(session, request)
            yield request, reply
            failures = failures + 1 if reply.answer == "failed" else 0
            if failures >= (GIVE_UP_AFTER if reply.reached else GIVE_UP_UNREACHED_AFTER):
                return
            if failures:
                session.pause(2**failures)
                if attempt < ATTEMPTS:
                    queue.append((request, attempt + 1))


@cache
def _set_up_yfinance() -> TemporaryDirectory[str]:
    """Returns the folder of its caches, which goes with the process: a corrupt one would fail every later run."""
    yfinance.config.debug.hide_exceptions = False
    logging.getLogger("yfinance").disabled = True  # it would call every failure "possibly delisted"
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    yfinance.set_tz_cache_location(folder.name)
    return folder


class _NotFoundError(Exception):
    pass


class _Session(requests.Session):  # type: ignore[type-arg]
    """Paces every request, those for cookies included, and keeps the last answer about prices."""

    def __init__(self, rate: float) -> None:
        super().__init__(impersonate="chrome")
        self.interval, self.next_request = 1 / rate, 0.0
        self.chart: requests.Response | None = None

    def pause(self, intervals: float) -> None:
        self.next_request = time.monotonic() + intervals * self.interval

    def request(self, method: Any, url: str, *arguments: Any, **options: Any) -> Any:
        time.sleep(max(self.next_request - time.monotonic(), 0))
        self.pause(1)
        response = super().request(method, url, *arguments, **options)
        if "/finance/chart/" in url:
            self.chart = response
            if response.status_code == 404:
                raise _NotFoundError  # or yfinance would fetch new cookies and ask again
        return response


def _ask(session: _Session, request: Request) -> Reply:
    session.chart = None
    try:
        return _closes(session, request)
    except _NotFoundError:
        return Reply("absent")
    except Exception as error:  # yfinance raises whatever an odd answer trips over
        if session.chart is None:
            return Reply("failed", error=f"Yahoo cannot be reached ({type(error).__name__})", reached=False)
        status, body = session.chart.status_code, session.chart.content
        if isinstance(error, YFPricesMissingError) and (status == 200 or b"Data doesn't exist" in body):
            return Reply("empty", unlisted=status != 200)
        problem = {200: "sent an answer that cannot be read", 429: "is limiting the rate (429)"}
        return Reply("failed", error=f"Yahoo {problem.get(status, f'answered with status {status}')}")
    finally:
        YfData.cache_get.cache_clear()  # it keeps errors too, so a retry would send nothing


def _closes(session: _Session, request: Request) -> Reply:
    stock = yfinance.Ticker(re.sub(r"(?<=[A-Z])\.(?=[ABC]$)", "-", request.ticker), session=session)  # BRK.B is BRK-B
    stock._tz = "America/New_York"  # saves a request; it only places the range's ends, which get a day to spare
    table = stock.history(
        start=(request.start - timedelta(days=1)).isoformat(),
        end=(request.end + timedelta(days=1)).isoformat(),
        interval="1d",
        prepost=False,
        actions=True,
        auto_adjust=False,
        back_adjust=False,
        repair=False,
        keepna=True,
        rounding=False,
        timeout=TIMEOUT,
    )
    if session.chart is None or b'"adjclose"' not in session.chart.content:
        return Reply("failed", error="Yahoo sent no adjusted closes")  # yfinance passes the plain ones off as such
    days = table.index.tz_localize(None).to_numpy().astype("datetime64[D]")
    adjusted = table["Adj Close"].astype(float)
    # Each row is adjusted with its own rounding, which would make a frozen feed look alive.
    plain, before = table["Close"], adjusted.ffill().shift()
    repeats = (plain == plain.ffill().shift()) & ((adjusted - before).abs() < SAME_RETURN * before)
    closes = adjusted.mask(repeats).ffill().where(adjusted.notna()).to_numpy()
    splits = table["Stock Splits"].replace(0, np.nan).to_numpy(dtype=float)
    usable = (np.abs(closes) > 0) & (days >= np.datetime64(request.start)) & (days <= np.datetime64(request.end))
    return Reply("priced", days[usable], closes[usable], splits[usable]) if usable.any() else Reply("empty")
