"""Which of these clusters are real, and are there any at all?"""

from collections.abc import Mapping
from typing import Any, Unpack, get_args

import numpy as np

from clustval.api.keywords import Options
from clustval.api.options import open_data, open_partition
from clustval.api.public import public
from clustval.api.sweeping import labelings_by_name
from clustval.api.verdicts.search import Search
from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.diagnosing.advice import examine, mean_agreements, most_agreed
from clustval.diagnosing.clusterability import run_tests
from clustval.diagnosing.preparation import prepared
from clustval.diagnosing.rows import ExaminedRows
from clustval.results.clusterability import Clusterability
from clustval.results.diagnosis import Diagnosis
from clustval.runtime.caller import setting
from clustval.runtime.choices import Origin
from clustval.runtime.chunks import refuse_dask
from clustval.runtime.errors import InputError, counted, require_choice

MAX_CLUSTERS = 3000  # each is tested on its own, and against its neighbours


@public
def diagnose(
    X: Any, labels: Any, *, origin: Origin = "auto", **options: Unpack[Options]
) -> Diagnosis:
    """Say for each cluster whether to keep, merge, split or dissolve it, and repair the labels.

    Give the columns and the metric in which the clusters were found. Without `scale`, a table is
    tested in a preparation of `choose` if the labels fit that far better.

    Parameters
    ----------
    X
        As for `score`, but in memory.
    labels
        As for `score`; or several labelings, as for `compare`. Unassigned rows stay so.
    origin
        "search" if the labels were found in these rows, or in a map of them. "outside" for classes
        that are known otherwise: those are kept even if they overlap, so long as they differ.
        "auto" takes them for a search's, unless many rows lie where no search would put them.

    Returns
    -------
    Diagnosis
        Its `clusters` has the advice, and `repaired` the labels that follow from it.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat([[0], [9]], 150, axis=0)
    >>> labels = np.select([X[:, 0] < 0, X[:, 0] < 5], ["a", "b"], "c")
    >>> diagnose(X, labels).clusters["advice"].to_dict()
    {'a': 'merge', 'b': 'merge', 'c': 'keep'}
    """
    refuse_dask(X)
    require_choice("origin", origin, get_args(Origin))
    given = labelings_by_name(labels) if _are_several(labels, X) else {_name_of(labels): labels}
    data, _ = open_data(X, options, given.values())
    partitions = {
        str(name): open_partition(X, each, data, f"{name!r} has" if len(given) > 1 else "")
        for name, each in given.items()
    }
    for name, partition in partitions.items():
        if partition.k > MAX_CLUSTERS:
            raise InputError(
                f"{name!r} has {partition.k:,} clusters, and the limit is {MAX_CLUSTERS:,}. "
                "Diagnose the rows of some of them, or score them all by the silhouette."
            )
    used, labelings = _used_rows(data, partitions), list(partitions.values())
    space, changes = prepared(data, labelings)
    examined = ExaminedRows.draw(space, labelings, used)
    findings = {name: examine(examined, each, origin) for name, each in partitions.items()}
    agreements = dict(zip(findings, mean_agreements(list(findings.values()))))
    best = most_agreed(findings, agreements)
    notes = [*data.points.notes, *changes] if changes else data.points.remarks
    if examined.is_part:
        notes.append(
            f"The tests saw {counted(len(examined.rows), 'row')}. Each other row follows the "
            "nearest of those."
        )
    return Diagnosis(data, findings, best, agreements, tuple(notes))


@public
def clusterability(X: Any, **options: Unpack[Options]) -> Clusterability:
    """Say whether there are any clusters to find, by four tests that assume different things.

    Parameters
    ----------
    X
        As for `choose`, which prepares the columns in the same way.

    Returns
    -------
    Clusterability
        Its `has_clusters` is the conclusion, and `tests` has each statistic and p-value.

    Examples
    --------
    >>> import numpy as np
    >>> clusterability(np.random.default_rng(0).normal(size=(300, 2))).has_clusters
    False
    """
    refuse_dask(X)
    search = Search.open(X, dict(options))
    evidence = run_tests(search.sample, search.finding)
    return Clusterability(search.data, evidence, tuple(search.notes))


def _are_several(labels: Any, X: Any) -> bool:
    if isinstance(labels, Mapping) or len(getattr(labels, "columns", ())) > 1:
        return True
    if not isinstance(labels, list | tuple) or not labels:
        return False
    if isinstance(labels[0], str):  # the names of columns, unless there is one for each row
        return (hasattr(X, "columns") or hasattr(X, "obs")) and len(labels) != len(X)
    return not isinstance(labels[0], tuple) and np.size(labels[0]) > 1


def _name_of(labels: Any) -> str:
    return labels if isinstance(labels, str) else str(getattr(labels, "name", None) or "labels")


def _used_rows(data: Dataset, partitions: Mapping[str, Partition]) -> Any:
    if (noise := data.settings.noise) not in ("nearest", "drop"):
        raise InputError(
            f"{setting('noise', noise)} would make clusters of the unassigned rows. To diagnose "
            "them, give them a label."
        )
    used = data.weights > 0
    for name, partition in partitions.items():
        if np.count_nonzero(used & (partition.codes >= 0)) < 2:
            raise InputError(f"Fewer than two rows have a cluster in {name!r}.")
        if noise == "drop":
            used = used & (partition.codes >= 0)
    return used
