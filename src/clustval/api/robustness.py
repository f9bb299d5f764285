"""Does an index's choice of k survive a change of fuzzifier?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clustval.api.comparison import Comparison
from clustval.api.display.base import Displayed, in_pyplot
from clustval.api.options import open_data
from clustval.api.sweeping import sweep
from clustval.data.errors import InputError, listed
from clustval.data.memberships import parse_fuzzifier
from clustval.selection.candidates import default_ks, parse_ks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from clustval.api.display.robustness import RobustnessDisplay

FUZZIFIERS = (1.2, 1.5, 2.0, 3.0, 5.0)
FUZZY_INDICES = ("hy", "xie_beni", "kwon", "chen_linkens", "mpc", "pcaes", "ecs")
MAX_DEFAULT_K = 14


@dataclass(frozen=True, eq=False, repr=False)
class Robustness(Displayed):
    """Each index's choice of k at each fuzzifier.

    Attributes
    ----------
    comparisons
        The sweep at each fuzzifier. Values of an index do not compare from one to another.
    """

    comparisons: dict[float, Comparison]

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

    def plot(self) -> "Figure":
        """Draw each index's choice against the fuzzifier."""
        from clustval.report.fuzzy_plots import choices_by_fuzzifier

        return in_pyplot(choices_by_fuzzifier(self.choices, self.k))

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

    def display(self) -> "RobustnessDisplay":
        from clustval.api.display.robustness import RobustnessDisplay

        return RobustnessDisplay(self)

    @property
    def _first(self) -> Comparison:
        return next(iter(self.comparisons.values()))


def robustness(
    X: Any,
    k: int | Iterable[int] | None = None,
    indices: Any = None,
    *,
    fuzzifiers: Iterable[float] = FUZZIFIERS,
    **params: Any,
) -> Robustness:
    """Sweep fuzzy c-means over k at each fuzzifier, and see how stable each index's choice is.

    Parameters
    ----------
    k
        The numbers of clusters to try: by default 2 to sqrt(n), at most 14.
    indices
        As in `sweep`. By default `hy` and six of its rivals; `hy` scales the columns to [0, 1].
    **params
        The other parameters of `fcm`, and the shared keywords.

    Examples
    --------
    >>> robustness([0, 1, 2, 10, 11, 12, 20, 21, 22], fuzzifiers=[1.5, 2]).choices["xie_beni"]
    {1.5: 3, 2.0: 3}
    """
    if "fuzzifier" in params or not isinstance(fuzzifiers, Iterable):
        raise InputError("robustness varies the fuzzifier; list its values as fuzzifiers=[...].")
    if not (values := sorted(set(map(parse_fuzzifier, fuzzifiers)))):
        raise InputError("The list of fuzzifiers is empty.")
    ks = default_ks(len(open_data(X, params)[0]))[: MAX_DEFAULT_K - 1] if k is None else parse_ks(k)
    indices = FUZZY_INDICES if indices is None else indices
    return Robustness({m: sweep(X, "fcm", ks, indices, fuzzifier=m, **params) for m in values})


def _most_frequent(ks: list[int | None]) -> tuple[int | None, float]:
    """Ties go to the smaller k. A missing choice counts against the share."""
    counts = Counter(sorted(filter(None, ks)))
    if not counts:
        return None, 0.0
    k, count = counts.most_common(1)[0]
    return k, count / len(ks)
