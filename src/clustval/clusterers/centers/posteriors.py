"""A fitted mixture as a soft partition."""

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.memberships import LazyMemberships
from clustval.data.partition import Partition
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.mixtures.em import Fit


class Posteriors(LazyMemberships):
    """Each row's probability of coming from each component of a mixture."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit

    @property
    def shape(self) -> tuple[int, int]:
        return self.fit.model.n_rows, self.fit.k

    def __getitem__(self, rows: Ints | slice) -> Floats:
        chosen = np.arange(*rows.indices(self.shape[0])) if isinstance(rows, slice) else rows
        shares = np.empty((len(chosen), self.fit.k))
        for part in self.fit.model.parts(len(chosen), self.fit.k):
            shares[part] = self.fit.shares_of(chosen[part]).T
        return shares


def soft_partition(data: Dataset, fit: Fit, n_numbers: int, centers: Floats | None) -> Partition:
    """Return the fit with its likelihood, of which `n_numbers` columns are densities."""
    shift = -fit.model.total * n_numbers * float(np.log(data.points.unit))
    info = {"log_likelihood": fit.log_likelihood + shift, "bic": fit.bic - 2 * shift}
    return Partition(fit.labels, memberships=Posteriors(fit), centers=centers, info=info)
