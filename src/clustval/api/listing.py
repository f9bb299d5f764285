"""What indices there are."""

import inspect
import math
from typing import TYPE_CHECKING, Any

from clustval.data.dataset import Takes
from clustval.indices.evidence import evidence
from clustval.indices.registry import INDICES, Index
from clustval.selection.rules import RULES

if TYPE_CHECKING:
    import pandas as pd

KINDS = {
    "internal": "Indices of one partition",
    "series": "Indices of a series of partitions",
    "fuzzy": "Indices of a soft partition",
    "external": "Indices that compare two labelings",
}
STATUSES = {
    "approximation": "our approximation of a source that leaves gaps",
    "experimental": "experimental, and never votes",
}


def catalogue() -> "pd.DataFrame":
    """Return a row for each index, by name: its kind, rule, range, cost, definition and source.

    The last columns say how well it chose in the study of docs/which-index.md.

    Returns
    -------
    DataFrame
        Indexed by name. Its column `parameters` has each index's, with their defaults.

    Examples
    --------
    >>> catalogue().loc["davies_bouldin", "best"]
    'min'
    """
    import pandas as pd

    return pd.DataFrame(map(describe, INDICES)).set_index("name")


def describe(index: Index) -> dict[str, Any]:
    """Return the index's declaration as plain data."""
    return {
        "name": index.name,
        "kind": index.kind,
        "best": index.best,
        "low": index.bounds[0],
        "high": index.bounds[1],
        "cost": index.cost,
        "any_metric": Takes.ANY_METRIC in index.takes,
        "status": index.status,
        "same_as": index.same_as,
        "parameters": index.defaults,
        "aliases": index.aliases,
        "description": index.description,
        "notation": family(index)[1],
        "source": index.source,
        "peers": index.peers,
        **evidence(index.name),
    }


def family(index: Index) -> tuple[str, str]:
    """Return the title of a built-in index's module, and the notation that its formulas share."""
    module = inspect.getmodule(index.formula)
    is_built_in = module is not None and module.__name__.startswith("clustval.")
    title, _, notation = ((is_built_in and inspect.getdoc(module)) or "").partition("\n\n")
    return title.rstrip("."), notation


def facts(index: Index) -> dict[str, str]:
    """Return the index's declaration in words, by heading."""
    options = (f"`{name}={value!r}`" for name, value in index.defaults.items())
    is_external = index.kind == "external"
    found = {
        "Best": RULES[index.best],
        "Range": _range(*index.bounds),
        "Cost": index.cost,
        "Data": "" if is_external else _data(index.takes),
        "Units": _units(index),
        "Options": ", ".join(options),
        "Status": STATUSES.get(index.status, ""),
        "Same as": f"`{index.same_as}`" if index.same_as else "",
        "Other names": ", ".join(f"`{alias}`" for alias in index.aliases),
        "Source": index.source,
        "Elsewhere": index.peers,
    }
    return {heading: text for heading, text in found.items() if text}


def _range(low: float, high: float) -> str:
    if low == -math.inf:
        return "any number" if high == math.inf else f"at most {high:g}"
    return f"{low:g} or more" if high == math.inf else f"{low:g} to {high:g}"


def _data(takes: Takes) -> str:
    metrics = "any metric" if Takes.ANY_METRIC in takes else "Euclidean coordinates"
    rows = "dense or sparse rows" if Takes.SPARSE in takes else "dense rows"
    weights = "any weights" if Takes.WEIGHTS in takes else "whole weights"
    return f"{metrics}; {rows}; {weights}"


def _units(index: Index) -> str:
    if index.scale:
        return f"its choice depends on them, so a sweep that names it uses `scale={index.scale!r}`"
    if index.degree is None:
        return "its value depends on them"
    return f"it scales with the distances to the power {index.degree:g}" if index.degree else ""
