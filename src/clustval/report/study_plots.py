"""The plots of a study of indices."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from clustval.report.style import FAINT, INK, tidy
from clustval.studies.measures import MEASURES, Friedman

ROW_INCHES = 0.22


def _figure(width: float, n_rows: float, margin: float = 1.1) -> Figure:
    return Figure(figsize=(width, margin + ROW_INCHES * n_rows), layout="constrained")


def intervals(summary: pd.DataFrame) -> Figure:
    """Draw a panel for each measure, with a dot and a 95% interval for each index."""
    figure, rows = _figure(11, len(summary)), np.arange(len(summary))
    panels = figure.subplots(1, len(MEASURES), sharey=True)
    for axes, (measure, meaning) in zip(panels, MEASURES.items()):
        axes.hlines(rows, summary[f"{measure}_low"], summary[f"{measure}_high"], color=INK)
        axes.plot(summary[measure], rows, "o", color=INK, markersize=4)
        tidy(axes, x=meaning.capitalize())
        axes.grid(color=FAINT)
    panels[0].set_yticks(rows, summary.index, parse_math=False)
    panels[0].set_ylim(len(summary) - 0.5, -0.5)
    return figure


def ranking(correlations: pd.Series) -> Figure:
    """Draw each index's correlation with the external scores."""
    figure = _figure(7, 1.5 * len(correlations))
    axes, rows = figure.subplots(), np.arange(len(correlations))
    axes.bar_label(axes.barh(rows, correlations, color=INK), fmt="%.2f", padding=3)
    axes.set_yticks(rows, correlations.index, parse_math=False)
    tidy(axes, x="Spearman correlation with the external scores")
    axes.margins(x=0.12)
    axes.invert_yaxis()
    return figure


def kinds(means: pd.DataFrame, measure: str) -> Figure:
    """Draw a heat map with a row for each index and a column for each kind of data."""
    figure = _figure(max(7, 3.5 + 0.26 * means.shape[1]), len(means), margin=2.2)
    axes = figure.subplots()
    lowest = -1 if measure == "correlation" else 0
    image = axes.imshow(means.to_numpy(float), vmin=lowest, vmax=1, aspect="auto")
    axes.set_xticks(range(means.shape[1]), means.columns, rotation=90, parse_math=False)
    axes.set_yticks(range(len(means)), means.index, parse_math=False)
    tidy(axes, MEASURES[measure].capitalize())
    figure.colorbar(image, fraction=0.03, pad=0.02)
    return figure


def critical_difference(test: Friedman) -> Figure:
    """Draw the mean ranks along an axis. A bar joins indices that the test cannot tell apart."""
    ranks, groups = test.mean_ranks, [group for group in test.groups if len(group) > 1]
    m, half = len(ranks), (len(ranks) + 1) // 2
    first_name = 1 + 0.4 * len(groups)
    figure = _figure(10, first_name + half + 1.5)
    axes = figure.subplots()
    for place, (name, rank) in enumerate(ranks.items()):
        on_left = place < half
        depth, edge = first_name + (place if on_left else m - 1 - place), 1 if on_left else m
        axes.plot([rank, rank, edge], [0, depth, depth], color="grey", linewidth=0.7, clip_on=False)
        label, side = f"  {name} ({rank:.1f})  ", "right" if on_left else "left"
        axes.text(edge, depth, label, ha=side, va="center", fontsize=9, parse_math=False)
    for row, group in enumerate(groups):
        ends = ranks[[group[0], group[-1]]]
        axes.plot(ends, [0.5 + 0.4 * row] * 2, color=INK, linewidth=3, solid_capstyle="round")
    axes.set(xlim=(1, m), ylim=(first_name + half - 0.5, 0), yticks=[])
    axes.xaxis.tick_top()
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.set_title(f"Mean rank, 1 being the best\n{test!r}", fontsize=9)
    return figure
