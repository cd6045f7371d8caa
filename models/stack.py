"""Equally long tables, each reduced once for all the estimators."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Floats


@dataclass(frozen=True, eq=False)
class Stack:
    """Rows are points. A table of T rows has rank T at most, so T × T principal scores keep all its geometry."""

    tables: list[Floats]  # each (rows, its own number of columns), screened and centred as the preset asks
    members: list[int]  # how many columns each table would have if nothing were missing
    device: str = "cpu"

    @cached_property
    def scores(self) -> Floats:
        """(tables, rows, axes) Coordinates on the principal axes, largest first; zero beyond a table's rank."""
        variances, vectors = np.linalg.eigh(np.stack([table @ table.T for table in self.tables]))
        return (vectors * np.sqrt(np.maximum(variances, 0))[:, None, :])[:, :, ::-1]

    @cached_property
    def singular_values(self) -> Floats:
        """(tables, axes)"""
        return np.linalg.norm(self.scores, axis=1)
