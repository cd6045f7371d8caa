"""What a computed result adds to the record: a first answer, a revision, more series, or nothing."""

import hashlib
from dataclasses import fields, replace

import numpy as np

from app import calendar
from app.queries.timeline import Vintage
from app.storage.days import Standing, parse_versions
from app.storage.publications import Cause, Publication, Workings
from marketdim.arrays import Floats
from marketdim.data.screen import Preparation
from marketdim.method import Method
from marketdim.registry import ESTIMATORS, HEADLINE, estimators_for, nightly_estimators
from marketdim.results import WindowResult

Entry = tuple[Publication, Workings]


def versions_of(method: Method) -> dict[str, str]:
    """For each nightly estimator, its version and a digest of every parameter that bears on it, defaults included."""
    shared = [method.window, *(getattr(method, each.name) for each in fields(Preparation))]
    versions = {}
    for each in nightly_estimators():
        values = [*shared, *method.estimator(each.name).get_params().values()]
        plain = [float(it) if isinstance(it, int) else it for it in values]  # 10 and 10.0 are the same
        versions[each.name] = f"{each.version}.{hashlib.sha256(repr(plain).encode()).hexdigest()[:6]}"
    return versions


def next_entry(
    day: Standing, result: WindowResult, method: Method, vintage: Vintage, previous: Entry | None
) -> Entry | None:
    """`day` is the date as it stood before `result` was computed."""
    summary, workings = _first_entry(result, method, vintage)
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
        return replace(summary, revision=old.revision + 1, cause=_cause(day, method)), workings
    same_notes = (workings.features, workings.doubts) == (old_workings.features, old_workings.doubts)
    if summary.estimates.keys() != old.estimates.keys() or not (same_notes and old_workings.inputs_kept):
        return replace(summary, revision=old.revision, cause=old.cause), workings
    return None


def withdrawal(previous: Entry, reason: str, vintage: Vintage) -> Entry:
    """For a date that had an answer and turns out to have no window."""
    old, workings = previous
    summary = Publication(old.date, old.revision + 1, "prices", calendar.now(), "withdrawn", reason, 0, 0, None, {})
    return summary, Workings(
        None, workings.device, {}, workings.method, {}, {}, [], [], vintage.prices.id, vintage.last_change
    )


def _first_entry(result: WindowResult, method: Method, vintage: Vintage) -> Entry:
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
        price_set_id=vintage.prices.id,
        last_change=vintage.last_change,
    )
    return summary, workings


def _cause(day: Standing, method: Method) -> Cause:
    members, computed_members = (str(inputs).partition(":")[0] for inputs in (day.inputs, day.computed_inputs))
    if day.computed_inputs and members != computed_members:
        return "membership"
    [headline] = estimators_for([HEADLINE])
    version = versions_of(method)[headline]
    is_upgrade = parse_versions(day.computed_versions).get(headline, version) != version
    # A new release may lay the same prices out differently.
    return "method" if day.inputs == day.computed_inputs or is_upgrade else "prices"


def _headline(estimates: dict[str, float | None]) -> int | None:
    value = estimates.get(HEADLINE)
    return None if value is None else int(value)


def _six_digits(values: Floats) -> list[float]:
    values = values.astype(np.float64)
    scale = 10.0 ** (5 - np.floor(np.log10(np.maximum(np.abs(values), 1e-15))))
    return (np.rint(values * scale) / scale).tolist()
