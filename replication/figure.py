"""The page's picture: the papers' kinds of figure, by the public plots."""

import numpy as np
from matplotlib.figure import Figure

import clustval as cv
from replication.papers import fuzzy, grid


def draw():
    figure = Figure(figsize=(9.5, 6.6), layout="constrained")
    covers, pairs, parts, curves = figure.subplots(2, 2).flat
    blobs, shapes = (
        np.vstack(kind(np.random.default_rng(0))) for kind in (grid.densities, grid.shapes)
    )
    found = cv.sweep(blobs[:, ::-1], "kmeans", range(2, 9), "gpvi", scale=False)
    cv.plots.covers(found, found.best("gpvi"), ax=covers)
    found = cv.sweep(shapes, "single", range(2, 13), "ancv", scale=False)
    cv.plots.pairs(found, found.best("ancv"), ax=pairs)
    cv.plots.parts(found, "ancv", ax=parts)
    overlap = fuzzy.overlap(np.random.default_rng(0))
    cv.plots.curves(cv.sweep(overlap, "fcm", range(2, 11), ["hy", "xie_beni", "pcaes"]), ax=curves)
    return figure
