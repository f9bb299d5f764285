"""What a `Clusterability` holds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clustval.data.dataset import Dataset
from clustval.diagnosing.clusterability import Evidence
from clustval.results.plain import plain

if TYPE_CHECKING:
    import pandas as pd

ASSUMPTIONS = {
    "twins": "One Gaussian cloud with the columns' own margins. A curve also rejects.",
    "dip": "One mode on each of three main axes. Blind to other directions.",
    "sigclust": "One Gaussian. Skewed or flat clouds also reject.",
    "hopkins": "A uniform box. Nearly any other cloud also rejects.",
}


@dataclass(frozen=True, eq=False, repr=False)
class ClusterabilityContents:
    """A `Clusterability` without its display. The fields are described there."""

    data: Dataset
    evidence: Evidence
    notes: tuple[str, ...] = ()

    @property
    def has_clusters(self) -> bool:
        """The conclusion, by the model that `choose` uses. No one test settles it."""
        return self.evidence.has_clusters

    @property
    def chance(self) -> float:
        """The probability that the data have clusters, by that model."""
        return self.evidence.chance

    @property
    def tests(self) -> "pd.DataFrame":
        """A row for each test: its `statistic`, its `p_value`, and what it `assumes`."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._records, orient="index").rename_axis("test")

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for `json.dumps`."""
        conclusion = {"has_clusters": self.has_clusters, "chance": self.chance}
        return plain(conclusion | {"tests": self._records, "notes": self.notes})

    @property
    def _records(self) -> dict[str, dict[str, Any]]:
        outcomes = self.evidence.outcomes.items()
        return {name: each._asdict() | {"assumes": ASSUMPTIONS[name]} for name, each in outcomes}
