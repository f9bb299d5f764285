"""Random line drawings in the plane.

A place is a complex number, and a path is an array of segments: a row for each, with its two ends.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from clustval.datasets.draws import count, pick
from clustval.runtime.arrays import Floats

Places = Floats
Path = Floats


def through(corners: Places) -> Path:
    return np.column_stack([corners[:-1], corners[1:]])


def length(path: Path) -> float:
    return float(np.abs(path[:, 1] - path[:, 0]).sum())


def columns(places: Places) -> Floats:
    return np.column_stack([places.real, places.imag])


def scatter(rng: Generator, n: int) -> Places:
    """Return a round Gaussian cloud, of unit deviation along each axis."""
    return rng.normal(size=n) + 1j * rng.normal(size=n)


def turn(rng: Generator) -> complex:
    """Return a factor that rotates by a random angle."""
    return complex(np.exp(2j * np.pi * rng.random()))


def distance(path: Path, places: Places) -> Floats:
    """Return how far each place is from the path."""
    nearest = np.full(len(places), np.inf)
    for start, end in path:
        along = np.clip(((places - start) / (end - start)).real, 0, 1)
        np.minimum(nearest, np.abs(places - start - along * (end - start)), out=nearest)
    return nearest


def trace(rng: Generator, path: Path, n: int, gap: float, width: float) -> Places:
    """Return points along a path, blurred by a standard deviation of `width`.

    They fall at random where that leaves no break near the size of `gap`, the distance to the
    next cluster. Otherwise they are evenly spaced.
    """
    longest_break = length(path) / n * np.log(n)
    if longest_break < 0.6 * gap and rng.random() < 0.75:
        shares = rng.random(n)
    else:
        shares = (np.arange(n) + 0.5 + rng.uniform(-0.5, 0.5, n) * rng.random()) / n
    lengths = np.abs(path[:, 1] - path[:, 0])
    segment, along = np.divmod(
        np.interp(shares, np.append(0, lengths.cumsum() / lengths.sum()), np.arange(len(path) + 1)),
        1,
    )
    start, end = path[np.minimum(segment.astype(np.int64), len(path) - 1)].T
    if rng.random() < 0.7:
        blur = scatter(rng, n)
    else:
        blur = 1j * (end - start) / np.abs(end - start) * rng.uniform(-1.9, 1.9, n)
    return start + along * (end - start) + width * blur


def circle(share: float = 1, segments: int = 48) -> Path:
    """Return a share of the unit circle, with its middle at 1."""
    return through(np.exp(1j * np.pi * share * np.linspace(-1, 1, segments + 1)))


def polygon(sides: int) -> Path:
    """Return a regular polygon whose sides touch the unit circle."""
    return circle(segments=sides) * np.exp(1j * np.pi / sides) / np.cos(np.pi / sides)


def line(rng: Generator) -> Path:
    return through(np.array([-1, 1], dtype=complex))


def arc(rng: Generator) -> Path:
    return circle(rng.uniform(0.25, 0.8), 16)


def loop(rng: Generator) -> Path:
    outline = pick(rng, [circle(1, 28), circle(1, 28), polygon(4), polygon(count(rng, 3, 6))])
    return outline.real + 1j * outline.imag * pick(rng, [1, rng.uniform(0.5, 1)])


def zigzag(rng: Generator) -> Path:
    corners = np.arange(count(rng, 3, 7))
    return through(corners + 1j * (corners % 2) * rng.uniform(0.6, 2))


def wave(rng: Generator) -> Path:
    angles = np.linspace(0, rng.uniform(4, 12), 25) + rng.uniform(0, 6)
    return through(angles + 1j * rng.uniform(0.7, 2.5) * np.sin(angles))


def scrawl(rng: Generator) -> Path:
    """A freehand stroke, whose bend changes smoothly."""
    bends = np.interp(np.arange(20), np.linspace(0, 19, 4), rng.normal(0, 0.22, 4))
    return through(np.cumsum(np.exp(1j * np.cumsum(bends))))


def letter(rng: Generator) -> Path:
    """Joined strokes on a small grid, as in L, T, U, E or a piece of a maze."""
    wide, high = rng.integers(2, 5, 2)
    visited = [0j]
    segments: list[tuple[complex, complex]] = []
    for _ in range(count(rng, 3, 10)):
        steps = [
            (start, end)
            for start in visited
            for end in (start + 1, start - 1, start + 1j, start - 1j)
            if end not in visited and 0 <= end.real < wide and 0 <= end.imag < high
        ]
        if steps:
            onward = [step for step in steps if step[0] == visited[-1]]
            segments.append(pick(rng, onward if onward and rng.random() < 0.7 else steps))
            visited.append(segments[-1][1])
    return np.array(segments)


def fork(rng: Generator) -> Path:
    arms = count(rng, 3, 5)
    tips = np.exp(2j * np.pi * (np.arange(arms) + rng.uniform(-0.2, 0.2, arms)) / arms)
    return np.column_stack([np.zeros(arms), tips * rng.uniform(0.6, 1, arms)])


DRAWINGS: tuple[Callable[[Generator], Path], ...] = (
    *(line, line, arc, arc, loop, loop, letter, letter),
    *(zigzag, wave, scrawl, fork),
)


def any_drawing(rng: Generator) -> Path:
    """Return a random path, centred and scaled to reach the unit circle."""
    path = pick(rng, DRAWINGS)(rng)
    path = path - complex(path.real.min() + path.real.max(), path.imag.min() + path.imag.max()) / 2
    return path / np.abs(path).max()
