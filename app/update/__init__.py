"""The update run: fetch, plan, compute, publish."""
