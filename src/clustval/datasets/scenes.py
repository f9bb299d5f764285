"""Kinds of data in which different shapes lie side by side in the plane."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from clustval.datasets import draws, paths, pieces
from clustval.datasets.draws import count, log_uniform, pick
from clustval.datasets.labelled import Sketch
from clustval.datasets.packing import packed
from clustval.datasets.paths import Places
from clustval.datasets.pieces import Maker, Piece


def flat_sketch(groups: Sequence[Places], turn: complex = 1) -> Sketch:
    return Sketch([paths.columns(group * turn) for group in groups])


def _pieces(
    rng: Generator, n: int, k: int, makers: Sequence[Maker], *, even: bool, density_ratio: float
) -> list[Piece]:
    """Return shapes whose densities differ up to `density_ratio` times, upright or at any angle."""
    if rng.random() < 0.2:
        makers = [pick(rng, makers), pick(rng, makers)]
    upright = rng.random() < 0.45
    made = []
    for size, density in zip(
        draws.sizes(rng, n, k, ratio=14, least=18), draws.spread(rng, k, density_ratio)
    ):
        piece = pick(rng, makers)(rng, size, even)
        # At equal spacing a thin line would dwarf everything else.
        scale = min(1 / piece.spacing, 1.6 * size**0.5) / density**0.5
        made.append(piece.times(scale * (1j ** rng.integers(4) if upright else paths.turn(rng))))
    return made


def scene(rng: Generator, n: int) -> Sketch:
    """Blobs, boxes, bands, letters and lines of differing density, packed together."""
    k, density_ratio = count(rng, 2, 12, n / 60), pick(rng, [1, 4, 16])
    shapes = _pieces(rng, n, k, pieces.ANY, even=False, density_ratio=density_ratio)
    return flat_sketch(packed(rng, shapes, log_uniform(rng, 2.4, 8)))


def narrow_gaps(rng: Generator, n: int) -> Sketch:
    """Filled shapes of one density, with little more than a crack between them."""
    k, even = count(rng, 2, 10, n / 100), rng.random() < 0.3
    shapes = _pieces(rng, n, k, pieces.SOLID, even=even, density_ratio=1.3)
    return flat_sketch(packed(rng, shapes, rng.uniform(2, 3)))


def dotted(rng: Generator, n: int) -> Sketch:
    """Shapes of evenly spaced points, as a person would draw them dot by dot."""
    k, density_ratio = count(rng, 2, 9, n / 40), pick(rng, [1, 3, 9])
    makers = (*pieces.SOLID, *pieces.COMPACT, pieces.stroke, pieces.stroke)
    shapes = _pieces(rng, n, k, makers, even=True, density_ratio=density_ratio)
    return flat_sketch(packed(rng, shapes, log_uniform(rng, 2.2, 6.5)))


def noisy_scene(rng: Generator, n: int) -> Sketch:
    """Shapes in background noise, at times with a thin streak of noise across them."""
    n_noise = int(n * rng.uniform(0.03, 0.22))
    k, makers = count(rng, 2, 11, n / 120), pick(rng, [pieces.SOLID, pieces.ANY])
    shapes = _pieces(rng, n - n_noise, k, makers, even=False, density_ratio=2)
    sketch = flat_sketch(packed(rng, shapes, log_uniform(rng, 2.3, 7)))
    noise = draws.background(rng, sketch.points, n_noise)
    if rng.random() < 0.45:
        low, high = noise.min(axis=0, initial=0), noise.max(axis=0, initial=0)
        streak = noise[: min(n_noise // 3, int(1.5 * n**0.5))]
        phase = streak[:, 0] / (high[0] - low[0]) * rng.uniform(0, 10) + rng.uniform(0, 6)
        height = 0.5 + 0.3 * np.sin(phase) + rng.normal(0, 0.004, len(streak))
        streak[:, 1] = low[1] + (high[1] - low[1]) * height
    return sketch.with_noise(noise)


def grazing(rng: Generator, n: int) -> Sketch:
    """Shapes with soft edges that run into each other, leaving only a dip in density."""
    k, even = count(rng, 2, 6, n / 100), rng.random() < 0.4
    makers = (*pieces.SOLID, pieces.crescent, pieces.crescent, pieces.oval, pieces.oval)
    shapes = _pieces(rng, n, k, makers, even=even, density_ratio=1.6)
    gap = rng.uniform(2.2, 5)
    blur = gap * float(np.median([shape.spacing for shape in shapes])) * rng.uniform(0.2, 0.36)
    groups = packed(rng, shapes, gap)
    if even:
        return flat_sketch([_frayed(group, 3 * blur) for group in groups])
    return flat_sketch([group + blur * paths.scatter(rng, len(group)) for group in groups])


def _frayed(places: Places, reach: float) -> Places:
    """Push the outer points of an even shape outwards, so that it thins towards its edge."""
    offsets = places[:, None] - places[:: max(1, len(places) // 400)]
    nearness = np.exp(-(np.abs(offsets / (1.5 * reach)) ** 2))
    return places + 0.8 * (nearness * offsets).sum(axis=1) / (nearness.sum(axis=1) + 1e-9)


def bridged(rng: Generator, n: int) -> Sketch:
    """Shapes joined by thin chains of points."""
    k, even = count(rng, 2, 8, n / 70), rng.random() < 0.5
    makers = (*pieces.COMPACT, *pieces.COMPACT, pieces.cloud, pieces.cloud, pieces.band)
    shapes = _pieces(rng, n, k, makers, even=even, density_ratio=1.5)
    groups = packed(rng, shapes, rng.uniform(3, 7))
    step = float(np.median([shape.spacing for shape in shapes])) * rng.uniform(0.5, 1.1)
    for one in rng.permutation(k)[: count(rng, 1, k - 1)]:
        other, start, end = _nearest_shore(groups, one)
        shares = np.linspace(0, 1, int(abs(end - start) / step) + 3)[1:-1]
        chain = start + shares * (end - start) + 0.25 * step * paths.scatter(rng, len(shares))
        groups[one] = np.append(groups[one], chain[shares < 0.5])
        groups[other] = np.append(groups[other], chain[shares >= 0.5])
    return flat_sketch(groups)


def _nearest_shore(groups: list[Places], one: int) -> tuple[int, complex, complex]:
    """Return the group nearest to group `one`, and about the two ends of the shortest crossing."""

    def crossing(other: int) -> tuple[int, complex, complex]:
        start = end = groups[one].mean()
        for _ in range(3):
            end = groups[other][np.abs(groups[other] - start).argmin()]
            start = groups[one][np.abs(groups[one] - end).argmin()]
        return other, start, end

    crossings = [crossing(other) for other in range(len(groups)) if other != one]
    return min(crossings, key=lambda each: abs(each[2] - each[1]))


def necks(rng: Generator, n: int) -> Sketch:
    """Filled discs and diamonds that touch at a narrow neck."""
    k, even = count(rng, 2, 6, n / 90), rng.random() < 0.6
    radii = draws.spread(rng, k, pick(rng, [1, 1.5]))
    steps = (radii[1:] + radii[:-1]) * rng.uniform(0.98, 1.05) * 1j ** rng.integers(2, size=k - 1)
    outline = pieces.rounded_box(pick(rng, [2, rng.uniform(1, 2)]))
    groups = [
        centre + radius * pieces.filled(rng, outline, size, even).places
        for centre, radius, size in zip(
            np.append(0, steps.cumsum()), radii, draws.share_out(n, radii**2)
        )
    ]
    return flat_sketch(groups, paths.turn(rng))


def enclosed(rng: Generator, n: int) -> Sketch:
    """Compact clusters inside a ring, a frame or a bowl."""
    n_inside = count(rng, 1, 5, n / 70)
    n_wall = int(n * rng.uniform(0.35, 0.65))
    even, makers = rng.random() < 0.3, (*pieces.COMPACT, *[pieces.cloud] * 4)
    shapes = _pieces(rng, n - n_wall, n_inside, makers, even=even, density_ratio=2)
    inside = packed(rng, shapes, log_uniform(rng, 2.2, 6))
    everything = paths.columns(np.concatenate(inside))
    low, high = np.quantile(everything, [0.01, 0.99], axis=0)
    middle, half = (low + high) / 2, (high - low) / 2
    half = np.maximum(half, half.max() / 2)
    half *= np.quantile(np.linalg.norm((everything - middle) / half, axis=1), 0.98)
    width = half.mean() * log_uniform(rng, 0.02, 0.14)
    gap = max(shape.spacing for shape in shapes) * log_uniform(rng, 1.8, 7)
    half += gap + 2 * width
    bowl = paths.circle(rng.uniform(0.45, 0.85)) * paths.turn(rng)
    wall = pick(rng, [paths.circle(), paths.circle(), paths.polygon(4), bowl, bowl])
    wall = complex(*middle) + wall.real * half[0] + 1j * wall.imag * half[1]
    return flat_sketch([paths.trace(rng, wall, n_wall, 0 if even else gap, width), *inside])


def one_shape(rng: Generator, n: int) -> Sketch:
    """A single connected shape, such as a ring or a letter: one cluster."""
    maker = pick(rng, [*pieces.SOLID, pieces.stroke, pieces.stroke])
    return flat_sketch([maker(rng, n, rng.random() < 0.25).places], paths.turn(rng))
