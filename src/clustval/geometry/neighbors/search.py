"""Exact search for the nearest rows outside a query's group, in any metric.

`nearest_kernels` defines the terms. Where the metric follows Euclidean distance, reaches are
Euclidean lengths, and `in_metric` converts them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clustval.data.dataset import Dataset, cached_on_data
from clustval.data.points import Points
from clustval.geometry.distances.between import between
from clustval.geometry.distances.lower_bounds import SquareBounds
from clustval.geometry.neighbors import nearest_kernels as kernels
from clustval.geometry.neighbors.kd_tree_kernels import KdTree, build_kd_tree, find_homes
from clustval.geometry.neighbors.long_lists import LongLists, search_long_shortlists
from clustval.geometry.neighbors.tree_search_kernels import search_tree, tag_nodes
from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.simd import LANES
from clustval.runtime.threads import blocks

Answers = tuple[Ints, Floats]

TILE = 512, 1024  # queries by rows
PROBES = 4  # packets of queries on which the tree is tried
FEW_COLUMNS = 4  # up to here, the tree always prunes well
SPARE, SPARE_SHARE = 8, 32  # places in a shortlist beyond those asked for, or one in so many
LONG_BLOCK = 96  # queries of long lists that meet all rows at once
SORTING_STEPS = 2**16  # the steps of insertion that sorting costs on the fewest rows
LEAST_DEVICE_PAIRS = 2**20  # a smaller search is over before its copies could reach a GPU


@cached_on_data
def coordinate_ranks(data: Dataset) -> Ints:
    """Return each row's place when rows are sorted by their coordinates, then by row."""
    return data.points.storage.coordinate_ranks()


def kd_tree(data: Dataset) -> KdTree | None:
    """Return the tree of the rows, or None if the metric does not follow Euclidean distance."""
    if KdTree not in data.cache and (values := data.points.euclidean_values) is not None:
        data.cache[KdTree] = build_kd_tree(values)
    return data.cache.get(KdTree)


def in_tree_order(data: Dataset, tree: KdTree) -> Dataset:
    """Return a copy of the data in which rows that are near in space are near in memory."""
    copy = data.take(tree.order)
    copy.cache[KdTree] = tree._replace(order=np.arange(len(data)))
    return copy


def search_order(data: Dataset, queries: Points | None = None) -> Ints:
    """Return the queries, by default the data's rows, in the order that is quickest to ask in."""
    tree = kd_tree(data)
    if tree is None:
        return np.arange(len(data if queries is None else queries))
    if queries is None:
        return tree.order
    homes = np.empty(len(queries), np.int64)
    find_homes(tree, queries.values, homes)
    return homes.argsort()


def in_metric(data: Dataset, reaches: Floats) -> Floats:
    """Turn the reaches of a search into the distances of the data's metric."""
    points = data.points
    return reaches if points.euclidean_values is None else points.metric.from_euclidean(reaches)


