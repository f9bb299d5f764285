"""Single clusters in the plane, from which scenes are put together. Each has a radius near 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from clustval.datasets import paths
from clustval.datasets.draws import count, log_uniform, pick
from clustval.datasets.paths import Places
from clustval.runtime.arrays import Floats

# Negative inside a shape, and growing outwards.
Outline = Callable[[Places], Floats]

# Every shape lies within this distance of the origin along each axis.
REACH = 1.35
# The spacing of the lattice that measures a shape's area.
PROBE = 0.07


@dataclass(frozen=True)
class Piece:
    """A cluster's points, those that others must keep clear of, and the size of its own holes."""

    places: Places
    body: Places
    spacing: float

    def times(self, factor: complex) -> "Piece":
        """Return the piece scaled and rotated."""
        return Piece(self.places * factor, self.body * factor, self.spacing * abs(factor))


def filled(rng: Generator, outline: Outline, n: int, even: bool) -> Piece:
    """Fill a shape with points: at random, or on a shaken lattice as a person would dot it."""
    area = PROBE**2 * np.sum(outline(_lattice(rng, PROBE, shake=0.3)) < 0)
    spacing = float(np.sqrt(area / n))
    if even:
        candidates = _lattice(rng, spacing, shake=rng.uniform(0.03, 0.25))
    else:
        across, up = rng.uniform(-REACH, REACH, (2, int((2 * REACH / spacing) ** 2)))
        candidates = across + 1j * up
    places = candidates[np.argsort(outline(candidates))[:n]]
    return Piece(places, places, spacing * (0.75 if even else 1))


def _lattice(rng: Generator, spacing: float, shake: float) -> Places:
    stagger, row_height = pick(rng, [(0, 1), (0.5, 0.866)])
    side = np.ceil(1.2 * REACH / spacing)
    across, up = np.mgrid[-side : side + 1, -side : side + 1].reshape(2, -1)
    nodes = (across + stagger * (up % 2) + 1j * row_height * up) / row_height**0.5
    return spacing * (nodes + shake * paths.scatter(rng, len(nodes)))


def rounded_box(power: float, height: float = 1) -> Outline:
    """Return a diamond for a power of 1, an ellipse for 2, and nearly a box for a large one."""
    return lambda z: (np.abs(z.real) ** power + np.abs(z.imag / height) ** power) ** (1 / power) - 1


def oval(rng: Generator, n: int, even: bool) -> Piece:
    return filled(rng, rounded_box(2, pick(rng, [1, rng.uniform(0.4, 1)])), n, even)


def box(rng: Generator, n: int, even: bool) -> Piece:
    height = pick(rng, [1, log_uniform(rng, max(0.15, min(1, 12 / n)), 1)])
    return filled(rng, rounded_box(30, height), n, even)


def polygon(rng: Generator, n: int, even: bool) -> Piece:
    sides = count(rng, 3, 6)
    normals = np.exp(2j * np.pi * (np.arange(sides) + rng.uniform(-0.06, 0.06, sides)) / sides)
    inradius = np.cos(np.pi / sides)
    return filled(rng, lambda z: np.outer(z, normals).real.max(axis=1) - inradius, n, even)


def pebble(rng: Generator, n: int, even: bool) -> Piece:
    """A disc with a wobbly edge."""
    waves = np.arange(2, 5)
    heights = paths.scatter(rng, 3) * 0.2 / waves

    def outline(z: Places) -> Floats:
        radius = np.exp((np.exp(1j * np.outer(np.angle(z), waves)) * heights).real.sum(axis=1))
        return np.abs(z) - 0.85 * radius

    return filled(rng, outline, n, even)


def crescent(rng: Generator, n: int, even: bool) -> Piece:
    bite, radius = rng.uniform(0.55, 0.9), rng.uniform(0.7, 0.95)
    return filled(rng, lambda z: np.maximum(abs(z) - 1, radius - abs(z - bite)), n, even)


def band(rng: Generator, n: int, even: bool) -> Piece:
    """A thick stroke, at least two or three points wide."""
    path = paths.any_drawing(rng)
    least = (2 if even else 4.5) * paths.length(path) / n
    if least > 0.22:
        return oval(rng, n, even)
    half_width = max(least, rng.uniform(0.08, 0.22))
    return filled(rng, lambda z: paths.distance(path, z) - half_width, n, even)


def stroke(rng: Generator, n: int, even: bool) -> Piece:
    """A thin line."""
    path = paths.any_drawing(rng)
    step = paths.length(path) / n
    if step > 0.12:
        return cloud(rng, n, even)
    width = log_uniform(rng, 0.008, 0.07)
    spacing = max(step * (1.5 if even else 3.5), (4 * width * step) ** 0.5)
    places = paths.trace(rng, path, n, gap=0 if even else 3 * spacing, width=width)
    return Piece(places, places, spacing)


def cloud(rng: Generator, n: int, even: bool) -> Piece:
    """A Gaussian, whose thin fringe may run into its neighbours."""
    height = pick(rng, [1, 1, log_uniform(rng, 0.2, 1)])
    standard = paths.scatter(rng, n)
    places = (standard.real + 1j * height * standard.imag) / 2.3
    return Piece(places, places[np.abs(standard) < 2.4], 2 * (height / n) ** 0.5)


def tapered(rng: Generator, n: int, even: bool) -> Piece:
    """A box or an oval that thins out towards one side."""
    piece = pick(rng, [box, oval])(rng, n, even)
    rate = rng.uniform(0.4, 0.9)
    places = np.expm1(rate * piece.places.real) / rate + 1j * piece.places.imag
    return Piece(places, places, piece.spacing * 1.25)


def trail(rng: Generator, n: int, even: bool) -> Piece:
    """The blurred track of a random walk that drifts."""
    steps = paths.scatter(rng, 24) + rng.uniform(0.5, 1.2)
    corners = np.cumsum(steps) - np.cumsum(steps).mean()
    path = paths.through(corners / np.abs(corners).max())
    width = max(0.07, 4 * paths.length(path) / n)
    places = paths.trace(rng, path, n, gap=0, width=min(width, 0.3))
    return Piece(places, places, (1.5 / n) ** 0.5)


Maker = Callable[[Generator, int, bool], Piece]

COMPACT: tuple[Maker, ...] = (oval, oval, pebble, box, polygon)
SOLID: tuple[Maker, ...] = (*COMPACT, box, tapered, crescent, band, band, band, band, band)
ANY: tuple[Maker, ...] = (*SOLID, cloud, cloud, cloud, cloud, stroke, stroke, stroke, trail)
