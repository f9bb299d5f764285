"""A fixed order for the rows of a Dask frame that has been merged, shuffled or indexed anew.

Dask shuffles rows in the order in which its tasks happen to finish, and plans each selection of
columns apart. So `frame[columns]` and `frame["label"]` come out in different orders, and in others
each time that they are computed.
"""

from typing import Any

import numpy as np

from clustval.runtime.chunks import is_dask
from clustval.runtime.errors import InputError

_MOVING_STEPS = {"ShuffleBase", "Merge"}
_LOOSE_TASKS = ("zpartd-", "shuffle-barrier-")
PERSIST = "Call .persist() on the frame first, and take everything from the result."


def is_shuffled(collection: Any) -> bool:
    """Whether it is a frame or series whose rows move between partitions."""
    if not hasattr(collection, "map_partitions"):
        return False
    kinds = {type(step) for step in collection.expr.lower_completely().walk()}
    return any(base.__name__ in _MOVING_STEPS for kind in kinds for base in kind.__mro__)


def partitions_in_fixed_order(frame: Any) -> list[Any]:
    """Return delayed partitions, in an order that is the same for any of the frame's columns."""
    import dask
    from dask.dataframe.dask_expr import new_collection

    with dask.config.set({"dataframe.shuffle.method": "tasks"}):
        plan = _by_tasks(frame.expr, {}).lower_completely()
        return list(new_collection(plan).to_delayed(optimize_graph=False))


def require_fixed_graph(parts: list[Any], what: str) -> None:
    """Refuse a shuffle that is already made into tasks, since its order cannot be fixed."""
    names = (key[0] if isinstance(key, tuple) else key for key in parts[0].dask)
    if any(str(name).startswith(_LOOSE_TASKS) for name in names):
        raise InputError(
            f"The rows of {what} come from a shuffled frame, so their order differs each time "
            f"that they are computed. {PERSIST} Or pass the frame's own columns, not arrays."
        )


def require_same_source(*inputs: Any) -> None:
    """Refuse to match rows in memory with a shuffled frame, unless its order is settled anyway."""
    given = [each for each in inputs if each is not None]
    if all(is_dask(each) or is_dask(getattr(each, "codes", None)) for each in given):
        return
    for frame in filter(is_shuffled, given):
        if _checksum(frame.to_delayed()) != _checksum(partitions_in_fixed_order(frame)):
            raise InputError(
                "A Dask frame that was merged, shuffled or indexed anew has its rows in another "
                f"order each time, so they cannot be matched with those in memory. {PERSIST}"
            )


def _by_tasks(step: Any, done: dict[str, Any]) -> Any:
    """Return the plan with any shuffle that the user chose replaced by the one that keeps order."""
    if step._name not in done:
        inputs = {id(each): _by_tasks(each, done) for each in step.dependencies()}
        operands = [inputs.get(id(each), each) for each in step.operands]
        for place, name in enumerate(step._parameters):
            if name in ("method", "shuffle_method") and operands[place] in ("disk", "p2p"):
                operands[place] = "tasks"
        is_same = all(new is old for new, old in zip(operands, step.operands))
        done[step._name] = step if is_same else type(step)(*operands)
    return done[step._name]


def _checksum(parts: list[Any]) -> int:
    """Sum each row's hash times its position, which does not depend on where the parts are cut."""
    import dask

    total, first = 0, 0
    for length, plain, placed in dask.compute(*map(dask.delayed(_hash_sums), parts)):
        total, first = total + first * plain + placed, first + length
    return total % 2**64


def _hash_sums(piece: Any) -> tuple[int, int, int]:
    from pandas.util import hash_pandas_object

    hashes = hash_pandas_object(piece, index=False).to_numpy()
    return len(piece), int(hashes.sum()), int(hashes @ np.arange(len(piece), dtype=np.uint64))
