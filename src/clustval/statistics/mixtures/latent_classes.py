"""Latent classes: within a class the columns are independent, each a Gaussian or a category."""

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.statistics.mixtures.kernels import LEAST_SIZE, LOG_TWO_PI
from clustval.statistics.mixtures.model import Components, Model

NUMBER = -1
_TRACE = 1e-12  # rows' worth of a column's overall moments, for a class with only gaps there


class LatentClasses(Model):
    """`sources` has, for each column, NUMBER or the category of which it indicates one level.

    Rows that have none of a category's indicators set are in one further level, so a yes/no answer
    needs one column. Cells under `gaps` are left out of the likelihood. No variance is less than
    its column's `floor`. Each class gets `smoothing` more rows, with the levels' overall shares.

    The components' means are those of the given columns: for an indicator, the level's chance.
    Their covariances are the variances of the numbers.
    """

    def __init__(
        self,
        values: Floats,
        sources: Ints | None = None,
        *,
        gaps: Bools | None = None,
        weights: Floats | None = None,
        floor: Floats | float = 1e-6,
        smoothing: float = 1.0,
    ) -> None:
        n, d = values.shape
        super().__init__(n, weights)
        sources = np.full(d, NUMBER) if sources is None else sources
        seen = np.ones((d, n), bool) if gaps is None else ~gaps.T
        self.d, self.numbers = d, np.flatnonzero(sources == NUMBER)
        self.floor = (np.zeros(d) + floor)[self.numbers]
        self._read_numbers(values.T[self.numbers], seen[self.numbers])
        self._read_levels(values.T, seen, sources, smoothing)
        self.n_features = len(self.features(slice(0)))

    def _read_numbers(self, columns: Floats, seen: Bools) -> None:
        """`columns` is a copy, which is centred in place."""
        self.columns = columns = np.ascontiguousarray(columns, np.float64)
        columns[~seen] = 0.0
        counts = np.einsum("dn,n->d", seen, self.weights) + LEAST_SIZE
        self.center = np.einsum("dn,n->d", columns, self.weights) / counts
        columns -= self.center[:, None]
        columns[~seen] = 0.0
        self.variances = np.einsum("dn,dn,n->d", columns, columns, self.weights) / counts
        self.gapped = np.flatnonzero(~seen.all(axis=1))
        self.seen = seen[self.gapped]
        # The feature that counts each number's rows: the line of ones, or its own line of `seen`.
        self.counters = np.zeros(len(columns), np.int64)
        self.counters[self.gapped] = 1 + np.arange(len(self.gapped))

    def _read_levels(self, columns: Floats, seen: Bools, sources: Ints, smoothing: float) -> None:
        levels, lengths = [np.empty((0, self.n_rows), bool)], []
        origins: list[int] = []
        for source in np.unique(sources[sources != NUMBER]):
            own = np.flatnonzero(sources == source)
            answered = seen[own].all(axis=0)
            given = (columns[own] > 0.5) & answered
            lines = np.vstack([given, answered & ~given.any(axis=0)])
            used = lines.any(axis=1)
            if used.any():
                levels.append(lines[used])
                origins.extend(np.append(own, -1)[used])
                lengths.append(used.sum())
        self.levels, self.origins = np.vstack(levels), np.array(origins, np.int64)
        self.lengths = np.array(lengths, np.int64)
        self.firsts = np.cumsum(self.lengths) - self.lengths
        counts = np.einsum("dn,n->d", self.levels, self.weights)
        # A level that only held-out rows have keeps a chance.
        counts[counts == 0] = 0.5
        self.prior = smoothing * self._within_categories(counts) + LEAST_SIZE

    def features(self, rows: slice) -> Floats:
        columns = self.columns[:, rows]
        ones = np.ones((1, columns.shape[1]))
        return np.concatenate(
            [ones, self.seen[:, rows], columns, columns * columns, self.levels[:, rows]]
        )

    def n_parameters(self, k: int) -> int:
        return k * (2 * len(self.numbers) + len(self.levels) - len(self.lengths) + 1) - 1

    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        p, first = len(self.numbers), 1 + len(self.gapped)
        linear, square = slice(first, first + p), slice(first + p, first + 2 * p)
        sizes, coefficients = sums[:, 0] + LEAST_SIZE, np.empty_like(sums)
        coefficients[:, 0] = np.log(sizes / self.total)
        all_means, variances = np.zeros((len(sums), self.d + 1)), np.empty((len(sums), 0))
        if p:
            counts = sums[:, self.counters] + _TRACE
            means = sums[:, linear] / counts
            squares = (sums[:, square] + _TRACE * self.variances) / counts
            variances = np.maximum(squares - means * means, self.floor)
            coefficients[:, linear] = slopes = means / variances
            coefficients[:, square] = -0.5 / variances
            heights = -(np.log(variances) + slopes * means + LOG_TWO_PI) / 2
            coefficients[:, 0] += heights @ (self.counters == 0)
            coefficients[:, 1:first] = heights[:, self.gapped]
            all_means[:, self.numbers] = means + self.center
        if len(self.levels):
            chances = self._within_categories(sums[:, square.stop :] + self.prior)
            coefficients[:, square.stop :] = np.log(chances)
            all_means[:, self.origins] = chances
        return Components(sizes, all_means[:, :-1], variances, coefficients)

    def _within_categories(self, counts: Floats) -> Floats:
        return counts / np.add.reduceat(counts, self.firsts, axis=-1).repeat(self.lengths, axis=-1)
