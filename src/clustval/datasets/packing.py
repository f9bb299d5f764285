"""Pack shapes closely, so that they interlock and small ones settle in the hollows of large."""

import numpy as np
from numpy.random import Generator

from clustval.datasets import paths
from clustval.datasets.paths import Places
from clustval.datasets.pieces import Piece
from clustval.runtime.arrays import Floats, Ints

PIXELS_ACROSS = 100


def packed(rng: Generator, pieces: list[Piece], gap: float) -> list[Places]:
    """Move the pieces together until they are `gap` times their own spacing apart."""
    radii = np.array([np.abs(piece.body).max() + gap * piece.spacing / 2 for piece in pieces])
    pixel = 2 * float(np.linalg.norm(radii)) / PIXELS_ACROSS
    aspect = 4 ** rng.random() ** 2
    taken = np.empty((0, 2), dtype=np.int64)
    placed: list[Places] = []
    for index in np.argsort(-radii):
        piece = pieces[index]
        footprint = _footprint(piece.body / pixel, gap * piece.spacing / 2 / pixel)
        shift = _best_shift(rng, taken, footprint, aspect) if placed else np.zeros(2, np.int64)
        taken = np.vstack([taken, footprint + shift])
        placed.append(piece.places + complex(*shift) * pixel)
    return placed


def _footprint(body: Places, margin: float) -> Ints:
    """Return the pixels within `margin` of the body."""
    reach = int(margin) + 1
    offsets = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
    offsets = offsets[np.hypot(*offsets.T) <= max(margin, 1)]
    pixels = _distinct(np.round(paths.columns(body)).astype(np.int64))
    return _distinct((pixels[:, None] + offsets).reshape(-1, 2))


def _image(pixels: Ints) -> Floats:
    """Return the smallest picture that holds the pixels."""
    across, up = (pixels - pixels.min(axis=0)).T
    image = np.zeros((across.max() + 1, up.max() + 1))
    image[across, up] = 1
    return image


def _distinct(pixels: Ints) -> Ints:
    return np.argwhere(_image(pixels)) + pixels.min(axis=0)


def _best_shift(rng: Generator, taken: Ints, footprint: Ints, aspect: float) -> Ints:
    """Return the shift that brings the footprint nearest the middle without any overlap."""
    scene, shape = _image(taken), _image(footprint)
    # One convolution counts the overlap at every shift. The padding always has room.
    size = [(a + b) // 16 * 16 + 16 for a, b in zip(scene.shape, shape.shape)]
    spectrum = np.fft.rfft2(scene, size) * np.fft.rfft2(shape[::-1, ::-1], size)
    free = np.argwhere(np.fft.irfft2(spectrum, size) < 0.5)
    shifts = free + taken.min(axis=0) - footprint.max(axis=0)
    target = taken.mean(axis=0) + rng.normal(0, 0.3, 2) * taken.std(axis=0)
    misses = (shifts + footprint.mean(axis=0) - target) / [aspect, 1]
    return shifts[np.hypot(*misses.T).argmin()]
