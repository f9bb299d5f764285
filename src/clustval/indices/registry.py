"""How an index is declared, and what it returns."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypedDict, TypeVar, Unpack, get_args, get_type_hints

import numpy as np

from clustval.data.dataset import Clustering, Cost, Statistic, Takes, Undefined
from clustval.data.scaling import Scale
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError, require_choice
from clustval.runtime.registry import Registry, check_parameters, keyword_defaults
from clustval.runtime.settings import NoisePolicy
from clustval.statistics.contingency import Contingency

Status = Literal["standard", "approximation", "experimental"]
Rule = Literal["max", "min", "elbow", "knee", "step", "first", "before_first", "last", "none"]
Formula = TypeVar("Formula", bound=Callable[..., Any])

PEERS = ("clustercrit", "nbclust")


@dataclass(frozen=True)
class Score:
    """The value of an index, with what lies behind it.

    Attributes
    ----------
    per_point
        A value for each row, NaN for rows that took no part.
    per_cluster
        A value for each cluster. An index returns an array; users get it keyed by label.
    parts
        Named ingredients, such as compactness and separation.
    standard_error
        Set when the value is an estimate.
    passes
        Whether this k passes the test of an index whose rule is "first" or "last".
    reason
        Why the value is NaN.
    """

    value: float
    per_point: Floats | None = None
    per_cluster: Any = None
    parts: Mapping[str, float] = field(default_factory=dict)
    standard_error: float | None = None
    passes: bool | None = None
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: object) -> "Score":
        return cls(math.nan, reason=str(reason))

    @classmethod
    def mean_of(cls, per_point: Floats, clustering: Clustering) -> "Score":
        """Return the mean over all points, keeping the values per point and per cluster."""
        sums = clustering.cluster_sums(per_point)
        return cls(float(sums.sum() / clustering.n_points), per_point, sums / clustering.sizes)


@dataclass(frozen=True, eq=False)
class Index:
    """The declaration of an index. `index` explains the fields."""

    name: str
    formula: Callable[..., float | Score]
    best: Rule
    bounds: tuple[float, float] = (-math.inf, math.inf)
    source: str = ""
    aliases: tuple[str, ...] = ()
    peers: str = ""
    status: Status = "standard"
    same_as: str | None = None
    votes: bool = True
    degree: float | None = 0
    scale: Scale = False
    noise: NoisePolicy | None = None
    one_cluster: bool = False
    neighbors: tuple[int, ...] = ()
    across: Callable[..., Sequence[Score]] | None = None
    declared_takes: Takes | None = None
    declared_cost: Cost | str | None = None

    @cached_property
    def statistics(self) -> tuple[Any, ...]:
        """The types of the formula's positional parameters."""
        hints = get_type_hints(self.formula)
        names = [n for n in inspect.signature(self.formula).parameters if n not in self.defaults]
        for name in names:
            hint = hints.get(name)
            if not (isinstance(hint, type) and issubclass(hint, _SOURCES)):
                raise InputError(
                    f"Annotate {name!r} of {self.name} with a statistic, such as cv.Scatter or "
                    "cv.Clustering, or put it after a * to make it an option."
                )
        return tuple(hints[name] for name in names)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return keyword_defaults(self.formula)

    @cached_property
    def kind(self) -> str:
        """One of internal, series, fuzzy and external."""
        kinds = {getattr(each, "kind", "internal") for each in self.statistics} - {"internal"}
        return min(kinds, default="series" if self.across else "internal")

    @cached_property
    def cost(self) -> str:
        """How its time grows, as text."""
        return str(self._cost)

    def measures_all_pairs(self, has_tree: bool = True) -> bool:
        """Whether it measures every pair of rows. Neighbours do, if no kd-tree can find them."""
        return self._cost in (Cost.PAIRS, Cost.SORTED_PAIRS) or (
            self._cost == Cost.NEIGHBORS and not has_tree
        )

    @cached_property
    def _cost(self) -> Cost | str:
        costs = [getattr(each, "cost", Cost.CELLS) for each in self.statistics]
        return self.declared_cost or max(costs, key=_cost_rank)

    @cached_property
    def takes(self) -> Takes:
        if self.declared_takes is not None:
            return self.declared_takes
        takes = ~Takes.PLAIN
        for each in self.statistics:
            takes &= getattr(each, "takes", Takes.PLAIN)
        return takes

    @property
    def description(self) -> str:
        return inspect.getdoc(self.formula) or ""


@dataclass(frozen=True)
class Request:
    """An index with the parameters that a user chose."""

    index: Index
    params: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_parameters(self.index.name, self.params, self.index.defaults)

    @classmethod
    def parse(cls, index: "str | Request", **params: Any) -> "Request":
        if isinstance(index, Request):
            return cls(index.index, {**index.params, **params})
        return cls(INDICES[getattr(index, "__name__", index)], params)

    @classmethod
    def parse_external(cls, index: "str | Request", **params: Any) -> "Request":
        """Like `parse`, but a name that two peers use means the one that compares labelings."""
        if isinstance(index, str):
            index = _EXTERNAL_MEANINGS.get(index.lower(), index)
        return cls.parse(index, **params)

    def __hash__(self) -> int:
        return hash(self.index)

    def __str__(self) -> str:
        if not self.params:
            return self.index.name
        settings = ",".join(f"{name}={value}" for name, value in self.params.items())
        return f"{self.index.name}:{settings}"


