"""What indices there are."""

from typing import TYPE_CHECKING, Any

from clustval.indices.registry import INDICES, Index
from clustval.statistics.base import Takes

if TYPE_CHECKING:
    import pandas as pd


def catalogue() -> "pd.DataFrame":
    """Return a row for each index, by name: its kind, rule, range, cost, definition and source."""
    import pandas as pd

    return pd.DataFrame(map(describe, INDICES)).set_index("name")


def describe(index: Index) -> dict[str, Any]:
    return {
        "name": index.name,
        "kind": index.kind,
        "best": index.best,
        "low": index.bounds[0],
        "high": index.bounds[1],
        "cost": index.cost,
        "any_metric": Takes.ANY_METRIC in index.takes,
        "status": index.status,
        "parameters": index.defaults,
        "aliases": index.aliases,
        "description": index.description,
        "source": index.source,
        "peers": index.peers,
    }
