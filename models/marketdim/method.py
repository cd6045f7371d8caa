"""The parameters that, with a window's returns, decide its values."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from marketdim.errors import MarketdimError

PRESETS = ("default", "paper")
MIN_WINDOW, MAX_WINDOW = 5, 1260

Kind = Literal["market", "portfolio"]  # a market's screen may leave out an outlier; a portfolio's drops no real move
KINDS = get_args(Kind)


@dataclass(frozen=True)
class Method:
    """A parameter left at None takes the default that suits the preset and the input."""

    preset: str = "default"
    window: int = 60
    standardize: bool = False
    share_threshold: float | None = None
    cumulative_threshold: float = 0.9
    variance_threshold: float = 0.9
    isomap_neighbours: int = 10
    neighbours: int = 20
    sparsity: float | None = None
    steps: int | None = None
    kind: Kind | None = None

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise MarketdimError(f"Unknown preset {self.preset!r}: choose {' or '.join(PRESETS)}.")
        for name, low, high in (
            ("window", MIN_WINDOW, MAX_WINDOW),
            ("share_threshold", 1e-9, 1),
            ("cumulative_threshold", 1e-9, 1),
            ("variance_threshold", 1e-9, 1),
            ("isomap_neighbours", 1, 1000),
            ("neighbours", 3, 1000),
            ("sparsity", 0, 10),
            ("steps", 1, 100_000),
        ):
            value = getattr(self, name)
            if value is not None and (math.isnan(value) or not low <= value <= high):
                raise MarketdimError(f"{name.replace('_', '-')} must be between {low:g} and {high:g}, not {value:g}.")

    @property
    def is_paper(self) -> bool:
        return self.preset == "paper"

    @property
    def share(self) -> float:
        """The 1% rule suits 60 rows, so its default scales with the window."""
        return self.share_threshold or 0.01 * 60 / self.window
