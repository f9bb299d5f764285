"""CIP on its two largest sets: Zhou and Liu (2020).

Affinity propagation on thousands of rows is slow, so these stand apart from the paper's others.
"""

from replication.harness import Table, beside
from replication.papers.cip import choices

PAPER = {"d31": 31, "s2": 15}


def tables(folder):
    yield Table("Affinity propagation, k = 2..sqrt(n)", ["Data", "cip"], rows(folder))


def rows(folder):
    for name, printed in PAPER.items():
        points, _ = folder.load(f"suite/sipu-{name}")
        yield [name, beside(printed, choices(points, "affinity_propagation", "cip")["cip"].k)]
