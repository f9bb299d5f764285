"""What a verdict's clusters are: their description, as a record and as columns."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import pandas as pd

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.describing.description import Describer
from clustval.describing.layout import Drawn
from clustval.describing.records import Description
from clustval.runtime.arrays import Ints


def describe(data: Dataset, partition: Partition, prepared: tuple[Dataset, Ints]) -> Description:
    drawn = cache(partial(Drawn.of, data, partition.codes, prepared))
    return Describer(data, partition.codes, list(map(str, partition.names)), drawn).description()


def cluster_frame(description: Description, facts: Mapping[str, Any]) -> pd.DataFrame:
    """Return the facts, and then whatever of the description any cluster has."""
    clusters = description.clusters
    rules = [each.rule for each in clusters]
    columns: dict[str, list[Any]] = {
        "name": [each.name for each in clusters],
        "sentence": [each.sentence for each in clusters],
        "keywords": [list(each.keywords) for each in clusters],
        "markers": [[gene.name for gene in each.markers] for each in clusters],
        "members": [list(each.members) for each in clusters],
        "examples": [list(each.examples) for each in clusters],
        "rule": [rule and rule.text for rule in rules],
        "rule_precision": [rule and rule.precision for rule in rules],
        "rule_recall": [rule and rule.recall for rule in rules],
    }
    present = {name: values for name, values in columns.items() if any(values)}
    return pd.DataFrame({**facts, **present}).rename_axis("cluster")
