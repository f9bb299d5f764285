"""What a `Robustness` holds and works out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clustval.results.contents.comparison import ComparisonContents
from clustval.runtime.errors import listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class RobustnessContents:
    """A `Robustness` without its display. The fields are described there."""

    comparisons: Mapping[float, ComparisonContents]

    @property
    def choices(self) -> dict[str, dict[float, int | None]]:
        """For each index and fuzzifier the chosen k, or None if it chooses nothing."""
        choices: dict[str, dict[float, int | None]] = {name: {} for name in self._first.requests}
        for fuzzifier, comparison in self.comparisons.items():
            for name, chosen in comparison.choices.items():
                choices[name][fuzzifier] = chosen.k if chosen else None
        return choices

    @property
    def favourites(self) -> dict[str, tuple[int | None, float]]:
        """For each index its most frequent k, and the share of the fuzzifiers that give it."""
        return {name: _most_frequent(list(row.values())) for name, row in self.choices.items()}

    @property
    def collapsed(self) -> dict[float, list[int]]:
        """For each fuzzifier, the k at which centres coincide."""
        return {
            fuzzifier: [c.k for c in comparison.candidates if c.partition.info.get("collapsed")]
            for fuzzifier, comparison in self.comparisons.items()
        }

    @property
    def table(self) -> "pd.DataFrame":
        """The choices, with a row for each fuzzifier and a column for each index."""
        import pandas as pd

        return pd.DataFrame(self.choices, dtype="Int64").rename_axis("fuzzifier")

    @property
    def stability(self) -> "pd.DataFrame":
        """Each index's most frequent `k`, and the `share` of the fuzzifiers that give it."""
        import pandas as pd

        table = pd.DataFrame(self.favourites.values(), list(self.favourites), ["k", "share"])
        return table.astype({"k": "Int64"}).rename_axis("index")

    @property
    def k(self) -> int | None:
        """The most frequent choice over all indices and fuzzifiers."""
        return _most_frequent([k for row in self.choices.values() for k in row.values()])[0]

    @property
    def notes(self) -> list[str]:
        """What every sweep has to say, and which fits collapsed or did not converge."""
        sweeps = self.comparisons.values()
        notes = [note for note in self._first.notes if all(note in each.notes for each in sweeps)]
        for fuzzifier, comparison in self.comparisons.items():
            fits = comparison.candidates
            unsettled = [c.k for c in fits if not c.partition.info.get("converged", True)]
            troubles = {"collapsed": self.collapsed[fuzzifier], "did not converge": unsettled}
            for trouble, ks in troubles.items():
                where = "every k" if len(ks) == len(fits) else f"k = {listed(ks, limit=14)}"
                if ks:
                    notes.append(f"At fuzzifier {fuzzifier:g} the fit {trouble} for {where}.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for `json.dumps`."""
        return {
            "k": self.k,
            "best": {name: k for name, (k, _) in self.favourites.items()},
            "share": {name: share for name, (_, share) in self.favourites.items()},
            "fuzzifiers": list(self.comparisons),
            "choices": {name: list(row.values()) for name, row in self.choices.items()},
            "collapsed": list(self.collapsed.values()),
            "notes": self.notes,
        }

    @property
    def _first(self) -> ComparisonContents:
        return next(iter(self.comparisons.values()))


def _most_frequent(ks: list[int | None]) -> tuple[int | None, float]:
    """Ties go to the smaller k. A missing choice counts against the share."""
    counts = Counter(sorted(filter(None, ks)))
    if not counts:
        return None, 0.0
    k, count = counts.most_common(1)[0]
    return k, count / len(ks)
