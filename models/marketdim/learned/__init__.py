"""The learned estimator: what it measures of a table, the network that reads it, and `training`, which needs torch."""
