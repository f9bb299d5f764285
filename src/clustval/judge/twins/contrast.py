"""How much more clustered the sample is than its twins."""

from typing import Any

import numpy as np

from clustval.clusterers.centers.lloyd import Means, lloyd, plus_plus_seeds
from clustval.data.dataset import Dataset
from clustval.geometry.neighbors.graph import NeighborGraph, nearest_rows, neighbor_graph
from clustval.judge.measuring.density_graph import DensityGraph, principal_axes
from clustval.judge.measuring.frame import plain_dataset, row_keys
from clustval.judge.preparing.columns import WILD_SHARE, Columns
from clustval.judge.preparing.preprocessing import Form, Preprocessing
from clustval.judge.preparing.relations import Relations
from clustval.judge.preparing.relevance import dips
from clustval.judge.twins.copula import Copula
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings

N_TWINS = 6
MAX_ROWS = 1000  # more would only make small departures from the twins significant
MAX_SOURCES = 100  # a wider table is stood for by its main axes
STANDING_AXES, KEPT_AXES, WHITENED_AXES = 24, 12, 5
KS, WHITENED_KS, STARTS = (2, 3, 5, 8), (2, 4, 8), 2
NEIGHBORS = 5
SURE_DIP = 1.2  # times that of chance. A flat column mistaken for two modes would look grouped.
LEAST_ERROR = 0.3  # over the root of the rows, since a few twins can agree by chance
BORDER = 0.15  # of the way between two centres, on each side of the middle


class TwinSource:
    """Some rows of the sample under one preprocessing, and what makes twins of them.

    Each `draw` has other twins and, as far as the sample reaches, other rows.
    """

    def __init__(
        self, columns: Columns, preprocessing: Preprocessing, graph: DensityGraph, draw: int = 0
    ) -> None:
        self.rows = (draw * MAX_ROWS + np.arange(min(MAX_ROWS, graph.n_rows))) % graph.n_rows
        self.draw = draw
        preprocessing = preprocessing.unwhitened  # it was fitted to these rows, and not to a twin's
        n_sources = len(np.unique(columns.sources[preprocessing.used]))
        has_directions = preprocessing.form is Form.DIRECTIONS
        if n_sources > MAX_SOURCES or has_directions:
            columns = Columns.of_numbers(graph.values[:, :STANDING_AXES])
            plain = Preprocessing.plain(columns)
            preprocessing = plain.directions(columns) if has_directions else plain
        self.few, self.settings = columns.take(self.rows), graph.data.settings
        self.relations = Relations.among(self.few, preprocessing.used)
        if not self.relations.shares:
            kept = np.flatnonzero(~np.isin(preprocessing.used, self.relations.products))
            preprocessing = preprocessing.subset(kept)
        self.preprocessing = preprocessing
        self.depths = dips(columns, preprocessing.used, self.relations.shares)
        modal = preprocessing.used[self.depths > SURE_DIP]
        self.copula = Copula(self.few, preprocessing, modal, graph.values[self.rows, 0])

    def tables(self, n_twins: int) -> list[Floats]:
        """Return the prepared rows, and then so many twins."""
        few, rng = self.few, self.settings.rng(self.draw, 1)
        drawn = (self.relations.imposed(self.copula.draw(rng), few.values) for _ in range(n_twins))
        tables = [few.values, *drawn]
        return _tamed([self.preprocessing.apply(few.blurred(each, rng)) for each in tables])


class TwinContrast:
    """The sample's departures from its twins, under one preprocessing."""

    def __init__(
        self, columns: Columns, preprocessing: Preprocessing, graph: DensityGraph, draw: int
    ) -> None:
        settings, source = graph.data.settings, TwinSource(columns, preprocessing, graph, draw)
        few, preprocessing, used = source.few, source.preprocessing, source.preprocessing.used
        relations, copula, depths = source.relations, source.copula, source.depths
        self._rows, (own, *twins) = source.rows, source.tables(N_TWINS)
        self._near_own, self._near_twins = _nearest(own, twins, settings)
        ours, theirs = (
            np.log(each.distances.mean(axis=1) + 1e-9)
            for each in (self._near_own, self._near_twins)
        )
        self._features: dict[str, Any] = _departures(own, twins, settings) | {
            "twins' reach": theirs.mean() - ours.mean(),
            "twins' spread of reach": theirs.std() - ours.std(),
            "has shares": bool(relations.shares),
            "has products": bool(relations.products),
            "hidden correlation": copula.strength,
            "hidden correlation of items": copula.strength * few.is_coarse[used].mean(),
            "deepest dip": depths.max(),
            "share with modes": np.mean(depths > 1),
            "log distinct rows": np.log(len(np.unique(row_keys(preprocessing.scaled(few.values))))),
            "share of gaps": 0.0 if few.gaps is None else few.gaps[:, used].mean(),
        }

    def features(self, labels: Ints) -> dict[str, float]:
        """Add how much more often the twins' rows fall between these clusters."""
        labels = labels[self._rows]
        ours, theirs = (
            np.log(np.mean(labels[rows] != labels[rows[:, :1]]) + 1 / len(self._near_own.rows))
            for rows, _ in (self._near_own, self._near_twins)
        )
        return self._features | {"twins' share between clusters": float(theirs - ours)}


