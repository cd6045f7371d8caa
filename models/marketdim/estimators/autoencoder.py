"""A sparse autoencoder: the spectrum is the mean of its code's sorted magnitudes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from marketdim.estimators.base import Parameter
from marketdim.estimators.rules import Counting, count_series
from marketdim.geometry.stack import Stack
from marketdim.network import FAST_STEPS, PUBLISHED_STEPS, require_torch
from marketdim.results import Estimate

_PUBLISHED_EFFORT = 20


@dataclass(eq=False)
class Autoencoder(Counting):
    """By default it starts from the principal axes. If `published`, it is the paper's network, started at random."""

    name = "autoencoder"
    series = count_series(name, "units of a sparse autoencoder's code")
    trains = True

    sparsity: Annotated[float | None, Parameter(float, 0, 10, "The autoencoder's λ.  [default: by preset]")] = None
    steps: Annotated[int | None, Parameter(int, 1, 100_000, "Its training steps.  [default: by preset]")] = None
    published: bool = False

    @property
    def effort(self) -> float:
        if self.published:
            return _PUBLISHED_EFFORT * (self.steps or PUBLISHED_STEPS) / PUBLISHED_STEPS
        return (self.steps or FAST_STEPS) / FAST_STEPS

    def measure(self, stack: Stack) -> list[Estimate]:
        require_torch()
        from marketdim.network.spectra import fast_spectra, published_spectra

        train = published_spectra if self.published else fast_spectra
        return [
            self.counted(spectrum[None].astype(np.float64))[0]
            if np.isfinite(spectrum).all() and spectrum.any()
            else self.uncounted("training did not converge; try another sparsity or number of steps")
            for spectrum in train(stack, self.sparsity, self.steps)
        ]
