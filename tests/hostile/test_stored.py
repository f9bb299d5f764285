"""What a release stored opens in later ones. Each file holds results on three blobs of 15 rows."""

import gzip
import json
import pickle
from pathlib import Path

import pytest

STORED = sorted(Path(__file__).with_name("stored").glob("*.pickle.gz"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_pickled_results_open_and_still_compute(path):
    results = pickle.loads(gzip.decompress(path.read_bytes()))
    partition = results.pop("partition")
    assert partition.sizes.tolist() == [15, 15, 15]
    assert partition.memberships.shape == (45, 3)
    assert results["verdict"].stability.min() > 0.9
    for result in results.values():
        assert json.loads(json.dumps(result.to_dict()))["k"] == 3
        assert str(result)
