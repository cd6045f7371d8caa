import numpy as np

from marketdim.data.splits import BELIEVED, judge_returns


def run_estimator(name, stack, method):
    return method.estimator(name).measure(stack)


def false_returns(raw, confirmed=None):
    """(days, stocks) True where a portfolio sets a return aside."""
    verdicts = judge_returns(raw, confirmed)
    return np.zeros(raw.shape, bool) if verdicts is None else verdicts > BELIEVED
