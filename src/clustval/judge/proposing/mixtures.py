"""Proposals from mixtures, which find groups that overlap."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from clustval.judge.measuring.density_graph import GAUSSIAN_AXES, DensityGraph
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Form, Preprocessing
from clustval.judge.proposing.candidate import Family, Proposal
from clustval.runtime.arrays import Ints
from clustval.statistics.mixtures.em import fit_mixture, flat_background
from clustval.statistics.mixtures.gaussians import gaussians
from clustval.statistics.mixtures.latent_classes import NUMBER, LatentClasses
from clustval.statistics.mixtures.model import Components, Model

MAX_FULL_COMPONENTS, MAX_SIMPLE_COMPONENTS, FEW_COMPONENTS = 24, 10, 5
FEW_AXES = 3  # a second, smaller space, since full covariances on many axes need many rows
MAX_TIED_AXES, ROWS_PER_TIED_AXIS = 20, 8
MAX_CELLS = 2**19  # of the models that read every column
MAX_FLAG_CELLS = 2**22  # in many categories, neighbours say little and only latent classes serve
ROUNDS, QUICK_ROUNDS, TOLERANCE = 25, 6, 1e-3
LEAST_VARIANCE = 0.01  # of a column's, lest a class collapse onto a value that repeats


class Mixtures:
    """The models that suit one preprocessing of the sample."""

    def __init__(self, columns: Columns, preprocessing: Preprocessing, graph: DensityGraph) -> None:
        self.columns, self.preprocessing, self.graph = columns, preprocessing, graph
        self.n_tied_axes = min(MAX_TIED_AXES, max(1, graph.n_rows // ROWS_PER_TIED_AXIS))

    def from_starts(self, starts: dict[int, Ints]) -> Iterator[Proposal]:
        """Yield the fits that start from the k-means labels at each k."""
        for family, model in self._simple.items():
            is_costly = family is Family.FACTOR_MIXTURE
            for k in range(2, (FEW_COMPONENTS if is_costly else MAX_SIMPLE_COMPONENTS) + 1):
                if k in starts:
                    yield Proposal(_fitted(model, starts[k]), family)
        for n_axes, (model, background) in self._full.items():
            most = min(MAX_FULL_COMPONENTS, max(3, self.graph.n_rows / (10 + 4 * n_axes)))
            if ks := [k for k in starts if k <= most]:
                fits = [_fitted(model, starts[k], background) for k in ks if k <= FEW_COMPONENTS]
                fits += islice(_descent(model, starts[ks[-1]], background), ks[-1] - ks[0] + 1)
                yield from (Proposal(labels, Family.MIXTURE) for labels in fits)

    def tied(self, start: Ints) -> Proposal:
        return Proposal(_fitted(self._simple[Family.TIED_MIXTURE], start), Family.TIED_MIXTURE)

    def refitted(self, labels: Ints) -> Iterator[Proposal]:
        """Yield what the models make of a leader, in a few rounds."""
        if labels.max() >= 4 * MAX_FULL_COMPONENTS:
            return
        model, background = self._full[max(self._full)]
        yield Proposal(_fitted(model, labels, background, 2 * QUICK_ROUNDS), Family.MIXTURE)
        for family, model in self._simple.items():
            if family is not Family.FACTOR_MIXTURE or labels.max() < FEW_COMPONENTS:
                yield Proposal(_fitted(model, labels, rounds=QUICK_ROUNDS), family)

    @cached_property
    def _full(self) -> dict[int, tuple[Model, float]]:
        """By their number of axes. A flat background takes the strays."""
        most = min(self.graph.n_axes, GAUSSIAN_AXES)
        counts = [FEW_AXES, most] if most > FEW_AXES + 1 else [most]
        spaces = {count: self.graph.values[:, :count] for count in counts}
        return {
            count: (gaussians(values, "full", shrink=True), flat_background(values))
            for count, values in spaces.items()
        }

    @cached_property
    def _simple(self) -> dict[Family, Model]:
        """The models with few parameters."""
        columns, used = self.columns, self.preprocessing.used
        axes = self.graph.values[:, : self.n_tied_axes]
        models: dict[Family, Model] = {Family.TIED_MIXTURE: gaussians(axes, "tied", ridge=1e-6)}
        is_flag, n_cells = columns.is_flag[used], len(used) * self.graph.n_rows
        has_columns = self.preprocessing.form is not Form.DIRECTIONS and len(used) >= FEW_AXES
        if not has_columns or n_cells > (MAX_FLAG_CELLS if is_flag.mean() > 0.5 else MAX_CELLS):
            return models
        values = self.preprocessing.scaled(columns.values)
        values[:, is_flag] = values[:, is_flag] > 0
        values[:, ~is_flag] /= np.abs(values[:, ~is_flag]).max(axis=0).clip(min=1e-300)
        floors = values.var(axis=0) * np.where(columns.is_coarse[used], 10, 1) * LEAST_VARIANCE
        floors += 1e-12
        if n_cells <= MAX_CELLS:
            models[Family.FACTOR_MIXTURE] = gaussians(values, "factor", ridge=floors)
        models[Family.LATENT_CLASSES] = LatentClasses(
            values,
            np.where(is_flag, columns.sources[used], NUMBER),
            gaps=None if columns.gaps is None else columns.gaps[:, used],
            floor=floors,
        )
        return models


def _fitted(model: Model, start: Ints, background: float = -np.inf, rounds: int = ROUNDS) -> Ints:
    return fit_mixture(model, start, rounds=rounds, tol=TOLERANCE, background=background).labels


def _descent(model: Model, start: Ints, background: float) -> Iterator[Ints]:
    """Yield the labels at each k down to 2, merging as Runnalls (2007) does."""
    for k in range(start.max() + 1, 1, -1):
        rounds = QUICK_ROUNDS if k > MAX_SIMPLE_COMPONENTS else ROUNDS
        fit = fit_mixture(model, start, rounds=rounds, tol=TOLERANCE / 3, background=background)
        yield fit.labels
        kept, lost = _cheapest_merge(fit.components)
        fit.shares[kept] += fit.shares[lost]
        start = np.delete(fit.shares, lost, axis=0)


def _cheapest_merge(components: Components) -> tuple[int, int]:
    sizes, means, covs = components[:3]
    a, b = np.triu_indices(len(sizes), 1)
    total = sizes[a] + sizes[b]
    share, step = (sizes[a] / total)[:, None, None], means[a] - means[b]
    spread = share * (1 - share) * step[:, :, None] * step[:, None, :]
    merged = share * covs[a] + (1 - share) * covs[b] + spread
    own = sizes * np.linalg.slogdet(covs)[1]
    cheapest = (total * np.linalg.slogdet(merged)[1] - own[a] - own[b]).argmin()
    return int(a[cheapest]), int(b[cheapest])
