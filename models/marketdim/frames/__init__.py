"""The public functions, and the DataFrames that they take and give."""
