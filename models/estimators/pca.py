"""Principal component analysis: the spectrum is the window's singular values."""

from models.method import Method
from models.results import Estimate
from models.rules import counted
from models.stack import Stack


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    return counted("pca", stack.singular_values, method, stack.axes)
