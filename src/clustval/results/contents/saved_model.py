"""What a `SavedModel` holds."""

from dataclasses import dataclass
from typing import Any

from clustval.describing.records import Description
from clustval.judge.assigning.assigner import Assigner
from clustval.results.plain import plain


@dataclass(frozen=True, eq=False, repr=False)
class SavedModelContents:
    """A `SavedModel` without its display. The fields are described there."""

    _model: Assigner
    kind: str
    confidence: float
    headline: str
    explanation: tuple[str, ...]
    stability: tuple[float, ...]
    description: Description

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self._model.names)

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict as plain data, ready for `json.dumps`."""
        names = (each.name for each in self.description.clusters)
        clusters = zip(self._model.names, names, self._model.sizes, self.stability)
        record = {
            "k": self.k,
            "kind": self.kind,
            "confidence": self.confidence,
            "clusters": [
                dict(zip(("cluster", "name", "size", "stability"), each)) for each in clusters
            ],
            "sql": self.description.sql,
            "explanation": self.explanation,
            "notes": [],
        }
        return plain(record)
