"""Time clustval beside its peers on one thread, check that values agree, and print the ratios."""

import argparse
import importlib
import os
import pkgutil

from benchmarks import page, suites

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def main():
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--data", help="the folder of public benchmark sets")
    parser.add_argument("--write", action="store_true", help="put the tables in the manual")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(names):
        parser.error(f"there is no suite {min(unknown)!r}; choose from {', '.join(names)}")
    if arguments.write and not arguments.data:
        parser.error("--write needs --data, or the tables would lose their rows on accuracy")
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # before NumPy loads
    if arguments.data:
        os.environ["CLUSTVAL_DATA"] = arguments.data
    for name in arguments.suites or names:
        suite = importlib.import_module(f"benchmarks.suites.{name}")
        heading, lines = page.heading(suite.__doc__), []
        print(f"\n{heading}\n\n{page.PRINTED_HEADER}")
        for row in suite.rows():
            lines.append(page.line(row))
            print(page.printed_line(row), flush=True)
        if arguments.write and lines:
            page.PATH.write_text(
                page.with_table(page.PATH.read_text("utf-8"), heading, lines), "utf-8"
            )


if __name__ == "__main__":
    main()
