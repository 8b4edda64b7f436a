"""Types and plumbing that every other layer uses. Only `kernel` imports Numba."""
