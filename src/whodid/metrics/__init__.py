"""Score a system's frames and trees against gold ones, as the CoNLL shared tasks did."""

from whodid.metrics.counts import Counts
from whodid.metrics.matching import score
from whodid.metrics.scores import Scores

__all__ = ["Counts", "Scores", "score"]
