"""A model file whose parts were changed is refused, and never crashes the process."""

import io
import json
import warnings
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from scipy import sparse

import clustval as cv
from clustval.results.saving.archive import SEAL, seal

N_MUTATIONS = 40
STRANGE = [None, -1, 0, 10**9, 0.5, "", "text", [], [[]], {}, True, {"array": 0}, {"float": "nan"}]
ARRAY_CHANGES = [
    lambda a: a[:-1],
    lambda a: a[..., :-1],
    lambda a: a[None],
    lambda a: np.concatenate([a, a]),
    lambda a: a.astype(str),
    lambda a: a.astype(np.int8 if a.dtype.kind == "f" else float),
    lambda a: a + 10**6,
    lambda a: a - 10**6,
    lambda a: a * np.nan,
]


def table():
    rows = cv.datasets.example(n_rows=120)
    return rows.mask(np.random.default_rng(0).random(rows.shape) < 0.02), {"k": 5}


def rings():
    angles = np.linspace(0, 40 * np.pi, 200)
    return np.c_[np.cos(angles), np.sin(angles)] * np.repeat([1, 3], 100)[:, None], {}


def words():
    counts = np.random.default_rng(0).poisson(np.kron(np.eye(3), np.ones((30, 20))) * 2)
    return sparse.csr_array(counts.astype(float)), {"metric": "manhattan", "k": 3}


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def mutated(parts, rng):
    """Change one value of the record, or one array. The checksums of the zip stay right."""
    if rng.random() < 0.5:
        nodes = list(places(record := json.loads(parts["model.json"])))
        node, key = nodes[rng.integers(len(nodes))]
        node[key] = STRANGE[rng.integers(len(STRANGE))]
        return parts | {"model.json": json.dumps(record).encode()}
    name = rng.choice([each for each in parts if each.endswith(".npy")])
    with np.errstate(all="ignore"):
        change = ARRAY_CHANGES[rng.integers(len(ARRAY_CHANGES))]
        np.save(stream := io.BytesIO(), change(np.load(io.BytesIO(parts[name]))))
    return parts | {name: stream.getvalue()}


def written(parts, path):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("job", [table, rings, words])
def test_a_changed_file_is_refused(job, tmp_path):
    (X, options), rng = job(), np.random.default_rng(0)
    with zipfile.ZipFile(path := cv.choose(X, **options).save(tmp_path / "model")) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if name != SEAL}
    for _ in range(N_MUTATIONS):
        if (changed := mutated(parts, rng)) == parts:
            continue
        with pytest.raises(cv.InputError, match="Cannot load"):
            cv.load(written(changed | {SEAL: seal(parts)}, path))
        try:
            forged = cv.load(written(changed | {SEAL: seal(changed)}, path))
        except cv.InputError:
            continue
        # Kernels check no bounds. With a forged seal any error will do, but not a wild read.
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            forged.assign(X)
