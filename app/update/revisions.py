"""What a computed result adds to the record: a first answer, a revision, more series, or nothing."""

from dataclasses import replace

import numpy as np

from app import calendar
from app.storage.days import Standing, parse_versions
from app.storage.publications import Cause, Publication, Workings
from marketdim.arrays import Floats
from marketdim.method import Method
from marketdim.registry import ESTIMATORS, HEADLINE
from marketdim.results import WindowResult

Entry = tuple[Publication, Workings]


def next_entry(day: Standing, result: WindowResult, method: Method, previous: Entry | None) -> Entry | None:
    """`day` is the date as it stood before `result` was computed."""
    summary, workings = _first_entry(result, method)
    if previous is None:
        return summary, workings
    old, old_workings = previous
    if day.inputs == day.computed_inputs and not result.insufficient:  # the estimators that did not run still hold
        estimates = old.estimates | summary.estimates
        summary = replace(summary, estimates=estimates, dimension=_headline(estimates))
        workings = replace(
            workings,
            features=old_workings.features if workings.features is None else workings.features,
            device=workings.device
            if any(ESTIMATORS[name].trains for name in result.estimates)
            else old_workings.device,
            versions=old_workings.versions | workings.versions,
            spectra=old_workings.spectra | workings.spectra,
        )
    same_values = all(summary.estimates.get(name) == value for name, value in old.estimates.items())
    same_stocks = (list(workings.stocks), workings.excluded) == (old_workings.stocks, old_workings.excluded)
    if not (same_values and same_stocks and summary.state == old.state):
        return replace(summary, revision=old.revision + 1, cause=_cause(day)), workings
    same_notes = (workings.features, workings.doubts) == (old_workings.features, old_workings.doubts)
    if summary.estimates.keys() != old.estimates.keys() or not same_notes:
        return replace(summary, revision=old.revision, cause=old.cause), workings
    return None


def withdrawal(old: Publication, workings: Workings, reason: str) -> Entry:
    """For a date that had an answer and turns out to have no window."""
    summary = Publication(old.date, old.revision + 1, "prices", calendar.now(), "withdrawn", reason, 0, 0, None, {})
    return summary, Workings(None, workings.device, {}, workings.method, {}, {}, [], [])


def _first_entry(result: WindowResult, method: Method) -> Entry:
    estimates, each = result.values, result.estimates.items()
    summary = Publication(
        date=result.day,
        revision=1,
        cause="first",
        computed_at=calendar.now(),
        state="insufficient_data" if result.insufficient else "published",
        reason=result.insufficient,
        members=len(result.used) + len(result.excluded),
        used=len(result.used),
        dimension=_headline(estimates),
        estimates=estimates,
    )
    workings = Workings(
        features=None if result.features is None else _six_digits(result.features),
        device=result.device,
        versions={name: ESTIMATORS[name].version for name in result.estimates},
        method=method.options(),
        excluded=result.excluded,
        spectra={name: _six_digits(it.spectrum) for name, it in each if it.spectrum is not None},
        stocks=result.used,
        doubts=[doubt.to_json() for doubt in result.doubts],
    )
    return summary, workings


def _cause(day: Standing) -> Cause:
    headline = next(each for each in ESTIMATORS.values() if HEADLINE in (series.name for series in each.series))
    is_upgrade = parse_versions(day.computed_versions).get(headline.name, headline.version) != headline.version
    if day.inputs == day.computed_inputs or is_upgrade:  # a new release may lay the same prices out differently
        return "method"
    members, computed_members = (str(inputs).partition(":")[0] for inputs in (day.inputs, day.computed_inputs))
    return "membership" if day.computed_inputs and members != computed_members else "prices"


def _headline(estimates: dict[str, float | None]) -> int | None:
    value = estimates.get(HEADLINE)
    return None if value is None else int(value)


def _six_digits(values: Floats) -> list[float]:
    values = values.astype(np.float64)
    scale = 10.0 ** (5 - np.floor(np.log10(np.maximum(np.abs(values), 1e-15))))
    return (np.rint(values * scale) / scale).tolist()
