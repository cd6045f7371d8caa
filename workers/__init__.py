"""Running jobs on a local process pool or a Dask cluster."""
