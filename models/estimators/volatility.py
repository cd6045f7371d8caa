"""The annualised standard deviation of the equal-weighted daily return."""

import math

from models.method import Method
from models.results import Estimate
from models.stack import Stack

TRADING_DAYS = 252


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    if method.standardize:
        return [Estimate({"volatility": None}, reason="standardized returns have no scale") for _ in stack.tables]
    return [
        Estimate({"volatility": float(table.mean(axis=1).std(ddof=1)) * math.sqrt(TRADING_DAYS)})
        for table in stack.tables
    ]
