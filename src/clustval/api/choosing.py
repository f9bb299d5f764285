"""How many clusters are there, if any?"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from clustval.api.keywords import Options
from clustval.api.public import public
from clustval.api.verdicts.natural import natural_verdict
from clustval.api.verdicts.renumbering import earlier_model, renumbered
from clustval.api.verdicts.search import Search
from clustval.api.verdicts.segments import segment_verdict
from clustval.data.dataset import Dataset, cached_on_data
from clustval.judge.segmenting.brief import Brief
from clustval.results.verdict import Verdict
from clustval.runtime.chunks import is_dask


@public
def choose(
    X: Any,
    *,
    k: int | Iterable[int] | None = None,
    min_size: float | None = None,
    like: Any = None,
    **options: Unpack[Options],
) -> Verdict:
    """Find the clusters in the data, or say that there is no evidence of any. Nothing needs tuning.

    Parameters
    ----------
    X
        An array, a frame or a `read_table` result. Columns may differ in unit and have gaps, and
        a frame may hold categories, identifiers and text. The verdict says what was done to them.
        Give `scale` or `metric` to settle the preparation yourself.
    k
        The number of clusters that you need, or several that would do. If no natural groups fit,
        the rows are cut into segments.
    min_size
        The smallest cluster that is of use: a share below 1, or else a number of rows.
    like
        An earlier verdict or saved model. Clusters that match its clusters get their numbers.

    Returns
    -------
    Verdict
        Its `k` is the number of clusters, or 1 if there are none, and `labels` has each row's.

    Examples
    --------
    >>> from clustval.datasets import example
    >>> choose(example()).k
    4
    >>> choose(example(), k=7, min_size=0.1).kind
    'segments'
    """
    brief = Brief.parse(k, min_size)
    if is_dask(X):
        from clustval.api.dask_choosing import choose_on_sample

        return choose_on_sample(partial(decide, like=like), X, brief, **options)
    return decide(X, dict(options), brief, like)


def decide(X: Any, options: dict[str, Any], brief: Brief, like: Any = None) -> Verdict:
    """`choose` for rows in memory."""
    earlier = None if like is None else earlier_model(like)
    verdict = _answer(Search.open(X, options), brief)
    return verdict if earlier is None else renumbered(verdict, earlier, X)


def _answer(search: Search, brief: Brief, takes_any_level: bool = False) -> Verdict:
    verdict = natural_verdict(search, brief, takes_any_level) or segment_verdict(search, brief)
    return replace(verdict, _at=partial(_at, search.finding.at_most, brief.min_size))


def _at(at_most: float, min_size: float | None, data: Dataset, k: int) -> Verdict:
    return _answer(_search_again(data, at_most), Brief.parse(k, min_size), takes_any_level=True)


@cached_on_data
def _search_again(data: Dataset, at_most: float) -> Search:
    """A search is bulky, so only a verdict that is asked for another k keeps one."""
    return Search.of(data, at_most)
