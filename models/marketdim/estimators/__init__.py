"""One module per estimator, each with `estimate(stack, method) -> list[Estimate]`."""
