"""Quick Gaussian mixtures on a landscape's main axes, beside a flat background for strays."""

from collections.abc import Iterator

import numpy as np

from clustval.judge.measuring import gaussian_kernels as kernels
from clustval.runtime.arrays import Floats, Ints

BACKGROUND_SHARE = 0.01


class Mixture:
    """A mixture that starts from labels, and can lose one component at a time."""

    def __init__(self, values: Floats, labels: Ints) -> None:
        self.columns = np.ascontiguousarray(values.T)
        self.labels = labels.copy()
        self.shares = np.equal.outer(np.unique(labels), labels).astype(np.float64)
        volume = np.log(np.ptp(values, axis=0) + 1e-9).sum()
        self.background = float(np.log(BACKGROUND_SHARE) - volume)

    def fit(self, rounds: int) -> Ints:
        """Run up to this many rounds of expectation-maximisation, and return the labels."""
        k, g = len(self.shares), len(self.columns)
        self.parameters = np.empty(k), np.empty((k, g)), np.empty((k, g, g))
        likelihood = -np.inf
        for _ in range(rounds):
            kernels.maximise(self.columns, self.shares, *self.parameters)
            previous, likelihood = (
                likelihood,
                kernels.expect(
                    self.columns, *self.parameters, self.background, self.shares, self.labels
                ),
            )
            if likelihood - previous < 3e-4:
                break
        return self.labels.copy()

    def descend(self) -> Iterator[Ints]:
        """Yield the labels at each k down to 2, merging as Runnalls (2007) does."""
        while len(self.shares) > 2:
            yield self.fit(rounds=6 if len(self.shares) > 10 else 25)
            kept, lost = self._cheapest_merge()
            self.shares[kept] += self.shares[lost]
            self.shares = np.delete(self.shares, lost, axis=0)
        yield self.fit(rounds=25)

    def _cheapest_merge(self) -> tuple[int, int]:
        sizes, means, covs = self.parameters
        a, b = np.triu_indices(len(sizes), 1)
        total = sizes[a] + sizes[b]
        share, step = (sizes[a] / total)[:, None, None], means[a] - means[b]
        spread = share * (1 - share) * step[:, :, None] * step[:, None, :]
        merged = share * covs[a] + (1 - share) * covs[b] + spread
        own = sizes * np.linalg.slogdet(covs)[1]
        cheapest = (total * np.linalg.slogdet(merged)[1] - own[a] - own[b]).argmin()
        return int(a[cheapest]), int(b[cheapest])
