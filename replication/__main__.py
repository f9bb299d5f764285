"""Rerun the papers' experiments, and print their answers beside ours as Markdown."""

import argparse
import importlib
import pkgutil
from pathlib import Path

from replication import papers
from replication.harness import Folder


def main():
    names = [module.name for module in pkgutil.iter_modules(papers.__path__)]
    parser = argparse.ArgumentParser(prog="python -m replication", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds papers/ and suite/")
    parser.add_argument("papers", nargs="*", help=f"any of {', '.join(names)}; all by default")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.papers) - set(names)):
        parser.error(f"unknown paper {unknown[0]!r}; choose from {', '.join(names)}")
    for name in arguments.papers or names:
        paper = importlib.import_module(f"replication.papers.{name}")
        print(f"\n## {paper.__doc__.splitlines()[0].rstrip('.')}")
        try:
            for table in paper.tables(Folder(arguments.folder)):
                for line in table.lines():
                    print(line, flush=True)
        except FileNotFoundError as error:
            parser.error(f"a data set is missing: {error}")


main()
