"""What an `Assignment` holds and works out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from clustval.judge.assigning.assigner import Assigned, Assigner
from clustval.judge.assigning.drift import SHARES_LEVEL, UNFAMILIAR_LEVEL, has_moved
from clustval.results.plain import plain
from clustval.runtime.arrays import Bools, Ints
from clustval.runtime.errors import counted

if TYPE_CHECKING:
    import pandas as pd

MAX_NAMED_COLUMNS = 8
FEWEST_TO_TELL = 30  # rows


@dataclass(frozen=True, eq=False, repr=False)
class AssignmentContents:
    """An `Assignment` without its display. The fields are described there."""

    labels: Any
    certainty: Any
    unfamiliar: Any
    shifted: dict[str, str]
    _model: Assigner
    _sizes: Ints
    _n_unfamiliar: int
    _noun: str
    _names: list[str]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, model: Assigner, assigned: Assigned, noun: str, names: list[str]) -> Self:
        labels, certainty, unfamiliar, shifts = assigned
        counts = np.bincount(labels + 1, minlength=model.names.max() + 2)
        sizes, n_unfamiliar = counts[model.names + 1], int(np.count_nonzero(unfamiliar))
        empty = f"Unassigned, as empty in every used column: {counted(int(counts[0]), 'row')}."
        few = "So few rows show only gross changes."
        notes = [empty] * bool(counts[0]) + [few] * bool(sizes.sum() < FEWEST_TO_TELL)
        return cls(
            labels,
            certainty,
            unfamiliar,
            dict(shifts),
            model,
            sizes,
            n_unfamiliar,
            noun,
            names,
            notes,
        )

    @property
    def holds(self) -> bool:
        """Whether the clusters still fit: no share has moved, and no column has shifted."""
        return not self.changes

    @cached_property
    def changes(self) -> list[str]:
        """What has changed beyond chance and by enough to matter, in sentences."""
        shifts = [f"{column} {words}." for column, words in self.shifted.items()]
        if (n_more := len(shifts) - MAX_NAMED_COLUMNS) > 1:
            shifts[MAX_NAMED_COLUMNS:] = [f"{n_more:,} more columns have shifted."]
        old, new = self._shares
        moves = [
            f"{self._noun.capitalize()} {self._model.names[code]} has "
            f"{'grown' if new[code] > old[code] else 'shrunk'} from {old[code]:.0%} to "
            f"{new[code]:.0%} of the rows."
            for code in np.flatnonzero(self._has_moved)
        ]
        return [*shifts, *self._unfamiliar_changes(), *moves]

    @property
    def shares(self) -> "pd.DataFrame":
        """Each cluster's `size` now, its share `before` and `now`, and whether that `moved`."""
        import pandas as pd

        old, new = self._shares
        columns = {"size": self._sizes, "before": old, "now": new, "moved": self._has_moved}
        return pd.DataFrame(columns, self._model.names).rename_axis("cluster")

    @property
    def headline(self) -> str:
        """The finding in one sentence."""
        rows, noun = counted(int(self._sizes.sum()), "new row"), self._noun
        subject = f"The {noun}s" if len(self._sizes) > 1 else "The earlier rows' patterns"
        return f"{subject} {'still hold' if self.holds else 'no longer hold'} for {rows}."

    def to_dict(self) -> dict[str, Any]:
        """Return it as plain data, ready for `json.dumps`, without the values per row."""
        record = {
            "holds": self.holds,
            "changes": self.changes,
            "shifted": self.shifted,
            "unfamiliar": self._n_unfamiliar,
            "clusters": self.shares.reset_index().to_dict("records"),
            "notes": self.notes,
        }
        return plain(record)

    @property
    def _shares(self) -> tuple[Any, Any]:
        before = self._model.sizes
        return before / before.sum(), self._sizes / max(1, self._sizes.sum())

    @cached_property
    def _has_moved(self) -> Bools:
        before, now = self._model.sizes, self._sizes
        return has_moved(before, before.sum(), now, now.sum(), SHARES_LEVEL)

    def _unfamiliar_changes(self) -> list[str]:
        usual = self._model.unfamiliar_share
        n_then, n_now = self._model.sizes.sum(), self._sizes.sum()
        then, now = np.array([round(usual * n_then)]), np.array([self._n_unfamiliar])
        if now <= usual * n_now or not has_moved(then, n_then, now, n_now, UNFAMILIAR_LEVEL):
            return []
        share = self._n_unfamiliar / n_now
        return [f"{share:.0%} of the rows are unlike any {self._noun}, against {usual:.0%} before."]