class _Indices(Registry[Index]):
    def __getitem__(self, name: str) -> Index:
        """Find `peer.name` among the aliases, and failing that the bare name."""
        peer, _, bare = str(name).lower().partition(".")
        if peer in PEERS and bare:
            claims = (each for each in self if f"{peer}.{bare}" in map(str.lower, each.aliases))
            return next(claims, None) or super().__getitem__(bare)
        return super().__getitem__(name)


INDICES = _Indices("index", "clustval.indices")
_EXTERNAL_MEANINGS = {"hubert": "hubert_gamma"}
_SOURCES = (Statistic, Clustering, Contingency)


class Declaration(TypedDict, total=False):
    """The further keywords of `index`, which explains them."""

    bounds: tuple[float, float]
    source: str
    aliases: tuple[str, ...]
    peers: str
    status: Status
    same_as: str | None
    votes: bool
    degree: float | None
    scale: Scale
    noise: NoisePolicy | None
    one_cluster: bool
    neighbors: tuple[int, ...]
    across: Callable[..., Sequence[Score]] | None


def index(
    *,
    best: Rule,
    name: str | None = None,
    takes: Takes | None = None,
    cost: Cost | str | None = None,
    **declaration: Unpack[Declaration],
) -> Callable[[Formula], Formula]:
    """Register the decorated function as an index.

    Its positional parameters are annotated with the statistics that it needs, and its keyword-only
    ones are its options. It returns a float or a `Score`, or raises `Undefined`. Its docstring is
    its entry in the catalogue.

    Parameters
    ----------
    best
        The selection rule: "max", "min", "elbow", "knee", "step", "first" (the smallest k whose
        score `passes`), "before_first" (one less than that), "last" (the largest that passes, or
        else 1) or "none".
    name
        The function's name, unless given.
    takes, cost
        What data it accepts and how its time grows, where its statistics do not tell. A cost that
        is none of `Cost` is only shown.
    bounds, source, aliases, peers
        Its range, its publication, its names elsewhere, and how other packages differ. A name
        that means another index here is listed with its package, as in "NbClust.rubin".
    status
        "standard", "approximation" (of a source that leaves gaps) or "experimental" (never votes).
    same_as
        The index that it always agrees with. The two count once in a vote.
    votes
        False keeps it out of the vote, as an index that cannot compare different k should be.
    degree
        Multiplying the data by c multiplies the value by c ** degree. None if no such law holds.
    scale
        The scale that it presumes, if its choice depends on the units.
    noise
        A noise policy that is part of its definition.
    one_cluster
        Whether it has a value at k = 1.
    neighbors
        The steps from k that it asks of `Series`. A sweep clusters those too.
    across
        A function from the defined scores of all candidates to their final scores, for an index
        that is normalised over them. It gets those of the index's options that it names.

    Returns
    -------
    Callable
        A decorator, which leaves the function as it is.

    Examples
    --------
    >>> import clustval as cv
    >>> @cv.register_index(best="max", bounds=(0, 1))
    ... def explained_share(scatter: cv.Scatter) -> float:
    ...     return scatter.between / scatter.total
    >>> cv.score([0, 2, 4, 6], [0, 0, 1, 1], "explained_share")
    0.8
    """
    require_choice("selection rule", best, get_args(Rule))

    def register(formula: Formula) -> Formula:
        entry = Index(
            name or formula.__name__,
            formula,
            best,
            declared_takes=takes,
            declared_cost=cost,
            **declaration,
        )
        if not entry.statistics:
            raise InputError(f"{entry.name} must take at least one statistic.")
        INDICES.add(entry.name, entry, formula.__module__, entry.aliases)
        return formula

    return register


def is_form(form: str, other: str) -> bool:
    """Check an index's option `form`, and say whether it is `other` instead of the default."""
    require_choice("form", form, ("default", other))
    return form == other


def ratio(numerator: float, denominator: float, if_both_zero: str = "it is 0/0") -> float:
    """Divide. A non-zero number over zero is infinite, and 0/0 is undefined."""
    if denominator != 0:
        return float(numerator) / float(denominator)
    if numerator == 0:
        raise Undefined(if_both_zero)
    return math.copysign(math.inf, numerator)


def ratios_or_zero(numerators: Floats, denominators: Floats) -> Floats:
    """Divide term by term, giving 0 where the denominator is 0."""
    quotients = np.zeros(np.shape(numerators))
    return np.divide(numerators, denominators, out=quotients, where=denominators != 0)


def _cost_rank(cost: str) -> int:
    return [*Cost, cost].index(cost)


register_index = index  # its public name: `cv.index` gives an index parameters
