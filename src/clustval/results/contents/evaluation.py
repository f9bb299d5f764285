"""What an `Evaluation` holds and works out."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.indices.registry import Request, Score
from clustval.results.plain import plain
from clustval.runtime.errors import counted

if TYPE_CHECKING:
    from clustval.results.contents.separation import Separation

NOISE_TREATMENTS = {
    "nearest": "scored with the cluster of the nearest assigned row",
    "drop": "left out",
    "singletons": "scored as clusters of one",
    "cluster": "scored together as one more cluster",
}


@dataclass(frozen=True, eq=False, repr=False)
class EvaluationContents(Mapping[str, float]):
    """An `Evaluation` without its display. The fields are described there."""

    data: Dataset
    partition: Partition
    details: dict[str, Score]
    requests: dict[str, Request]

    def __getitem__(self, index: str | Request) -> float:
        return self.details[str(index)].value

    def __iter__(self) -> Iterator[str]:
        return iter(self.details)

    def __len__(self) -> int:
        return len(self.details)

    @property
    def reasons(self) -> dict[str, str]:
        """Why each undefined index has no value."""
        return {name: score.reason for name, score in self.details.items() if score.reason}

    @property
    def coverage(self) -> float:
        """The share of rows that the labels assign to a cluster."""
        return self.partition.coverage

    @cached_property
    def separation(self) -> "Separation | None":
        """What a low silhouette misses, if anything: gaps, or a better preparation."""
        from clustval.results.contents.separation import second_opinion

        return second_opinion(self.data, self.partition, self.get("silhouette", math.nan))

    @property
    def notes(self) -> list[str]:
        """What was done to the data, and what the values leave out."""
        notes = self.data.points.remarks + estimate_notes(self.details.values())
        if unassigned := n_unassigned(self.data, self.partition):
            treatment = NOISE_TREATMENTS[self.data.settings.noise]
            rows = counted(unassigned, "unassigned row")
            notes.append(f"Coverage is {self.coverage:.1%}: {rows}, {treatment}.")
        if self.separation:
            notes.append(f"The values understate these clusters: they are {self.separation.words}.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for `json.dumps`."""
        errors = {name: score.standard_error for name, score in self.details.items()}
        return {
            "k": self.partition.k,
            "coverage": self.coverage,
            "noise": self.data.settings.noise,
            "scores": plain(dict(self)),
            "standard_errors": plain({n: e for n, e in errors.items() if e is not None}),
            "reasons": self.reasons,
            "notes": self.notes,
        }


def n_unassigned(data: Dataset, partition: Partition) -> int:
    """Count the rows that the noise policy treats. Empty ones are left out, whatever it is."""
    n_empty = 0 if data.points.empty is None else data.points.empty.sum()
    return int(len(partition) - partition.sizes.sum() - n_empty)


def estimate_notes(scores: Iterable[Score]) -> list[str]:
    """Say that some values are estimates, if they are."""
    if any(score.standard_error is not None for score in scores):
        return ["A value with ± is an estimate, with its standard error."]
    return []
