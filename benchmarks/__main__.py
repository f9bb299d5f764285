"""Time clustval beside its peers on one thread, check that values agree, and print the ratios."""

import argparse
import importlib
import os
import pkgutil

from benchmarks import suites

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def main():
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--data", help="the folder of public benchmark sets")
    arguments = parser.parse_args()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # before NumPy loads
    if arguments.data:
        os.environ["CLUSTVAL_DATA"] = arguments.data
    for name in arguments.suites or names:
        suite = importlib.import_module(f"benchmarks.suites.{name}")
        for number, row in enumerate(suite.rows()):
            if number == 0:
                print(f"\n## {suite.__doc__.splitlines()[0].rstrip('.')}\n")
                print("| Work | clustval | Peer | Result | Target |\n|---|---|---|---|---|")
            target = row.target + (" (**missed**)" if row.met is not None and not row.met else "")
            print(f"| {row.work} | {row.ours} | {row.peer} | {row.result} | {target} |", flush=True)


main()
