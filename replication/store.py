"""The experiments, and a file with the last results of each."""

import json
from pathlib import Path

from replication.papers import ancv, cip, fuzzy, grid, index_selection

FOLDER = Path(__file__).parent / "results"
PAPERS = {
    each.__name__.rpartition(".")[2]: each for each in (cip, grid, ancv, fuzzy, index_selection)
}
EXPERIMENTS = {
    f"{name}.{each.__name__}": each for name, paper in PAPERS.items() for each in paper.EXPERIMENTS
}


def save(experiment, results):
    text = json.dumps(results, default=lambda number: number.item(), ensure_ascii=False)
    (FOLDER / f"{experiment}.json").write_text(text + "\n", encoding="utf-8")


def load(experiment):
    return json.loads((FOLDER / f"{experiment}.json").read_text(encoding="utf-8"))
