"""What the series mean: their context, and why they moved."""
