"""Rerun the papers' experiments, store their results, and write docs/replication.md from them."""

import argparse
import time
from pathlib import Path

from replication import figure, page, store
from replication.harness import Folder


def main():
    parser = argparse.ArgumentParser(prog="python -m replication", description=__doc__)
    parser.add_argument(
        "folder",
        type=Path,
        nargs="?",
        help="holds papers/ and suite/; without it, nothing is rerun",
    )
    parser.add_argument(
        "names", nargs="*", help=f"papers, or single experiments: {', '.join(store.EXPERIMENTS)}"
    )
    arguments = parser.parse_args()
    chosen = []
    for name in (arguments.names or store.PAPERS) if arguments.folder else ():
        found = [each for each in store.EXPERIMENTS if name in (each, each.partition(".")[0])]
        chosen += found or parser.error(f"{name!r} is none of {', '.join(store.EXPERIMENTS)}")
    for name in chosen:
        start = time.process_time()
        try:
            store.save(name, store.EXPERIMENTS[name](Folder(arguments.folder)))
        except FileNotFoundError as error:
            parser.error(f"a data set is missing: {error}")
        print(f"{name}: {time.process_time() - start:.0f} s", flush=True)
    figure.draw().savefig(page.PATH.with_suffix(".png"), dpi=90)
    page.PATH.write_text(page.text(), encoding="utf-8")


main()
