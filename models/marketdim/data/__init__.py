"""From prices to screened windows of returns."""
