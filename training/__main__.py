"""Train the judge on generated data, and write it into the package."""

import argparse
from pathlib import Path

import numpy as np

import clustval.judge
from clustval.judge.search import MODEL_FILE
from training.stages import train


def main():
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--cluster-sets", type=int, default=4000, help="for the first stage")
    parser.add_argument("--finalist-sets", type=int, default=3000, help="for the second stage")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; all cores by default")
    parser.add_argument("--cache", help="a folder that keeps finished work, to resume from")
    parser.add_argument("--out", default=Path(clustval.judge.__file__).with_name(MODEL_FILE))
    arguments = parser.parse_args()
    judge = train(arguments.cluster_sets, arguments.finalist_sets, arguments.jobs, arguments.cache)
    arrays = {
        f"{model}.{field}": array
        for model, forest in judge._asdict().items()
        for field, array in forest._asdict().items()
    }
    np.savez_compressed(arguments.out, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
