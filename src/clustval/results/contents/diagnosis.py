"""What a `Diagnosis` holds and works out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clustval.data.dataset import Dataset
from clustval.diagnosing.advice import FEWEST_ROWS, Findings
from clustval.diagnosing.repair import LEVEL
from clustval.results.plain import plain
from clustval.runtime.arrays import Bools, Ints
from clustval.runtime.errors import counted, listed

if TYPE_CHECKING:
    import pandas as pd

MAX_NAMED_PARTS = 4


@dataclass(frozen=True, eq=False, repr=False)
class DiagnosisContents:
    """A `Diagnosis` without its display. The fields are described there."""

    data: Dataset
    findings: Mapping[str, Findings]
    name: str
    agreements: Mapping[str, float]
    notes: tuple[str, ...] = ()

    @property
    def found(self) -> Findings:
        return self.findings[self.name]

    @property
    def repaired(self) -> Ints:
        """The labels with the advice applied, from 0. Unassigned rows stay -1."""
        return self.found.repaired.copy()

    @property
    def k(self) -> int:
        """The number of clusters after repair."""
        return self.found.k

    @property
    def origin(self) -> str:
        """Whether the labels were tested as the work of a "search", or as from "outside"."""
        return "outside" if self.found.is_from_outside else "search"

    @property
    def doubtful(self) -> Bools:
        """For each row, whether its neighbours would put it in another cluster."""
        return self.found.doubtful.copy()

    @property
    def clusters(self) -> "pd.DataFrame":
        """A row for each given cluster, with its `advice`, `reason` and figures.

        `merge_with` is set for a merge. `p_value` is that of its merge or split, or else of its
        weakest border. `doubtful` counts rows, and `becomes` lists its labels in `repaired`.
        """
        import pandas as pd

        table = pd.DataFrame(self.records, dtype=object).set_index("cluster")
        return table.astype({"size": int, "p_value": float, "stability": float, "doubtful": int})

    @property
    def labelings(self) -> "pd.DataFrame":
        """For each labeling: `k`, how many are `kept`, `repaired_k` and the mean `agreement`.

        That is the adjusted Rand index of its repair with the repairs of the others.
        """
        import pandas as pd

        return pd.DataFrame(self.labeling_records).set_index("labeling")

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        found, names = self.found, self.found.partition.names
        doubtful = np.bincount(found.partition.codes[found.doubtful], minlength=len(names))
        return [
            {
                "cluster": names[code],
                "size": int(found.partition.sizes[code]),
                "advice": each.action,
                "merge_with": self._neighbor(code) if each.action == "merge" else None,
                "p_value": each.p_value,
                "stability": float(found.stabilities[code]),
                "doubtful": int(doubtful[code]),
                "becomes": each.becomes,
                "reason": self._reason(code),
            }
            for code, each in enumerate(found.advice)
        ]

    @property
    def labeling_records(self) -> list[dict[str, Any]]:
        return [
            {
                "labeling": name,
                "k": len(each.advice),
                "kept": sum(advice.action == "keep" for advice in each.advice),
                "repaired_k": each.k,
                "agreement": self.agreements[name],
            }
            for name, each in self.findings.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for `json.dumps`. It has nothing row by row."""
        chosen = {"k": self.k, "best": self.name, "origin": self.origin, "clusters": self.records}
        return plain(chosen | {"labelings": self.labeling_records, "notes": self.notes})

    def _neighbor(self, code: int) -> Any:
        neighbor = self.found.advice[code].neighbor
        return None if neighbor is None else self.found.partition.names[neighbor]

    def _reason(self, code: int) -> str:
        found, other = self.found, self._neighbor(code)
        advice, size = found.advice[code], int(found.partition.sizes[code])
        if advice.action == "dissolve":
            cause = f"With {counted(size, 'row')} it is too small to test"
            cause = cause if size < FEWEST_ROWS else "Its rows lie among other clusters"
            return f"{cause}; most go to {other}."
        if advice.action == "split":
            sizes = np.bincount(found.repaired[found.partition.codes == code], minlength=self.k)
            parts = [f"{size:,}" for size in np.sort(sizes[list(advice.becomes)])[::-1]]
            if len(parts) > MAX_NAMED_PARTS:
                return f"It holds {len(parts)} separate parts of {parts[-1]} to {parts[0]} rows."
            return f"It holds parts of {listed(parts)} rows that stand apart."
        null = "shuffled labels give" if found.is_from_outside else "a cut through one cloud"
        if advice.action == "merge":
            if advice.p_value > LEVEL:
                return f"Its border with {other} is no clearer than {null}."
            return f"It differs from {other}, but they share too many neighbours to stand apart."
        if other is None:
            return "No clear parts were found in it, and it has no other cluster to be told from."
        return f"Even its weakest border, with {other}, is clearer than {null}."
