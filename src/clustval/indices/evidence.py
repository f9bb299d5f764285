"""How well each index chose in the study behind docs/which-index.md."""

import json
from functools import cache
from importlib.resources import files

COLUMNS = {
    "agreement_kmeans": "adjusted Rand of its pick from a k-means sweep (fuzzy c-means if fuzzy)",
    "finds_k_kmeans": "share of sets on which that pick has the right k",
    "agreement_any": "adjusted Rand of its pick among the candidates of several algorithms",
    "finds_k_any": "share of sets on which that pick has the right k",
}


def evidence(name: str) -> dict[str, float | None]:
    """Return an index's figure for each of `COLUMNS`, or None where it took no part."""
    return dict.fromkeys(COLUMNS) | _stored().get(name, {})


@cache
def _stored() -> dict[str, dict[str, float]]:
    return dict(json.loads(files(__package__).joinpath("evidence.json").read_bytes()))
