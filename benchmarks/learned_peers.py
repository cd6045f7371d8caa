"""The estimators that `learned_dimension` is measured against. The slow ones' answers can be kept in a folder."""

import io
import subprocess
import warnings
from collections.abc import Callable

import numpy as np
import skdim
from scipy.spatial.distance import cdist

from marketdim.arrays import Floats

ESS_NEIGHBOURS, ESS_PATCHES = 100, 20
# DADApy needs NumPy 1, so it runs in an environment of its own. Its last lines hold each table's estimates by scale.
GRIDE = """
import io, sys, numpy, dadapy
tables = numpy.load(io.BytesIO(sys.stdin.buffer.read())).values()
found = [dadapy.Data(each, maxk=16, n_jobs=1).return_id_scaling_gride(range_max=16)[0] for each in tables]
for scales in found:
    print(*scales)
"""


def ess(points: Floats) -> float:
    """Its mean over a few neighbourhoods of the default size: every point's would take hours."""
    anchors = points[: ESS_PATCHES if len(points) > ESS_NEIGHBOURS else 1]
    patches = points[cdist(anchors, points).argsort(axis=1)[:, :ESS_NEIGHBOURS]]
    return float(np.mean([skdim.id.ESS(random_state=0).fit_once(patch).dimension_ for patch in patches]))


ON_MANIFOLDS: dict[str, Callable[[Floats], float]] = {
    "TwoNN": lambda points: skdim.id.TwoNN().fit(points).dimension_,
    "MLE": lambda points: skdim.id.MLE().fit(points).dimension_,
    "DANCo": lambda points: skdim.id.DANCo(random_state=0).fit(points).dimension_,
    "ESS": ess,
}


def answers(name: str, tables: list[Floats]) -> list[float]:
    with warnings.catch_warnings(action="ignore"):
        return [float(ON_MANIFOLDS[name](table)) for table in tables]


def gride(python: str, tables: list[Floats]) -> Floats:
    """(tables, scales) From neighbours 1 and 2, which is TwoNN's likelihood, to neighbours 8 and 16."""
    packed = io.BytesIO()
    np.savez(packed, *tables)
    printed = subprocess.run([python, "-c", GRIDE], input=packed.getvalue(), stdout=subprocess.PIPE, check=True).stdout
    return np.loadtxt(printed.decode().splitlines()[-len(tables) :])


def bai_ng(table: Floats) -> int:
    """The criterion IC_p2 of Bai and Ng (2002), up to half the rank."""
    days, stocks = table.shape
    counts = np.arange(min(days, stocks) // 2 + 1)
    unexplained = np.cumsum(np.square(np.linalg.svdvals(table))[::-1])[::-1][counts]
    penalty = (days + stocks) / (days * stocks) * np.log(min(days, stocks))
    return int(np.argmin(np.log(unexplained) + counts * penalty))


def ahn_horenstein(table: Floats) -> int:
    """The largest ratio of an eigenvalue to the next (Ahn and Horenstein, 2013), up to half the rank."""
    variances = np.square(np.linalg.svdvals(table))[: min(table.shape) // 2 + 1]
    return int(np.argmax(variances[:-1] / variances[1:])) + 1
