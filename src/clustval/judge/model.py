"""What the judge has learned."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from clustval.judge.boosted_trees import BoostedTrees
from clustval.judge.rankers import LinearRanker, NeuralRanker

MODEL_FILE = "judge.npz"


class Judge(NamedTuple):
    """Six models, each of which reads named features.

    Attributes
    ----------
    cluster
        How nearly a cluster is a true one.
    generated_merit, table_merit, vector_merit
        How far a finalist falls short of the best one, as generated sets teach it, and real ones.
    structure
        From the winner and the twins: the log odds that the data have clusters.
    agreement
        From the same: a finalist's adjusted Rand index with the true clusters, if there are any.
    """

    cluster: BoostedTrees
    generated_merit: NeuralRanker
    table_merit: LinearRanker
    vector_merit: LinearRanker
    structure: BoostedTrees
    agreement: BoostedTrees

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Any]) -> "Judge":
        return cls(
            *(
                kind(*(arrays[f"{model}.{field}"] for field in kind._fields))
                for model, kind in get_type_hints(cls).items()
            )
        )


@cache
def shipped_judge() -> Judge:
    with (files("clustval.judge") / MODEL_FILE).open("rb") as file, np.load(file) as arrays:
        return Judge.of_arrays(arrays)
