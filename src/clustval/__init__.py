"""Is this clustering any good, which one is best, and how many clusters are there, if any?

Names load on first use, so importing the package costs nothing.
"""

import importlib
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "api.comparison": ["Comparison"],
    "api.evaluation": ["Evaluation"],
    "api.listing": ["catalogue"],
    "api.scoring": ["agreement", "evaluate", "index", "score"],
    "api.sweeping": ["cluster", "compare", "sweep"],
    "clusterers.registry": ["register_clusterer"],
    "data.errors": ["InputError", "NoPartitionError", "UndefinedIndexError"],
    "data.partition": ["Partition"],
    "indices.registry": ["Score", "register_index"],
    "selection.candidates": ["Candidate"],
    "statistics.base": ["Clustering", "Dataset", "Undefined"],
    "statistics.centers": ["CenterDistances"],
    "statistics.contingency": ["Contingency"],
    "statistics.pairs": ["PairExtremes", "PairSums", "PairTables"],
    "statistics.scatter": ["Scatter"],
    "statistics.series": ["Series"],
    "tables": ["Table", "read_table"],
    "api.study": ["study"],
    "api.study_result": ["Study"],
    "experiments.regressors": ["LinearModel", "ModelTree"],
    "api.choosing": ["choose"],
    "api.verdict": ["Verdict"],
    "api.auto_cluster": ["AutoCluster"],
    "api.scorer": ["scorer"],
    "api.fuzzy": ["FuzzyCMeans"],
    "api.robustness": ["Robustness", "robustness"],
    "statistics.fuzzy": ["FuzzyScatter"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
_SUBMODULES = ("datasets", "metrics", "plots")


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"clustval.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'clustval' has no attribute {name!r}")
    value = getattr(importlib.import_module(f"clustval.{_HOME_OF[name]}"), name)
    globals()[name] = value
    return value
