"""Does an index's choice of k survive a change of fuzzifier?"""

from collections.abc import Iterable, Iterator
from typing import Any, Unpack

from clustval.api.keywords import Indices, Ks, RobustnessOptions
from clustval.api.options import open_data
from clustval.api.public import public
from clustval.api.sweeping import sweep
from clustval.data.memberships import parse_fuzzifier
from clustval.results.robustness import Robustness
from clustval.runtime.errors import InputError
from clustval.selection.candidates import default_ks, parse_ks

FUZZIFIERS = (1.2, 1.5, 2.0, 3.0, 5.0)
FUZZY_INDICES = ("hy", "xie_beni", "kwon", "chen_linkens", "mpc", "pcaes", "ecs")
MAX_DEFAULT_K = 14


@public
def robustness(
    X: Any,
    k: Ks = None,
    indices: Indices = None,
    *,
    fuzzifiers: Iterable[float] = FUZZIFIERS,
    **params: Unpack[RobustnessOptions],
) -> Robustness:
    """Sweep fuzzy c-means over k at each fuzzifier, and see how stable each index's choice is.

    Parameters
    ----------
    X
        As for `sweep`, whose scale it takes.
    k
        The numbers of clusters to try: by default 2 to sqrt(n), at most 14.
    indices
        As in `sweep`. By default `hy` and six of its rivals; `hy` scales the columns to [0, 1].
    fuzzifiers
        The values to try, each above 1.
    **params
        The other parameters of `fcm`.

    Returns
    -------
    Robustness
        Its `k` is the usual choice, and its `table` has each index's at each fuzzifier.

    Examples
    --------
    >>> robustness([0, 1, 2, 10, 11, 12, 20, 21, 22], fuzzifiers=[1.5, 2]).choices["xie_beni"]
    {1.5: 3, 2.0: 3}
    """
    if "fuzzifier" in params or not isinstance(fuzzifiers, Iterable):
        raise InputError("robustness varies the fuzzifier; list its values as fuzzifiers=[...].")
    if not (values := sorted(set(map(parse_fuzzifier, fuzzifiers)))):
        raise InputError("The list of fuzzifiers is empty.")
    ks = (
        default_ks(len(open_data(X, params, is_kept=False)[0]))[: MAX_DEFAULT_K - 1]
        if k is None
        else parse_ks(k)
    )
    if indices is None:
        indices = FUZZY_INDICES
    elif isinstance(indices, Iterator):  # each sweep reads them
        indices = list(indices)
    return Robustness({m: sweep(X, "fcm", ks, indices, fuzzifier=m, **params) for m in values})