@dataclass(eq=False)
class NeighborSearch:
    """Finds, for rows of `queries`, the `size` nearest rows of `data` in another group.

    `tags` describes the rows of `data`, and `asking` those of `queries`. A search that wants only
    each group's best answer gives `limits`, a reach for each group past which it may stop looking.
    """

    data: Dataset
    tags: Tags
    queries: Points
    asking: Tags
    size: int = 1
    limits: Floats = field(default_factory=lambda: np.empty(0))

    def answer(self, picks: Ints) -> Answers:
        """Return rows and reaches with a line for each query, of which only `picks` are filled.

        The tree is quickest with `picks` in their `search_order`.
        """
        answers = self._unfilled()
        if self._suits_device(picks):
            self._fill_on_device(answers, picks)
            return answers
        tree = kd_tree(self.data)
        if tree is None:
            self._fill(answers, self._by_blocks, picks)
            return answers
        if self._long_lists is not None:
            self._fill_long_lists(answers, self._by_products(tree), picks)
            return answers
        walk = self._walker(tree, answers)
        if not self._tree_prunes(walk, picks):
            self._fill(answers, self._by_products(tree), picks)
            picks = picks[answers[0][picks, 0] < 0]
        n, d = self.data.points.values.shape
        by_measuring = 8192 if d <= FEW_COLUMNS else min(4096, 2**31 // (n * d))
        by_inserting = 2**30 // self.size**2
        self._run(walk, picks, max(LANES, min(by_measuring, by_inserting)))
        return answers

    def scans(self, picks: Ints) -> bool:
        """Return whether the CPU would have to look at every pair to answer `picks`."""
        if self._suits_device(picks):
            return False
        tree = kd_tree(self.data)
        return tree is None or not self._tree_prunes(self._walker(tree, self._unfilled()), picks)

    @cached_property
    def _long_lists(self) -> LongLists | None:
        """Insertion takes time with the square of the size, and sorting with the number of rows."""
        n, d = len(self.data), self.data.points.n_columns
        sorting = SORTING_STEPS + min(d, 1024) * 512 + n * (16 if d <= FEW_COLUMNS else 4)
        return LongLists(self.tags.ranks) if self.size**2 > sorting else None

    def _unfilled(self) -> Answers:
        shape = (len(self.queries), self.size)
        return np.empty(shape, np.int64), np.empty(shape)

    def _among(self, picks: Ints, shortlists: Ints) -> Answers:
        """Return the answers to `picks` among the rows of their shortlists."""
        rows, reaches = blank_answers(len(picks), self.size)
        values, queries = self.data.points.values, self.queries.values[picks]
        asking = take_tags(self.asking, picks)
        search = kernels.search_shortlists if self._long_lists is None else search_long_shortlists
        search(values, self.tags, queries, asking, shortlists, rows, reaches)
        return rows, reaches

    def _suits_device(self, picks: Ints) -> bool:
        """The GPU measures every pair, which cannot match the tree on few columns."""
        points = self.data.points
        return (
            self.data.settings.device == "cuda"
            and points.euclidean_values is not None
            and points.n_columns > FEW_COLUMNS
            and len(picks) * len(points) >= LEAST_DEVICE_PAIRS
        )

    def _fill_on_device(self, answers: Answers, picks: Ints) -> None:
        from clustval.geometry.gpu.launches import MAX_QUERIES, device_rows

        settings, device = self.data.settings, device_rows(self.data)
        room = settings.budget // 32

        def fill_batch(some: Ints) -> None:
            lists = device.shortlists(self.tags, self.queries, self.asking, some, self.size, room)

            def fill_block(part: slice) -> None:
                few = some[part]
                answers[0][few], answers[1][few] = self._among(few, lists[part])

            list(settings.map(fill_block, blocks(len(some), TILE[1])))

        batches = blocks(len(picks), min(MAX_QUERIES, room // self.size))
        for batch in settings.track(batches, "Finding neighbours", len(batches)):
            fill_batch(picks[batch])

    def _walker(self, tree: KdTree, answers: Answers) -> Callable[[Ints], int]:
        """Return a function that answers queries from the tree, and counts the rows measured."""
        count = len(tree.spans)
        nodes = Tags(np.empty(count, np.int64), np.empty(count), np.empty(count, np.int64))
        tag_nodes(tree, self.tags, nodes)
        return lambda picks: search_tree(
            tree, self.tags, nodes, self.queries.values, self.asking, picks, self.limits, *answers
        )

    def _tree_prunes(self, walk: Callable[[Ints], int], picks: Ints) -> bool:
        """Try the tree on a few queries: its speed depends on the data's shape, not their width."""
        d = self.data.points.n_columns
        # What a pair costs in a leaf, over what it costs in a matrix product and its scan.
        cost = (d + 4) / (d / 4 + 10)
        if cost <= 1 or len(picks) <= 2 * PROBES * LANES:
            return True
        starts = (2 * np.arange(PROBES) + 1) * len(picks) // (2 * PROBES)
        probes = picks[np.add.outer(starts, np.arange(LANES)).ravel()]
        # A shortlisted row is measured again, and inserted out of order: as pairs in a leaf.
        relisting = 4 + 1000 / (d + 4)
        return walk(probes) / len(probes) <= len(self.data) / cost + relisting * self.size

    def _run(self, work: Callable[[Ints], object], picks: Ints, block: int) -> None:
        parts = [picks[part] for part in blocks(len(picks), block)]
        list(self.data.settings.map(work, parts, "Finding neighbours"))

    def _fill(self, answers: Answers, answer: Callable[[Ints], Answers], picks: Ints) -> None:
        def fill_block(some: Ints) -> None:
            answers[0][some], answers[1][some] = answer(some)

        by_memory = min(LONG_BLOCK, self.data.settings.budget // (64 * len(self.data)))
        self._run(fill_block, picks, TILE[0] if self._long_lists is None else by_memory)

    def _fill_long_lists(
        self, answers: Answers, by_products: Callable[[Ints], Answers], picks: Ints
    ) -> None:
        """Products prove nothing where many distances tie, which a few queries will show."""
        probes = picks[:: 1 + len(picks) // LANES]
        if np.count_nonzero(by_products(probes)[0][:, 0] < 0) <= 1:
            self._fill(answers, by_products, picks)
            picks = picks[answers[0][picks, 0] < 0]
        self._fill(answers, self._by_blocks, picks)

    def _by_products(self, tree: KdTree) -> Callable[[Ints], Answers]:
        """Return a function that shortlists rows by lower bounds, then measures them exactly.

        An answer is proved when it is nearer than the bound of the last row in its shortlist.
        Others are left with the row -1.
        """
        queries, corners = self.queries.values, tree.boxes[0]
        if self.queries is not self.data.points:
            corners = np.vstack([corners, queries.min(axis=0), queries.max(axis=0)])
        bounds = SquareBounds(self.data.points.values, corners)
        tags, asking = (
            each._replace(cores=bounds.squared(each.cores)) for each in (self.tags, self.asking)
        )

        def answer(picks: Ints) -> Answers:
            measure = bounds.from_queries(queries[picks])
            size = self.size + max(SPARE, self.size // SPARE_SHARE)
            shortlists, least = self._scan(measure, tags, take_tags(asking, picks), size)
            rows, reaches = self._among(picks, shortlists)
            rows[bounds.squared(reaches[:, -1]) * (1 + 1e-9) >= least[:, -1]] = -1
            return rows, reaches

        return answer

    def _by_blocks(self, picks: Ints) -> Answers:
        queries, points = self.queries.take(picks), self.data.points
        if (values := points.euclidean_values) is not None:
            queries, points = Points.of_array(queries.values), Points.of_array(values)
        return self._scan(
            lambda rows: between(queries, points.take(rows)),
            self.tags,
            take_tags(self.asking, picks),
            self.size,
        )

    def _scan(
        self, measure: Callable[[slice], Floats], tags: Tags, asking: Tags, size: int
    ) -> Answers:
        """Keep the least `size` entries of each query, given those for a slice of the rows."""
        rows, reaches = blank_answers(len(asking.groups), size)
        if self._long_lists is not None:
            self._long_lists.fill(measure(slice(None)), tags, asking, rows, reaches)
            return rows, reaches
        for part in blocks(len(tags.groups), TILE[1]):
            kernels.search_block(measure(part), part.start, tags, asking, rows, reaches)
        return rows, reaches


def blank_answers(n_queries: int, size: int) -> Answers:
    return np.full((n_queries, size), -1), np.full((n_queries, size), np.inf)


def take_tags(tags: Tags, rows: Ints) -> Tags:
    return Tags(*(each[rows] for each in tags))
