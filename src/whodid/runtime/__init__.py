"""Files, storage, threads, processes and Dask. Only `kernel` imports Numba."""
