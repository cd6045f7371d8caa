"""What the neighbour methods have in common: one value for each table's cloud, and one way to be undefined."""

from dataclasses import dataclass
from typing import Annotated

from marketdim.estimators.base import Estimator, Parameter
from marketdim.geometry.cloud import Cloud
from marketdim.geometry.neighbours import UndefinedError
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

Neighbours = Annotated[int, Parameter(int, 3, 1000, "For local PCA, MLE and the correlation dimension.")]


@dataclass(eq=False)
class CloudEstimator(Estimator):
    def dimension_of(self, cloud: Cloud) -> float:
        """Raises UndefinedError where these points have none."""
        raise NotImplementedError

    def measure(self, stack: Stack) -> list[Estimate]:
        estimates = []
        for cloud in stack.clouds:
            try:
                estimates.append(Estimate({self.name: float(self.dimension_of(cloud))}))
            except UndefinedError as error:
                estimates.append(Estimate({self.name: None}, reason=str(error)))
        return estimates
