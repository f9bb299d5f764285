"""The plot of how choices of k change with the fuzzifier."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from clustval.report.style import FAINT, INK


def choices_by_fuzzifier(
    choices: Mapping[str, Mapping[float, int | None]], usual: int | None
) -> Figure:
    """Draw a row of chosen k for each index, with the most frequent choice of all filled in."""
    fuzzifiers = list(next(iter(choices.values())))
    size = (3 + 0.6 * len(fuzzifiers), 1.1 + 0.38 * len(choices))
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    for row, chosen in enumerate(choices.values()):
        for column, k in enumerate(chosen.values()):
            is_usual = k is not None and k == usual
            axes.plot(column, row, "o", markersize=20, color=INK if is_usual else FAINT)
            ink = "white" if is_usual else "black"
            axes.text(column, row, str(k or "-"), color=ink, ha="center", va="center_baseline")
    axes.set_xticks(range(len(fuzzifiers)), [f"{each:g}" for each in fuzzifiers])
    axes.set_yticks(range(len(choices)), list(choices), parse_math=False)
    axes.set(xlim=(-0.5, len(fuzzifiers) - 0.5), ylim=(len(choices) - 0.5, -0.5))
    axes.set(xlabel="Fuzzifier", title="The k that each index chooses")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure
