"""Many populations of one search, on a machine's GPUs or on a Dask cluster."""
