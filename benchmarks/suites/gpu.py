"""On a GPU.

Times are by the wall clock and with every core. The targets are for an H100.
"""

import time
from importlib.util import find_spec

import numba
import numpy as np

import clustval as cv
from benchmarks.harness import Row, blobs, ratio_row, seconds, timed
from clustval.runtime.device import require_gpu

N, K = 1_000_000, 10
CHUNK = 1024  # rows of torch's distances at a time: 8 GB


def rows():
    try:
        require_gpu()
    except cv.InputError:
        return
    if numba.config.ENABLE_CUDASIM:
        return
    X, y = blobs(N, 16, K)
    work = f"silhouette, {N:,} x 16"
    took, value = on_gpu(X, y, "silhouette")
    yield time_row(work, took, limit=5)
    if find_spec("torch"):
        torch_silhouette(X[:5000], y[:5000])
        peer_time, peer_value = timed(lambda: torch_silhouette(X, y), time.perf_counter)
        np.testing.assert_allclose(value, peer_value, rtol=1e-6)
        yield ratio_row(work, took, "torch.cdist in float64", peer_time, target=3)
    took, _ = on_gpu(*blobs(N, 64, K), "ancv")
    yield time_row(f"ancv, {N:,} x 64", took, limit=30)


def on_gpu(X, y, index):
    """Check a part against the CPU, which also compiles, then time the whole with its copies."""
    part = X[:20_000], y[:20_000], index
    np.testing.assert_allclose(cv.score(*part, device="cuda"), cv.score(*part), rtol=1e-9)
    return timed(lambda: cv.score(X, y, index, device="cuda"), time.perf_counter)


def time_row(work, took, limit):
    from numba import cuda

    card = cuda.get_current_device().name
    return Row(f"{work}, {card}", seconds(took), target=f"under {limit} s", met=took < limit)


def torch_silhouette(X, y):
    import torch

    X, y = torch.as_tensor(X, device="cuda"), torch.as_tensor(y, device="cuda")
    members = torch.nn.functional.one_hot(y).double()
    sizes = members.sum(dim=0)
    sums = torch.cat([torch.cdist(chunk, X) @ members for chunk in X.split(CHUNK)])
    own = (sums * members).sum(dim=1) / (sizes[y] - 1)
    nearest = (sums / sizes).masked_fill(members > 0, torch.inf).amin(dim=1)
    return ((nearest - own) / torch.maximum(own, nearest)).mean().item()
