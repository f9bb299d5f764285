"""Neighbour graphs with lists of any length, for the clusterers that work on them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.geometry.neighbors.graph import NeighborGraph, neighbor_blocks, neighbor_graph
from clustval.geometry.neighbors.search import NeighborSearch, in_metric, search_order
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.geometry.tags import Tags
from clustval.geometry.union_find import components
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.ranges import require_whole

MAX_TIED_LINKS = 30_000_000


class Links(NamedTuple):
    """Directed edges in order of their source. Those of row p are `offsets[p]:offsets[p + 1]`."""

    offsets: Ints
    sources: Ints
    targets: Ints
    lengths: Floats

    @classmethod
    def of(cls, n: int, sources: Ints, targets: Ints, lengths: Floats) -> "Links":
        """Group edges by source, keeping their order otherwise."""
        order = sources.argsort(kind="stable")
        offsets = np.r_[0, np.bincount(sources, minlength=n).cumsum()]
        return cls(offsets, sources[order], targets[order], lengths[order])

    @property
    def n_rows(self) -> int:
        return len(self.offsets) - 1

    @property
    def degrees(self) -> Ints:
        return np.diff(self.offsets)

    def sums(self, per_link: Floats) -> Floats:
        """Add up a value over the edges of each row."""
        return np.bincount(self.sources, per_link, self.n_rows)

    def where(self, kept: Bools) -> "Links":
        offsets = np.r_[0, kept.cumsum()][self.offsets]
        return Links(offsets, self.sources[kept], self.targets[kept], self.lengths[kept])

    def reversed(self) -> "Links":
        return Links.of(self.n_rows, self.targets, self.sources, self.lengths)

    def undirected(self) -> "Links":
        """Add the reverse of each edge that has none."""
        _, sources, targets, lengths = self.where(~self.is_mutual())
        ends = np.r_[self.sources, targets], np.r_[self.targets, sources]
        return Links.of(self.n_rows, *ends, np.r_[self.lengths, lengths])

    def matrix(self, entries: Any = None) -> Any:
        """Return a sparse matrix with an entry for each edge, by default True."""
        from scipy.sparse import csr_array

        entries = np.ones(len(self.targets), np.bool_) if entries is None else entries
        # A copy, since SciPy sorts the columns in place.
        return csr_array((entries, self.targets, self.offsets), (self.n_rows,) * 2, copy=True)

    def is_mutual(self) -> Bools:
        """Return whether the reverse of each edge is an edge too."""
        numbers = self.matrix(np.arange(1, len(self.targets) + 1))
        mutual = np.zeros(len(self.targets) + 1, np.bool_)
        mutual[numbers.multiply(self.matrix().T).data] = True
        return mutual[1:]

    def components(self) -> Ints:
        """Number the connected components by first row, ignoring the edges' direction."""
        return components(self.n_rows, self.sources, self.targets)


def tied_neighborhoods(data: Dataset, n_neighbors: int) -> Links:
    """Link each row, nearest first, to every row no further than its `n_neighbors`-th nearest."""
    require_whole("n_neighbors", n_neighbors, least=1)
    distances = neighbor_graph(data, n_neighbors + 1).distances
    radii = distances[:, :n_neighbors].max(axis=1, initial=0.0)
    if distances.all() or (found := data.points.storage.distinct()) is None:
        return _within(data, radii, n_neighbors)
    # Long lists are slow to search for, so search among the distinct rows and add the copies.
    originals, twins = found
    distinct = _within(data.take(originals), radii[originals], n_neighbors)
    return _with_copies(distinct, twins, n_neighbors)


def _within(data: Dataset, radii: Floats, n_neighbors: int) -> Links:
    """Link each row to those within its radius, asking for twice as many until all are found."""
    n, graph = len(data), neighbor_graph(data, n_neighbors + 1)
    width, parts = graph.rows.shape[1], []
    lists: Iterable[tuple[Ints, NeighborGraph]] = [(np.arange(n), graph)]
    while True:
        unfinished = []
        for rows, (targets, lengths) in lists:
            within = lengths <= radii[rows, None]
            goes_on = within.all(axis=1) & (width < n - 1)
            within[goes_on] = False
            parts.append((rows.repeat(within.sum(axis=1)), targets[within], lengths[within]))
            unfinished.append(rows[goes_on])
        if not len(rows := np.concatenate(unfinished)):
            return Links.of(n, *map(np.concatenate, zip(*parts)))
        _require_few_ties(len(rows) * (width - n_neighbors))
        width = min(2 * width, n - 1)
        lists = neighbor_blocks(data, width, rows)


