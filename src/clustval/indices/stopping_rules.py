"""Indices that compare a partition with its neighbours in a series over k.

WSS(k) is the sum of squares within k clusters, of n points in d columns. In a hierarchy, the next
partition divides one cluster, of p points: its sum of squares J1 falls to J2.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from clustval.data.dataset import Clustering, Statistic, Undefined
from clustval.indices.registry import Score, index, is_form, ratio
from clustval.runtime.ranges import require_between
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.pairs.sums import PairSums
from clustval.statistics.series import Series

NO_SCATTER = "the clusters have no scatter left to remove"
HARTIGAN_THRESHOLD = 10


class Split(Statistic):
    """The cluster that the next partition of a hierarchy divides in two.

    Attributes
    ----------
    size, before, after
        Its number of points, its sum of squares, and that of its two parts together.
    """

    takes = Scatter.takes & Series.takes
    kind = "series"

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        finer = Series.of(clustering).at(1)
        parents = np.zeros(finer.n_clusters, np.int64)
        parents[finer.labels] = clustering.labels
        is_nested = np.array_equal(parents[finer.labels], clustering.labels)
        if not is_nested or finer.n_clusters != self.n_clusters + 1:
            raise Undefined(
                f"it needs a hierarchy, and the partition at k = {finer.partition.k} does not just "
                "divide one of these clusters"
            )
        divided, scatter = int(np.bincount(parents).argmax()), Scatter.of(clustering)
        self.size, self.n_columns = float(self.sizes[divided]), scatter.n_columns
        self.before = float(scatter.within_by_cluster[divided])
        after = float(Scatter.of(finer).within_by_cluster[parents == divided].sum())
        self.after = min(after, self.before)


@index(
    best="max",
    bounds=(0, inf),
    source="Krzanowski and Lai (1988)",
    aliases=("kl",),
    neighbors=(-1, 1),
)
def krzanowski_lai(scatter: Scatter, series: Series) -> float:
    """|Q(k) / Q(k + 1)|, where Q(k) = (k - 1)^(2/d) WSS(k - 1) - k^(2/d) WSS(k)."""
    before, here, after = (
        each.n_clusters ** (2 / scatter.n_columns) * each.within
        for each in (Scatter.of(series.at(-1)), scatter, Scatter.of(series.at(1)))
    )
    return abs(ratio(before - here, here - after, NO_SCATTER))


def _pass_largest_step(scores: Sequence[Score], *, form: str = "default") -> Sequence[Score]:
    if not is_form(form, "nbclust"):
        return scores
    values = {each.parts["k"]: each.value for each in scores}
    steps = {k: abs(value - values[k - 1]) for k, value in values.items() if k - 1 in values}
    best = max(steps, key=steps.__getitem__, default=None)
    return [replace(each, passes=each.parts["k"] == best) for each in scores]


@index(
    best="first",
    source="Hartigan (1975)",
    peers="NbClust multiplies by n - k, and passes the k reached by the largest step. So does "
    'form="nbclust".',
    across=_pass_largest_step,
    one_cluster=True,
    neighbors=(1,),
)
def hartigan(scatter: Scatter, series: Series, *, form: str = "default") -> Score:
    """(WSS(k) / WSS(k + 1) - 1)(n - k - 1): the gain from one more cluster.

    It passes at 10 or less, which on real data often no k does.
    """
    gain = ratio(scatter.within, Scatter.of(series.at(1)).within, NO_SCATTER) - 1
    n, k = scatter.n_points, scatter.n_clusters
    if is_form(form, "nbclust"):
        return Score(gain * (n - k), parts={"k": k})
    value = gain * (n - k - 1)
    return Score(value, passes=value <= HARTIGAN_THRESHOLD)


@index(
    best="first",
    bounds=(0, 1),
    source="Duda and Hart (1973), with the z of Milligan and Cooper (1985)",
    aliases=("duda", "dudahart2"),
    peers="NbClust is wrong when a part is a single point, as it is for `pseudo_t2` and `beale`.",
    one_cluster=True,
    neighbors=(1,),
)
def duda_hart(split: Split, *, z: float = 3.2) -> Score:
    """J2 / J1: the share of its scatter that the next cluster to be divided would keep.

    It passes, and the cluster stays whole, at 1 - 2 / (pi d) - z sqrt(2 (1 - 8 / (pi² d)) / (p d))
    or more.
    """
    require_between("z", z, 0, inf)
    value, d = ratio(split.after, split.before, NO_SCATTER), split.n_columns
    deviation = math.sqrt(2 * (1 - 8 / (math.pi**2 * d)) / (split.size * d))
    threshold = 1 - 2 / (math.pi * d) - z * deviation
    return Score(value, parts={"threshold": threshold}, passes=value >= threshold)


@index(
    best="first",
    bounds=(0, inf),
    source="Duda and Hart (1973)",
    aliases=("pseudot2",),
    peers="NbClust transforms the threshold, which fails when that is negative.",
    same_as="duda_hart",
    one_cluster=True,
    neighbors=(1,),
)
def pseudo_t2(split: Split, *, z: float = 3.2) -> Score:
    """(p - 2)(J1 - J2) / J2. It passes when `duda_hart` does."""
    return Score((split.size - 2) * _relative_gain(split), passes=duda_hart(split, z=z).passes)


@index(
    best="first",
    bounds=(0, inf),
    source="Beale (1969)",
    peers="NbClust subtracts the 1 before it multiplies by (p - 1) / (p - 2). So does "
    'form="nbclust".',
    one_cluster=True,
    neighbors=(1,),
)
def beale(split: Split, *, alpha: float = 0.1, form: str = "default") -> Score:
    """((J1 - J2) / J2) / (2^(2/d) (p - 1) / (p - 2) - 1): an F test of the next division.

    It passes when its upper tail, with d and (p - 2) d degrees of freedom, is `alpha` or more.
    """
    from scipy.special import fdtrc

    require_between("alpha of beale", alpha, 0, 1)
    p, d = split.size, split.n_columns
    gain, shrinking, degrees = _relative_gain(split), 2 ** (2 / d), (p - 1) / (p - 2)
    value = gain / (shrinking * degrees - (degrees if is_form(form, "nbclust") else 1))
    tail = float(fdtrc(d, (p - 2) * d, value))
    return Score(value, parts={"p_value": tail}, passes=tail >= alpha)


@index(
    best="before_first",
    source="Frey and van Groenewoud (1972)",
    peers="The rule is NbClust's reading of the paper.",
    neighbors=(1,),
)
def frey(pairs: PairSums, series: Series) -> Score:
    """The change from k to k + 1 in the mean distance between clusters, over that within them.

    It passes below 1, so its choice can be one cluster. It is meant for hierarchies.
    """
    finer = series.at(1)
    if finer.n_clusters >= finer.n_points:
        raise Undefined("in the next partition every point is a cluster of its own")
    after = PairSums.of(finer)
    value = ratio(after.mean_between - pairs.mean_between, after.mean_within - pairs.mean_within)
    return Score(value, passes=value < 1)


def _relative_gain(split: Split) -> float:
    if split.size <= 2:
        raise Undefined("the next cluster to be divided has only two points")
    return ratio(split.before - split.after, split.after, NO_SCATTER)
