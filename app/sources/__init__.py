"""Where prices and members come from."""