def _with_copies(distinct: Links, twins: Ints, n_neighbors: int) -> Links:
    """Link the rows as their distinct rows, `twins`, are linked, and each row to its copies."""
    copies, loops = np.bincount(twins), np.arange(distinct.n_rows)
    pairs = np.r_[loops, distinct.sources], np.r_[loops, distinct.targets]
    looped = Links.of(len(loops), *pairs, np.r_[np.zeros(len(loops)), distinct.lengths])
    _require_few_ties(int(copies @ (looped.sums(copies[looped.targets]) - 1 - n_neighbors)))
    edges = _runs(looped.offsets[twins], looped.degrees[twins])
    sources, ends = np.arange(len(twins)).repeat(looped.degrees[twins]), looped.targets[edges]
    counts = copies[ends]
    targets = twins.argsort(kind="stable")[_runs((copies.cumsum() - copies)[ends], counts)]
    links = Links.of(
        len(twins), sources.repeat(counts), targets, looped.lengths[edges].repeat(counts)
    )
    return links.where(links.sources != links.targets)


def _runs(starts: Ints, counts: Ints) -> Ints:
    """Join the ranges of these starts and lengths."""
    return np.arange(counts.sum()) + (starts + counts - counts.cumsum()).repeat(counts)


def _require_few_ties(n_links: int) -> None:
    if n_links > MAX_TIED_LINKS:
        raise NoPartitionError(
            f"Equal distances add {n_links:,} or more edges to the neighbour graph, and the limit "
            f"is {MAX_TIED_LINKS:,}. Drop the repeated rows, or use 'ctcehc'."
        )


def nearest_neighborhoods(data: Dataset, n_neighbors: int) -> Links:
    """Link each row to exactly `n_neighbors` rows, nearest first, with ties to the lower row."""
    require_whole("n_neighbors", n_neighbors, least=1)
    n, (rows, distances) = len(data), neighbor_graph(data, n_neighbors + 1)
    size = min(n_neighbors, n - 1)
    targets = rows[:, :size].copy()
    if size < n - 1:
        tied = np.flatnonzero(distances[:, size - 1] == distances[:, size])
        targets[tied] = nearest_in_other_groups(data, np.arange(n), tied, size).rows
    return Links.of(n, np.arange(n).repeat(size), targets.ravel(), distances[:, :size].ravel())


def nearest_in_other_groups(
    data: Dataset, groups: Ints, rows: Ints, size: int = 1
) -> NeighborGraph:
    """Return the `size` nearest rows outside the group of each of `rows`, lower rows first."""
    tags = Tags(groups, np.zeros(len(data)), np.arange(len(data)))
    picks = rows[search_order(data, data.points.take(rows))]
    nearest, reaches = NeighborSearch(data, tags, data.points, tags, size).answer(picks)
    return NeighborGraph(nearest[rows], in_metric(data, reaches[rows]))


def attachments(data: Dataset, labelled: Ints) -> Ints:
    """Return the place in `labelled` of the row from which each row gets its label.

    The row nearest to any labelled one takes its label, until none is left. That is Prim's method
    from a root tied to all labelled rows, and it uses only edges of the spanning tree.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

    n, (first, second, _) = len(data), spanning_tree(data, ties="rows")
    ranks = np.r_[np.ones(len(labelled)), np.arange(2.0, n + 1)]
    ends = np.r_[labelled, first], np.r_[np.full(len(labelled), n), second]
    rooted = csr_array((ranks, np.array(ends, np.int32)), (n + 1, n + 1))
    _, branches = connected_components(minimum_spanning_tree(rooted)[:n, :n], directed=False)
    places = np.empty(len(labelled), np.int64)
    places[branches[labelled]] = np.arange(len(labelled))
    return places[branches]
