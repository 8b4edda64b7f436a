"""Brown word clusters. Numba is imported only when `cluster` is called."""

from whodid.learn.clusters.brown import cluster
from whodid.learn.clusters.paths import ClusteredWord, read_paths, write_paths

__all__ = ["ClusteredWord", "cluster", "read_paths", "write_paths"]
