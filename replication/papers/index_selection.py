"""Choosing an internal index by regression (Tomasini, Borges, Machado and Emmendorfer, 2017)."""

from collections import Counter

import numpy as np

import clustval as cv
from replication.harness import Table

SEEDS = range(10)
# Correlation and RRSE of the linear model, the same for the tree, and the tree's leaves.
PAPER = {
    ("noisy_blobs", "jaccard"): ("0.98 / 21", "0.99 / 16", 5),
    ("noisy_blobs", "rand"): ("0.92 / 40", "0.97 / 26", 10),
    ("noisy_blobs", "fowlkes_mallows"): ("0.98 / 20", "0.98 / 20", 1),
    ("mixed_density", "jaccard"): ("0.65 / 76", "0.68 / 74", 2),
    ("mixed_density", "rand"): ("0.73 / 69", "0.73 / 69", 1),
    ("mixed_density", "fowlkes_mallows"): ("0.64 / 77", "0.64 / 77", 1),
}
RECOMMENDED = {"noisy_blobs": "silhouette_cluster_mean", "mixed_density": "gamma"}


def tables(folder):
    """Both case studies generate their own data."""
    runs = {
        name: [cv.study(name, random_state=seed).regression() for seed in SEEDS]
        for name in RECOMMENDED
    }
    yield Table(
        "The recommended index",
        ["Case study", "Paper", f"Ours, of {len(SEEDS)} seeds", "Seeds with Dunn in the top two"],
        (recommendation(name, each) for name, each in runs.items()),
    )
    yield Table(
        "The models",
        [
            *("Case study", "Target", "Linear, paper", "Linear, ours", "Tree, paper", "Tree, ours"),
            *("Cross-validated, linear and tree", "From k alone", "Leaves, paper", "Leaves, ours"),
        ],
        (models(name, target, runs[name]) for name, target in PAPER),
        "A pair is the correlation and the root relative squared error in percent, on the training "
        f"rows. Other figures are correlations. Ours are medians of {len(SEEDS)} seeds.",
    )


def recommendation(name, regressions):
    winners = Counter(each.recommended for each in regressions).most_common()
    with_dunn = sum("dunn" in each.correlations.index[:2] for each in regressions)
    ours = ", ".join(f"{index} in {count}" for index, count in winners)
    return name, RECOMMENDED[name], ours, with_dunn


def models(name, target, regressions):
    def median(model, rows, figure):
        return np.median([each.figures[figure][target, model, rows] for each in regressions])

    def trained(model):
        correlation = median(model, "training", "correlation")
        return f"{correlation:.2f} / {median(model, 'training', 'rrse_percent'):.0f}"

    linear, tree, paper_leaves = PAPER[name, target]
    held_out = [median(model, "cross-validated", "correlation") for model in ("linear", "tree")]
    leaves = [len(each.trees[target].splits()) + 1 for each in regressions]
    return (
        *(name, target, linear, trained("linear"), tree, trained("tree")),
        ", ".join(f"{each:.2f}" for each in held_out),
        float(np.median([each.from_k_alone[target] for each in regressions])),
        paper_leaves,
        f"{min(leaves)} to {max(leaves)}" if np.ptp(leaves) else leaves[0],
    )
