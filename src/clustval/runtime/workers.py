"""A Dask cluster in place of the thread pool. Dask is imported only once there is a client."""

import pickle
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from clustval.runtime.errors import InputError, import_extra
from clustval.runtime.threads import single_threaded

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_PER_THREAD, FEWEST_TASKS = 8, 64  # handed out ahead of the result that is awaited

_by_address: dict[str, Any] = {}


def connect(client: Any) -> Any:
    """Return a running client, given one or the address of a scheduler."""
    distributed = import_extra("distributed", "dask")
    if isinstance(client, str) and client:
        if not is_running(_by_address.get(client)):
            _by_address[client] = _client_at(client, distributed)
        return _by_address[client]
    if not isinstance(client, distributed.Client):
        raise InputError(
            f"client must be a Dask Client or a scheduler's address, not {client!r:.60}."
        )
    if not is_running(client):
        raise InputError(f"The Dask client is {client.status}. Pass one that is running.")
    return client


def is_running(client: Any) -> bool:
    return client is not None and client.status == "running"


def current_client(client: Any) -> Any:
    """Return a context in which Dask collections are computed on this client, if there is one."""
    return nullcontext() if client is None else connect(client).as_current()


def on_client(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make the keyword `client` of a function the `current_client` during each call."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with current_client(kwargs.get("client")):
            return function(*args, **kwargs)

    return call


def remote_map(
    function: Callable[[Item], Result], items: Sequence[Item], client: Any
) -> Iterator[Result]:
    """Yield function(item) in order, from the workers, holding few results at a time.

    The function, with the data that it holds, travels once. It goes as a task and is not scattered,
    so the scheduler keeps a copy and can repeat whatever a dead worker had done.
    """
    if not items:
        return
    name = f"clustval-{uuid.uuid4().hex}"
    ahead = max(FEWEST_TASKS, TASKS_PER_THREAD * sum(client.nthreads().values()))
    with sending_data():
        shared = client.submit(pickle.loads, packed(function), key=f"data-{name}")
    running: deque[Any] = deque()
    try:
        for number, item in enumerate(items):
            with sending_data():
                running.append(client.submit(_apply, shared, packed(item), key=(name, number)))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in (shared, *running):
            future.release()


def packed(thing: Any) -> bytes:
    """Pickle anything, closures too."""
    import cloudpickle

    return bytes(cloudpickle.dumps(thing))


@contextmanager
def sending_data() -> Iterator[None]:
    """Silence Dask's advice to load data on the workers, where the user has it in memory here."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


def _client_at(address: str, distributed: Any) -> Any:
    client = distributed.Client.__new__(distributed.Client)
    try:
        client.__init__(address, set_as_default=False)
    except (OSError, ValueError) as error:
        client.close()  # left to the end of the program, a half-made client delays it by a minute
        raise InputError(f"No Dask scheduler answers at {address!r}: {error}") from None
    return client


def _apply(function: Callable[[Any], Result], item: bytes) -> Result:
    with single_threaded():
        return function(pickle.loads(item))
