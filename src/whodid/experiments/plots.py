"""Plot the learning curves of the paper's Figure 3."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from whodid.core.errors import missing_extra
from whodid.experiments.estimates import Estimate
from whodid.runtime.files import write_text

# For each corpus and system, its scores by the number of training sentences.
Curves = Mapping[str, Mapping[str, Sequence[tuple[int, Estimate]]]]

_PANELS_A_ROW = 3


def require_matplotlib() -> Any:
    """Return Matplotlib's Figure class, or raise an error that says how to install it."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise missing_extra("plots", "Figure 3") from None
    return Figure


def plot_curves(curves: Curves, path: Path) -> None:
    """Write a PNG image with a panel of learning curves for each corpus."""
    columns, rows = min(len(curves), _PANELS_A_ROW), -(-len(curves) // _PANELS_A_ROW)
    figure = require_matplotlib()(figsize=(3.4 * columns, 2.8 * rows), layout="constrained")
    for number, (corpus, systems) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(rows, columns, number, title=corpus, xscale="log")
        for (system, points), marker in zip(systems.items(), "os", strict=True):
            sizes, estimates = zip(*points, strict=True)
            axes.plot(sizes, [estimate.mean for estimate in estimates], marker=marker, label=system)
            axes.fill_between(sizes, *zip(*(e.interval for e in estimates), strict=True), alpha=0.2)
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.set(xlabel="Training sentences", ylabel="F1")
        axes.legend()
    with write_text(path) as stream:
        figure.savefig(stream.buffer, format="png", dpi=90)
