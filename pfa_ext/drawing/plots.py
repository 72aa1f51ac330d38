"""Plots of training and scoring, from plain numbers or from anything that has them.

Each draws on `ax`, or on a new figure, writes the figure to `path` if given, and returns the axes.
"""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pfa_ext.core.errors import ArgumentError, PfaError, require_threshold
from pfa_ext.core.files import PathLike, write_atomically
from pfa_ext.drawing.render import format_of
from pfa_ext.drawing.style import BLUE, GREY, INK, SERIES, VERMILION, tint

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Curves: TypeAlias = Mapping[str, Mapping[int, Any]]
"""Each curve's name, and its value at each number of nonterminals."""

_FREE_ENERGY = "free energy (nats)"
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^v"
_MANY_POINTS = 2_000  # past this, a vector file holds the points as one image


def plot_history(fit: Any, path: PathLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the free energy by iteration, from a fit's `history` or from a list of numbers."""
    history = _numbers(getattr(fit, "history", fit), "the history")
    label = "negative log-likelihood" if getattr(fit, "method", None) == "em" else _FREE_ENERGY
    ax = _axes(ax, path, "iteration", label)
    ax.plot(np.arange(1, len(history) + 1), history, color=BLUE, marker="o", markevery=[-1])
    ax.legend([f"ends at {history[-1]:,.1f}"], frameon=False)
    return _finish(ax, path)


def plot_selection(selection: Any, path: PathLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the free energy by number of nonterminals, with the lowest marked.

    It takes `select_grammar`'s result, or a mapping of each number to a fit or a free energy.
    Fits by EM have no free energy, and show their BIC.
    """
    fits = getattr(selection, "fits", selection)
    if not isinstance(fits, Mapping):
        fits = {fit.nonterminals: fit for fit in fits}
    sizes = sorted(fits)
    is_em = any(getattr(fit, "method", None) == "em" for fit in fits.values())
    figure, name = ("bic", "BIC (nats)") if is_em else ("free_energy", _FREE_ENERGY)
    energies = _numbers([getattr(fits[k], figure, fits[k]) for k in sizes], "the selection")
    best = int(energies.argmin())
    ax = _axes(ax, path, "nonterminals", name)
    ax.plot(sizes, energies, color=BLUE, marker="o")
    label = f"best: {sizes[best]}, at {energies[best]:,.1f}"
    ax.plot(sizes[best], energies[best], "D", color=VERMILION, markersize=9, label=label)
    ax.legend(edgecolor="none", framealpha=1)
    return _finish(ax, path)


def plot_anomaly_scores(
    scores: ArrayLike,
    threshold: float | None = None,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Plot each sequence's score, in order. Those strictly above the threshold are flagged."""
    values = _numbers(scores, "the scores")
    places = np.arange(1, len(values) + 1)
    flagged = values > (np.inf if threshold is None else require_threshold(threshold))
    ax = _axes(ax, path, "sequence", "anomaly score")
    points: dict[str, Any] = {"linestyle": "", "rasterized": len(values) > _MANY_POINTS}
    ax.plot(places[~flagged], values[~flagged], marker=".", color=tint(BLUE, 0.7), **points)
    if threshold is not None:
        label = f"flagged: {flagged.sum():,} of {len(values):,}"
        ax.plot(places[flagged], values[flagged], marker="x", c=VERMILION, label=label, **points)
        ax.axhline(threshold, color=INK, ls="--", lw=1, label=f"threshold {threshold:.3g}")
        ax.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
    if infinite := np.isposinf(values).sum():
        ax.set_xlabel(f"sequence ({infinite:,} with an infinite score are not drawn)")
    return _finish(ax, path)


def plot_slopes(
    predicted: Curves,
    measured: Curves | None = None,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Plot measured points over predicted lines: Figure 1 of Hosino, Watanabe and Watanabe (2006).

    Both map a curve's name to {nonterminals: coefficient}; a name that is in both has one colour.
    """
    measured = measured or {}
    ax = _axes(ax, path, "nonterminals of the learner, K", "coefficient of log n")
    for at, name in enumerate({**predicted, **measured}):
        line = {"linestyle": _DASHES[at % len(_DASHES)]}
        dots = {"linestyle": "", "marker": _MARKERS[at % len(_MARKERS)], "markerfacecolor": "white"}
        for curves, source, look in ((predicted, "predicted", line), (measured, "measured", dots)):
            if name in curves:
                sizes = sorted(curves[name])
                values = [float(curves[name][size]) for size in sizes]
                style: dict[str, Any] = {"color": SERIES[at % len(SERIES)], **look}
                ax.plot(sizes, values, label=f"{name}, {source}", **style)
    ax.set_ylim(bottom=0)
    ax.legend(edgecolor="none", framealpha=1)
    return _finish(ax, path)


def _numbers(values: ArrayLike, what: str) -> Any:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim != 1 or not len(numbers):
        raise ArgumentError(f"nothing to plot: {what} must give a list of at least one number")
    return numbers


def plot_format(path: PathLike) -> str:
    """Return the format in which a plot would be written, or say why it cannot be."""
    _require_matplotlib()
    return format_of(path, ("svg", "png", "pdf"))


def _require_matplotlib() -> None:
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError:
        raise PfaError("plots need matplotlib; pip install 'pfa-ext[plot]'") from None


def _axes(ax: Axes | None, path: PathLike | None, across: str, up: str) -> Axes:
    _require_matplotlib()
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    if ax is None:
        options: dict[str, Any] = {"figsize": (6.4, 3.8), "layout": "constrained"}
        if path is None:  # only pyplot's figures appear in a window or a notebook
            from matplotlib import pyplot

            ax = pyplot.figure(**options).add_subplot()
        else:
            ax = Figure(**options).add_subplot()
    ax.set(xlabel=across, ylabel=up, axisbelow=True)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color=tint(GREY, 0.18))
    return ax


def _finish(ax: Axes, path: PathLike | None) -> Axes:
    if path is not None:
        from matplotlib import rc_context

        content, format = io.BytesIO(), plot_format(path)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        figure: Any = ax.figure.figure
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "pfa-ext"}):
            figure.savefig(content, format=format, dpi=200, metadata=undated)
        write_atomically(path, content.getvalue())
    return ax
