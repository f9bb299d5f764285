"""Train the judge and write it into the package, and its held-out kin beside the benchmarks."""

import argparse
from pathlib import Path

import numpy as np

import clustval.judge
from benchmarks.held_out import HELD_OUT_FILE, HELD_OUT_MODELS
from clustval.judge.model import MODEL_FILE, Judge
from training.stages import train


def main():
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds real/")
    parser.add_argument("--cluster-sets", type=int, default=12_000, help="for the first stage")
    parser.add_argument("--finalist-sets", type=int, default=11_000, help="for the second stage")
    parser.add_argument("--variants", type=int, default=15, help="of each real set")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; all cores by default")
    parser.add_argument("--cache", help="a folder that keeps finished work, to resume from")
    given = parser.parse_args()
    sizes = given.cluster_sets, given.finalist_sets, given.variants
    write(*train(given.data, *sizes, given.jobs, given.cache))


def write(judge, folds):
    path = Path(clustval.judge.__file__).with_name(MODEL_FILE)
    np.savez_compressed(path, allow_pickle=False, **_arrays(judge, Judge._fields))
    arrays = {}
    for fold, (sources, each) in enumerate(folds):
        own = _arrays(each, HELD_OUT_MODELS) | {"sources": np.array(sources)}
        arrays |= {f"{fold}/{name}": array for name, array in own.items()}
    np.savez_compressed(HELD_OUT_FILE, allow_pickle=False, **arrays)


def _arrays(judge, models):
    return {
        f"{model}.{field}": array
        for model in models
        for field, array in getattr(judge, model)._asdict().items()
    }


if __name__ == "__main__":
    main()
