"""Kinds of data in which clusters wind around each other, always one unit apart."""

import numpy as np
from numpy.random import Generator

from clustval.datasets import draws, paths
from clustval.datasets.draws import count, log_uniform, pick
from clustval.datasets.labelled import Sketch
from clustval.datasets.paths import Path
from clustval.datasets.scenes import flat_sketch
from clustval.runtime.arrays import Floats

# Fewer points than this for each unit of length, and a curve no longer reads as one.
POINTS_PER_UNIT = 4


def _traced(rng: Generator, n: int, curves: list[Path], widest: float = 0.17) -> Sketch:
    """Share the rows between the curves, by length or not, and blur them short of merging."""
    lengths = np.array([paths.length(curve) for curve in curves])
    weights = lengths ** pick(rng, [0, 1]) * draws.spread(rng, len(curves), pick(rng, [1, 1, 4]))
    least = np.minimum(POINTS_PER_UNIT * lengths, n * lengths / lengths.sum()).astype(np.int64)
    sizes = least + draws.share_out(n - least.sum(), weights, least=0)
    # The fewer the points, the wider the gap must be to show.
    widest *= min(1, (sizes / lengths).min() / 25) ** 0.5
    widths = widest * rng.uniform(0.1, 1) ** 0.7 / draws.spread(rng, len(curves), 1.4)
    # Along a hair-thin curve the eye bridges breaks as long as the gap to the next one.
    widths, leeway = (widths / 10, 1.8) if rng.random() < 0.2 else (widths, 1)
    groups = [
        paths.trace(rng, curve, size, leeway - 3 * width, width)
        for curve, size, width in zip(curves, sizes, widths)
    ]
    return flat_sketch(groups, pick(rng, [1, paths.turn(rng)]))


def rings(rng: Generator, n: int) -> Sketch:
    """Rings or frames inside each other, at times around a blob."""
    k = count(rng, 2, 5, (n / 25) ** 0.5)
    outline = pick(rng, [paths.circle()] * 3 + [paths.polygon(4), paths.polygon(count(rng, 3, 6))])
    core = pick(rng, [0.08, rng.uniform(0.3, 1), rng.uniform(0.3, max(0.3, min(3, n / k / 80)))])
    radii = core + np.append(0, np.cumsum(rng.uniform(1, 1.4, k - 1)))
    stretch = pick(rng, [1, 1, rng.uniform(1, 1.6)])
    return _traced(rng, n, [(outline.real * stretch + 1j * outline.imag) * r for r in radii])


def arcs(rng: Generator, n: int) -> Sketch:
    """Arcs that hook into each other, like two moons."""
    k = count(rng, 2, 5, n / 80)
    across = np.linspace(-1, 1, 33)
    half_circle = np.exp(0.5j * np.pi * (1 - across))
    parabola = across + 1j * rng.uniform(1, 2) * (1 - across**2)
    arch = pick(rng, [half_circle, half_circle, parabola])
    sink = 1j * arch.imag.max() * rng.uniform(0, 0.6)
    # Tips that share a hollow need room between them, so longer chains are drawn out.
    step = rng.uniform(0.85, 1.15) if k == 2 else 1.35
    corners = [(arch.conj() + sink if i % 2 else arch) + step * i for i in range(k)]
    gap = min(paths.distance(paths.through(corners[0]), other).min() for other in corners[1:3])
    return _traced(rng, n, [paths.through(each / gap) for each in corners], widest=0.22)


def spirals(rng: Generator, n: int) -> Sketch:
    """Two to five spiral arms."""
    k = count(rng, 2, 5, n / 70)
    inner = k * rng.uniform(0.3, 0.6)
    # Arms one unit apart cover a disc, whose area is therefore their total length.
    outermost = (n / POINTS_PER_UNIT / np.pi + inner**2) ** 0.5
    outer = min(inner + k * log_uniform(rng, 0.6, 3), outermost)
    radii = np.linspace(inner, outer, 150)
    arms = [radii * np.exp(2j * np.pi * (radii + arm) / k) for arm in range(k)]
    return _traced(rng, n, [paths.through(arm) for arm in arms], widest=0.15)


def lines(rng: Generator, n: int) -> Sketch:
    """Parallel lines, waves or zigzags."""
    k = count(rng, 2, 8, n / 50)
    span = min(log_uniform(rng, 3, 18), n / k / POINTS_PER_UNIT / 1.5)
    across = np.linspace(0, span, 61)
    phase = across / span * rng.uniform(2, 12) + rng.uniform(0, 6)
    profile = pick(rng, [0 * phase, 0 * phase, np.sin(phase), np.arcsin(np.sin(phase))])
    height = profile * span * rng.uniform(0.03, 0.13)
    pitch = np.hypot(1, np.gradient(height, across)).max()
    offsets = pitch * np.cumsum(rng.uniform(1, pick(rng, [1, 1.6]), k))
    trims = rng.integers(pick(rng, [1, 18]), size=(k, 2))
    curves = [
        paths.through((across + 1j * (height + offset))[start : len(across) - end])
        for offset, (start, end) in zip(offsets, trims)
    ]
    return _traced(rng, n, curves)


def shells(rng: Generator, n: int) -> Sketch:
    """Hollow spheres in three dimensions, around a core or each other."""
    k = count(rng, 2, 3, n / 300)
    radii = np.arange(k) + pick(rng, [0, 0, rng.uniform(0.3, 0.8)])
    sizes = draws.share_out(n, (radii + 0.7) ** pick(rng, [0.5, 2]))
    groups = [
        draws.directions(rng, size, 3) * radius + rng.normal(0, rng.uniform(0.02, 0.13), (size, 3))
        for size, radius in zip(sizes, radii)
    ]
    return Sketch(groups)


def linked(rng: Generator, n: int) -> Sketch:
    """Chain links, twisted strands or stacked sheets in three dimensions."""
    k = count(rng, 2, 5, n / 120)
    form, width = pick(rng, [_link, _link, _strand, _sheet]), rng.uniform(0.02, 0.12)
    extent, turn = rng.uniform(0.5, 1), draws.rotation(rng, 3)
    groups = [
        (form(rng, size, i, k, extent) + rng.normal(0, width, (size, 3))) @ turn
        for i, size in enumerate(draws.sizes(rng, n, k, ratio=2))
    ]
    return Sketch(groups)


def _link(rng: Generator, n: int, i: int, k: int, extent: float) -> Floats:
    ring = paths.trace(rng, paths.circle() * (1 + extent / 2), n, gap=0.7, width=0)
    points = np.zeros((n, 3))
    points[:, [0, 1 + i % 2]] = paths.columns(ring + i * (1 + extent / 2) * (1.33 if k > 2 else 1))
    return points


def _strand(rng: Generator, n: int, i: int, k: int, extent: float) -> Floats:
    turns = 2 * extent * (np.arange(n) + rng.random(n)) / n
    around = 0.4 * k * np.exp(2j * np.pi * (turns + i / k))
    return np.column_stack([around.real, around.imag, 1.4 * k * turns])


def _sheet(rng: Generator, n: int, i: int, k: int, extent: float) -> Floats:
    across, up = rng.uniform(-1, 1, (2, n)) * 2.2 * extent
    return np.column_stack([across, up, 1.2 * i + 0.6 * np.sin(across)])
