"""Equally long tables, each reduced once for all the estimators."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np

from marketdim.arrays import Days, Floats
from marketdim.data.screen import Preparation
from marketdim.data.screened import Screened
from marketdim.geometry.cloud import MAX_MATRIX, Cloud, cloud_of, reduced_cloud

_ROUNDING = 1e-13  # a Gram matrix's eigenvalues under this share of the largest are rounding noise


@dataclass(frozen=True)
class _Tables(Sequence[Floats]):
    """Each is built when it is used, so that it is still in the processor's cache."""

    windows: list[Screened]

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, index: Any) -> Any:
        return _Tables(self.windows[index]) if isinstance(index, slice) else self.windows[index].table


@dataclass(frozen=True, eq=False)
class Stack:
    """Rows are points. A table of T rows has rank T at most, so T × T principal scores keep all its geometry.

    Each table is reduced by itself, so its numbers never depend on the others. `axes` in a shape is the largest of
    `self.axes`; a narrower table is padded with zeros.
    """

    tables: Sequence[Floats]  # each (rows, its own number of columns), screened and centred as the preset asks
    members: list[int]  # how many columns each table would have if nothing were missing
    device: str = "cpu"
    dates: list[Days] | None = None  # of each table's rows, where they are returns
    preparation: Preparation = field(default_factory=Preparation)
    windows: list[Screened] | None = None  # that the tables came from

    @classmethod
    def of_windows(
        cls, windows: list[Screened], dates: list[Days] | None, preparation: Preparation, device: str = "cpu"
    ) -> Self:
        members = [len(each.verdicts) for each in windows]
        return cls(_Tables(windows), members, device, dates, preparation, windows)

    @property
    def screened(self) -> list[Screened]:
        """For the estimators that need the returns uncentred, or the weights with their signs."""
        return self.windows or [Screened.whole(table) for table in self.tables]

    @cached_property
    def clouds(self) -> list[Cloud]:
        """The tables as points, whose distances the neighbour methods compute and sort once."""
        return [
            (rows <= min(columns, MAX_MATRIX) and reduced_cloud(self.scores[index])) or cloud_of(self.tables[index])
            for index, (rows, columns) in enumerate(self.shapes)
        ]

    @cached_property
    def shapes(self) -> list[tuple[int, ...]]:
        """Of the tables."""
        return [each.shape for each in self.windows or self.tables]

    @cached_property
    def axes(self) -> list[int]:
        """How many principal axes each table has: the lesser of its rows and columns."""
        return [min(shape) for shape in self.shapes]

    @cached_property
    def scores(self) -> Floats:
        """(tables, rows, axes) Coordinates on the principal axes, largest first; zero beyond a table's rank."""
        rows = self.shapes[0][0]
        scores = np.zeros((len(self.tables), rows, max(self.axes)))
        for index, gram in enumerate(self._grams):
            variances, vectors = np.linalg.eigh(gram)
            lengths, vectors = np.sqrt(_descending(variances)), vectors[:, ::-1]
            own = self.tables[index] @ (vectors * (lengths > 0)) if rows > len(gram) else vectors * lengths
            scores[index, :, : len(gram)] = own
        return scores

    @cached_property
    def singular_values(self) -> Floats:
        """(tables, axes) Largest first; zero beyond a table's rank. They cost half as much as the scores."""
        return np.sqrt(variances_of(self._grams))

    @cached_property
    def _grams(self) -> list[Floats]:
        return [gram_of(np.asarray(table, dtype=np.float64)) for table in self.tables]


def gram_of(table: Floats) -> Floats:
    """The smaller of a table's two Gram matrices, which have the same positive eigenvalues."""
    return table.T @ table if table.shape[0] > table.shape[1] else table @ table.T


def variances_of(grams: Sequence[Floats]) -> Floats:
    """(tables, axes) The squared singular values, largest first, from each table's Gram matrix."""
    variances, first = np.zeros((len(grams), max(map(len, grams)))), 0
    for axes, equally_large in groupby(grams, key=len):
        found = _descending(np.linalg.eigvalsh(np.array([*equally_large])))
        variances[first : first + len(found), :axes] = found
        first += len(found)
    return variances


def _descending(eigenvalues: Floats) -> Floats:
    """From ascending ones, along the last axis."""
    return np.where(eigenvalues > _ROUNDING * eigenvalues[..., -1:], eigenvalues, 0.0)[..., ::-1]
