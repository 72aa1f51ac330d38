"""Pictures of anything with `to_networkx()`, and plots of training and scoring."""

from pfa_ext.drawing.diagram import draw, picture_of, to_dot
from pfa_ext.drawing.plots import plot_anomaly_scores, plot_history, plot_selection, plot_slopes

__all__ = [
    "draw",
    "picture_of",
    "plot_anomaly_scores",
    "plot_history",
    "plot_selection",
    "plot_slopes",
    "to_dot",
]
