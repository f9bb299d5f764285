"""The `compile` command. Its docstring is its help."""

from typing import Annotated

from cyclopts import Parameter

from clustval.runtime.errors import InputError, counted


def compile(
    *,
    n_jobs: int | None = None,
    progress: Annotated[bool, Parameter(negative="--no-progress")] = True,
) -> None:
    """Compile for this machine now, so that no later run waits: for images and CI.

    Parameters
    ----------
    n_jobs
        The number of processes; all cores by default, up to eight.
    progress
        Show a progress bar on a terminal.
    """
    from clustval.runtime import precompiling
    from clustval.runtime.kernel_cache import can_keep
    from clustval.runtime.settings import Settings

    settings = Settings(n_jobs=n_jobs, progress=progress)
    waiting = precompiling.missing("all")
    if all(can_keep(each.kernel) for each in waiting):
        precompiling.compile_all(waiting, settings)
        for variant in precompiling.missing("all"):  # if another process has failed
            variant.compile()
    if precompiling.missing("all"):
        raise InputError("Cannot keep the compiled code. Set NUMBA_CACHE_DIR to a writable folder.")
    print(f"Compiled {counted(len(waiting), 'kernel')}." if waiting else "All is compiled already.")
