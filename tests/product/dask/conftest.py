import numpy as np
import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="session")
def client():
    """Two worker processes. It is not Dask's default, so work reaches it only through `client=`."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # else it binds port 8787
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def busy_workers(client):
    """Return a function that counts the workers that have finished a task during this test."""

    def finished():
        return client.run(lambda dask_worker: dask_worker.state.executed_count)

    before = finished()
    return lambda: sum(count > before.get(worker, 0) for worker, count in finished().items())


@pytest.fixture(scope="session")
def blobs():
    def make(n, d=4, k=3):
        rng = np.random.default_rng(0)
        labels = rng.integers(k, size=n)
        return rng.uniform(-10, 10, (k, d))[labels] + rng.normal(size=(n, d)), labels

    return make
