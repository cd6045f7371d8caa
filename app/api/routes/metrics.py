"""The latest values and their age, for Prometheus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time

from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from app import calendar
from app.api.parameters import OnlyUniverse
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.snapshots import Snapshot
from app.storage.runs import Run, recent_runs
from app.storage.universes import chosen_universes

router = new_router(tag="Health")

CLOSE = time(16)  # in New York
GAUGES = {  # name -> help, and the labels after `universe`
    "info": ("Always 1; the source is yahoo, files or simulated.", ["source"]),
    "dimension": ("The latest headline.", []),
    "estimate": ("The latest value of each series.", ["series"]),
    "percentile": ("The latest headline's percentile among its last 1,260 values.", []),
    "regime": ("1 for the present regime, 0 for the others.", ["regime"]),
    "coverage_ratio": ("The fraction of the members behind the latest value.", []),
    "value_timestamp_seconds": ("The New York close of the latest date with a value.", []),
    "value_age_seconds": ("The time since that close.", []),
    "stale": ("1 when the latest value is behind the calendar.", []),
    "last_run_state": ("1 for the state of the last update run.", ["state"]),
}

Sample = tuple[str, list[str], float]  # gauge, labels after `universe`, value


@dataclass(frozen=True)
class _Collector:
    samples: dict[str, list[Sample]]  # by universe

    def collect(self) -> Iterator[GaugeMetricFamily]:
        gauges = {
            name: GaugeMetricFamily(f"marketdim_{name}", text, labels=["universe", *labels])
            for name, (text, labels) in GAUGES.items()
        }
        for universe, samples in self.samples.items():
            for name, labels, value in samples:
                gauges[name].add_metric([universe, *labels], value)
        return iter(gauges.values())


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: Shared, universe: OnlyUniverse = None) -> Reply:
    """Each universe's latest values, their age and the state of its last run, in Prometheus's text format."""
    last_runs = await service.read(
        lambda connection: {
            each.name: recent_runs(connection, each, 1) for each in chosen_universes(connection, universe or None)
        }
    )
    samples = {name: list(_samples(await service.snapshot(name), runs)) for name, runs in last_runs.items()}
    return Reply(generate_latest(_Collector(samples)), CONTENT_TYPE_PLAIN_0_0_4)


def _samples(snapshot: Snapshot, runs: Sequence[Run]) -> Iterator[Sample]:
    yield "info", [snapshot.universe.source], 1
    yield "stale", [], snapshot.stale_reason is not None
    yield from (("last_run_state", [str(run.state)], 1) for run in runs)
    history = snapshot.history
    if not history.valued:
        return
    latest = history.by_date[history.valued[-1]]
    closed_at = datetime.combine(latest.date, CLOSE, calendar.NEW_YORK)
    yield "value_timestamp_seconds", [], closed_at.timestamp()
    yield "value_age_seconds", [], round((calendar.now() - closed_at).total_seconds())
    yield "coverage_ratio", [], latest.used / latest.members
    yield from (("estimate", [name], value) for name, value in latest.estimates.items() if value is not None)
    if latest.dimension is not None:
        yield "dimension", [], latest.dimension
    if context := history.contexts.get(latest.date):
        yield "percentile", [], context["percentile"]
        if context["regime"]:
            yield from (("regime", [name], name == context["regime"]) for name in ("stressed", "normal", "calm"))