def _tamed(tables: list[Floats]) -> list[Floats]:
    """Clip all to the range of the first's usual values, or k-means would chase single rows."""
    limits = np.quantile(tables[0], [WILD_SHARE, 1 - WILD_SHARE], axis=0)
    middle, unit = tables[0].mean(axis=0), np.ptp(limits, axis=0).max() or 1.0
    return [(each.clip(*limits) - middle) / unit for each in tables]


def _departures(own: Floats, twins: list[Floats], settings: Settings) -> dict[str, float]:
    """Return by how much the twins exceed the sample, plainly and in their deviations."""
    ours, *theirs = (grouping(each, settings) for each in (own, *twins))
    table = np.array([list(each.values()) for each in theirs])
    excess = table.mean(axis=0) - list(ours.values())
    errors = np.hypot(table.std(axis=0, ddof=1), LEAST_ERROR / np.sqrt(len(own)))
    features = {name: ours[name] for name in ("main axis kurtosis", "border share 2")}
    for form, values in (("", excess), (" in deviations", excess / errors)):
        features |= {f"twins' {name}{form}": value for name, value in zip(ours, values)}
        for kind in ("unexplained", "whitened unexplained", "border share"):
            of_kind = values[[name.startswith(kind) for name in ours]]
            features[f"twins' greatest {kind}{form}"] = of_kind.max()
            features[f"twins' mean {kind}{form}"] = of_kind.mean()
    return features


def grouping(values: Floats, settings: Settings) -> dict[str, float]:
    """Measure how little k-means leaves unexplained, and how empty its borders are."""
    centered = values - values.mean(axis=0) + settings.rng().normal(0, 1e-6, values.shape)
    axes = centered @ principal_axes(centered)[:, :KEPT_AXES]
    main = axes[:, :WHITENED_AXES] / (axes[:, :WHITENED_AXES].std(axis=0) + 0.01 * axes[:, 0].std())
    radii = np.square(main).sum(axis=1)
    found = {"radial kurtosis": np.log(np.mean(radii**2))}
    first = (axes[:, 0] - axes[:, 0].mean()) / axes[:, 0].std()
    # Less the squared skew, it is least for two points, whatever their weights (Pearson 1916).
    found["main axis kurtosis"] = np.log(np.mean(first**4) - np.mean(first**3) ** 2)
    for prefix, space, ks in (("", axes, KS), ("whitened ", main, WHITENED_KS)):
        data = plain_dataset(space, settings)
        for k in ks:
            fit = _best_fit(data, min(k, len(data) // 2))
            found[f"{prefix}unexplained {k}"] = np.log(fit.cost / np.square(space).sum() + 1e-6)
            if not prefix:
                found[f"border share {k}"] = _border_share(space, fit)
    return found


def _best_fit(data: Dataset, k: int) -> Means:
    seeds = (plus_plus_seeds(data, k, data.settings.rng(k, start)) for start in range(STARTS))
    return min((lloyd(data, each, 20, 5e-3) for each in seeds), key=lambda fit: fit.cost)


def _border_share(values: Floats, fit: Means) -> float:
    """Return the root of the share of rows near the middle between two centres."""
    products = fit.centers @ fit.centers.T
    squares = products.diagonal()
    costs = squares - 2 * values @ fit.centers.T
    excess = costs - costs[np.arange(len(costs)), fit.labels, None]
    apart = (squares + squares[:, None] - 2 * products)[fit.labels]
    excess[np.arange(len(costs)), fit.labels] = np.inf
    return float(np.sqrt((excess < 2 * BORDER * apart).any(axis=1).mean()))


def _nearest(
    own: Floats, twins: list[Floats], settings: Settings
) -> tuple[NeighborGraph, NeighborGraph]:
    """Return the sample's rows that are nearest to its own, and to some of the twins'."""
    axes = principal_axes(own - own.mean(axis=0))[:, :KEPT_AXES]
    anchors = plain_dataset(own @ axes, settings)
    pooled = np.vstack([each[: MAX_ROWS // 4] for each in twins])
    queries = plain_dataset(pooled @ axes, settings).points
    return neighbor_graph(anchors, NEIGHBORS), nearest_rows(anchors, queries, NEIGHBORS)
