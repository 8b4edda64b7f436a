"""Brown clusters. Only calling `cluster` imports Numba."""

from whodid.clusters.paths import ClusteredWord, read_paths, write_paths

__all__ = ["ClusteredWord", "read_paths", "write_paths"]
