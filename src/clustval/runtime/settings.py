"""How a job runs: the shared keywords that do not describe the data."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from clustval.runtime.caller import name_of, setting
from clustval.runtime.device import require_gpu
from clustval.runtime.errors import InputError, require_choice
from clustval.runtime.progress import track
from clustval.runtime.ranges import require_whole
from clustval.runtime.threads import ordered_map
from clustval.runtime.workers import connect, is_running, remote_map

Item = TypeVar("Item")
Result = TypeVar("Result")
NoisePolicy = Literal["nearest", "drop", "singletons", "cluster"]

NOISE_POLICIES = get_args(NoisePolicy)
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


@dataclass(frozen=True)
class Settings:
    """The noise policy, the seed and the resources of one job."""

    noise: NoisePolicy = "nearest"
    sample_size: int | None = None
    random_state: int = 0
    n_jobs: int | None = None
    memory: int | str = 256 * 2**20
    device: str = "cpu"
    client: Any = None
    progress: bool = False

    def __post_init__(self) -> None:
        require_choice("noise policy", self.noise, NOISE_POLICIES)
        require_choice("device", self.device, ("cpu", "cuda"))
        require_whole(name_of("random_state"), self.random_state, least=0)
        if self.sample_size is not None:
            require_whole(name_of("sample_size"), self.sample_size, least=10)
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or not self.n_jobs):
            raise InputError(
                f"n_jobs must be a whole number other than 0, not {self.n_jobs!r}. "
                "-1 means all cores, and -2 all but one."
            )
        if self.budget < 2**20:
            raise InputError(f"{setting('memory', self.memory)} is too little. Allow at least 1MB.")
        if self.device == "cuda":
            if self.client is not None:
                raise InputError(
                    "A job runs on one GPU or on a Dask cluster: set "
                    f"{name_of('device')} or {name_of('client')}."
                )
            require_gpu()

    @classmethod
    def parse(cls, client: Any = None, **keywords: Any) -> "Settings":
        """Return the settings for a user's keywords, in which `client` may be an address."""
        return cls(client=None if client is None else connect(client), **keywords)

    def __getstate__(self) -> dict[str, Any]:
        """A copy in another process, such as a worker's, has neither the client nor a terminal."""
        return vars(self) | {"client": None, "progress": False}

    @property
    def has_cluster(self) -> bool:
        """False also once the client has closed, since a result computes its plots later."""
        return is_running(self.client)

    @property
    def budget(self) -> int:
        """The working memory in bytes, beyond a few arrays of the data's size."""
        if isinstance(self.memory, int):
            return self.memory
        parsed = re.fullmatch(r"(\d+\.?\d*) *([kmgt]?)i?b?", str(self.memory).strip().lower())
        if not parsed:
            raise InputError(f"{setting('memory', self.memory)} is not a size like 256MB or 2GB.")
        return int(float(parsed[1]) * _BYTES[parsed[2]])

    @property
    def threads(self) -> int:
        if self.n_jobs is not None and self.n_jobs > 0:
            return self.n_jobs
        return max(1, usable_cores() + 1 + (self.n_jobs or -1))

    def serial(self) -> "Settings":
        """Return the same for small work, which gains nothing from threads, devices or workers."""
        return replace(self, n_jobs=1, progress=False, device="cpu", client=None)

    def rng(self, *stream: int) -> np.random.Generator:
        """Return a generator that depends on the seed and on `stream` alone."""
        return np.random.default_rng([self.random_state, *stream])

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], description: str = ""
    ) -> Iterator[Result]:
        """Run function(item) on the thread pool and yield the results in order."""
        threads = self.threads if len(items) > 1 else 1  # a small job need not count the cores
        return self.track(ordered_map(function, items, threads), description, len(items))

    def map_distributed(
        self, function: Callable[[Item], Result], items: Sequence[Item], description: str = ""
    ) -> Iterator[Result]:
        """Like `map`, but on the cluster if there is one. So `function` must only return things."""
        if not self.has_cluster:
            return self.map(function, items, description)
        return self.track(remote_map(function, items, self.client), description, len(items))

    def track(self, items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
        """Yield the items, under a progress bar if one is wanted."""
        shown = self.progress and description and total > 1
        return track(items, description, total) if shown else iter(items)


@cache
def usable_cores() -> int:
    """Count those that the process's affinity and its container's quota allow."""
    from joblib import cpu_count

    return cpu_count()
