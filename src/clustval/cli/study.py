"""The `study` command. Its docstring is its help."""

import runpy
from pathlib import Path

import clustval as cv
from clustval.cli.options import Computing, parse_grid, parse_indices, parse_ks, parse_named
from clustval.cli.output import Output, tell
from clustval.runtime.errors import InputError


def study(
    *data: str,
    algorithm: list[str] | None = None,
    k: str | None = None,
    index: list[str] | None = None,
    grid: list[str] | None = None,
    plugin: list[Path] | None = None,
    sets: int = 3,
    truth: str = "label",
    max_rows: int | None = None,
    out: Path | None = None,
    output: Output = Output(),
    computing: Computing = Computing(),
) -> None:
    """Find out which index to trust, on data whose classes are known.

    Parameters
    ----------
    data
        Folders of labelled tables, or kinds of generated data such as rings; by default every
        kind. noisy_blobs or mixed_density reruns a case study of Tomasini et al. (2017).
    algorithm
        A clusterer, as in ward; kmeans by default. Repeat it to let the indices choose among some.
    k
        The numbers of clusters, as in 2:20, or true for each set's own. By default 2 to sqrt(n).
    index
        An index, as in cip or ancv:n_neighbors=5, or all. Repeat it for several. By default all
        that select among hard partitions without clustering again.
    grid
        Values to try for a parameter of the algorithm, as in eps=0.1,0.2.
    plugin
        A Python file to run first, which registers your own indices or clusterers.
    sets
        How many sets to generate of each kind.
    truth
        The column of true labels in each table.
    max_rows
        Cut larger sets to a random sample of this many rows.
    out
        A folder for the tables and plots. The same command resumes from it if it was interrupted.
    """
    from clustval.studies.sources import table_files
    from clustval.studies.store import check_folder

    tables = [file for each in data for file in table_files(Path(each))]
    inputs = list(map(str, [*tables, *(plugin or ())]))
    if out:
        check_folder(out, inputs)
    for path in plugin or ():
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        runpy.run_path(str(path))
    with output.working(*inputs):
        result = cv.study(
            data[0] if len(data) == 1 else data or None,
            [parse_named(each) for each in algorithm or ()] or None,
            k if k in (None, "true") else parse_ks(str(k)),
            parse_indices(index),
            grid=parse_grid(grid),
            n_sets=sets,
            truth=truth,
            max_rows=max_rows,
            store=out and out / "progress",
            **computing.keywords(computing.sample_weight),
        )
        output.show(result)
        if out:
            tell(f"Wrote {len(result.save(out))} files to {out}.")
