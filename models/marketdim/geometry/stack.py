"""Equally long tables, each reduced once for all the estimators."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from marketdim.arrays import Days, Floats
from marketdim.data.screen import Preparation, Screened
from marketdim.geometry.cloud import MAX_MATRIX, Cloud, cloud_of, reduced_cloud

_ROUNDING = 1e-13  # a Gram matrix's eigenvalues under this share of the largest are rounding noise


@dataclass(frozen=True, eq=False)
class Stack:
    """Rows are points. A table of T rows has rank T at most, so T × T principal scores keep all its geometry.

    Each table is reduced by itself, so its numbers never depend on the others. `axes` in a shape is the largest of
    `self.axes`; a narrower table is padded with zeros.
    """

    tables: list[Floats]  # each (rows, its own number of columns), screened and centred as the preset asks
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
        return cls([each.table for each in windows], members, device, dates, preparation, windows)

    @property
    def screened(self) -> list[Screened]:
        """For the estimators that need the returns uncentred, or the weights with their signs."""
        return self.windows or [Screened.whole(table, table) for table in self.tables]

    @cached_property
    def clouds(self) -> list[Cloud]:
        """The tables as points, whose distances the neighbour methods compute and sort once."""
        return [
            (len(table) <= min(table.shape[1], MAX_MATRIX) and reduced_cloud(self.scores[index])) or cloud_of(table)
            for index, table in enumerate(self.tables)
        ]

    @cached_property
    def axes(self) -> list[int]:
        """How many principal axes each table has: the lesser of its rows and columns."""
        return [min(table.shape) for table in self.tables]

    @cached_property
    def scores(self) -> Floats:
        """(tables, rows, axes) Coordinates on the principal axes, largest first; zero beyond a table's rank."""
        scores = np.zeros((len(self.tables), len(self.tables[0]), max(self.axes)))
        for table, gram, own in zip(self.tables, self._grams, scores, strict=True):
            variances, vectors = np.linalg.eigh(gram)
            lengths, vectors = _roots(variances), vectors[:, ::-1]
            own[:, : len(gram)] = table @ (vectors * (lengths > 0)) if _is_tall(table) else vectors * lengths
        return scores

    @cached_property
    def singular_values(self) -> Floats:
        """(tables, axes) Largest first; zero beyond a table's rank. They cost half as much as the scores."""
        values = np.zeros((len(self.tables), max(self.axes)))
        for gram, own in zip(self._grams, values, strict=True):
            own[: len(gram)] = _roots(np.linalg.eigvalsh(gram))
        return values

    @cached_property
    def _grams(self) -> list[Floats]:
        """The smaller of each table's two Gram matrices, which have the same positive eigenvalues."""
        return [_gram(np.asarray(table, dtype=np.float64)) for table in self.tables]


def variances_of(table: Floats) -> Floats:
    """The squared singular values of one table, largest first."""
    return _descending(np.linalg.eigvalsh(_gram(table)))


def _gram(table: Floats) -> Floats:
    return table.T @ table if _is_tall(table) else table @ table.T


def _is_tall(table: Floats) -> bool:
    return table.shape[0] > table.shape[1]


def _roots(eigenvalues: Floats) -> Floats:
    """Descending singular values, from a Gram matrix's ascending eigenvalues."""
    return np.sqrt(_descending(eigenvalues))


def _descending(eigenvalues: Floats) -> Floats:
    return np.where(eigenvalues > _ROUNDING * eigenvalues[-1], eigenvalues, 0.0)[::-1]
