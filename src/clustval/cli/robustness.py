"""The `robustness` command. Its docstring is its help."""

import clustval as cv
from clustval.cli.inputs import Reading
from clustval.cli.options import Computing, File, parse_indices, parse_ks, parse_value
from clustval.cli.output import Output


def robustness(
    file: File,
    /,
    *,
    fuzzifiers: str = "1.2,1.5,2,3,5",
    k: str | None = None,
    index: list[str] | None = None,
    n_init: int = 10,
    max_iter: int = 300,
    keep_collapsed: bool = False,
    output: Output = Output(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Run fuzzy c-means at several fuzzifiers, and show how stable each index's k is.

    Parameters
    ----------
    fuzzifiers
        The values to try, each above 1.
    k
        The numbers of clusters, as in 2:20 (both ends included). By default 2 to sqrt(n) or 14.
    index
        An index, as in hy or pcaes:normaliser=min, or all. Repeat it for several.
    n_init
        The number of starts of each fit.
    max_iter
        The most rounds of each start.
    keep_collapsed
        Let indices select a fit whose centres coincide.
    """
    ks, indices = None if k is None else parse_ks(k), parse_indices(index)
    with output.working(file, computing.sample_weight):
        table, (weights,) = reading.load(file, computing.sample_weight)
        result = cv.robustness(
            table,
            ks,
            indices,
            fuzzifiers=map(parse_value, fuzzifiers.split(",")),
            n_init=n_init,
            max_iter=max_iter,
            keep_collapsed=keep_collapsed,
            **computing.keywords(weights),
        )
        output.show(result, file)
