"""Principal component analysis: the spectrum is the window's singular values."""

from marketdim.estimators.rules import counted
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import Estimate


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    return counted("pca", stack.singular_values, method, stack.axes)
