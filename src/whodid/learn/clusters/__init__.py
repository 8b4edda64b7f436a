"""Brown clusters. Only calling `cluster` imports Numba."""

from whodid.learn.clusters.brown import cluster
from whodid.learn.clusters.paths import ClusteredWord, read_paths, write_paths

__all__ = ["ClusteredWord", "cluster", "read_paths", "write_paths"]
