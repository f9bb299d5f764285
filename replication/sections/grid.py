"""The section on GPVI."""

import numpy as np

from replication.markdown import beside, prose, table
from replication.papers.grid import ALGORITHMS, INDICES, PAPER, PAPER_HITS, PRINTED, RIVALS, SEEDS
from replication.store import load


def blocks():
    uci = load("grid.uci")
    theirs = np.array(list(PAPER.values()))
    ours = np.array(
        [[[uci[name][a][str(i)] for a in ALGORITHMS] for i in INDICES] for name in PAPER]
    )
    printed = [each[a][str(PRINTED)] for each in uci.values() for a in ALGORITHMS]
    yield "## GPVI"
    yield prose(f"""
        Wang, Zhang and Yue (2025) choose k from 2 to 15 with k-means, DBSCAN and density peaks, in
        that order below. **As printed, GPVI answers 2 in {printed.count(2)} of the {len(printed)}
        cells of their UCI table.** Our default does not give the table either. Nor does the
        standard Davies-Bouldin index, so their partitions must differ from ours: they state neither
        scaling nor settings, and we leave the data unscaled. DBSCAN cannot cut the uniform data of
        `gap` into a given number of clusters.
    """)
    rows = [
        [f"{name} ({uci[name]['classes']})", *(", ".join(map(beside, *pair)) for pair in zip(a, b))]
        for name, a, b in zip(PAPER, theirs, ours)
    ]
    same = [f"Same, of {len(printed)}", *(theirs == ours).sum(axis=(0, 2))]
    yield table(["Data (classes)", "gpvi", "dual_center", "davies_bouldin", "gap"], [*rows, same])
    yield prose(f"""
        **It neither withstands noise nor judges any shape.** The paper's four synthetic sets are
        unpublished, so we draw each {len(SEEDS)} times from its description, without noise and with
        10%, and count the true k found with each algorithm. In the last column, an index chooses
        once among all three algorithms on each public set in the plane, and ARI is the mean
        adjusted Rand index of its choice.
    """)
    synthetic, plane = load("grid.synthetic"), load("grid.plane")

    def hits(index, runs):
        return _listed(sum(each[a][index] == each["classes"] for each in runs) for a in ALGORITHMS)

    def row(index):
        counts = (hits(index, runs) for runs in synthetic.values())
        return [
            f"`{index}`",
            _listed(PAPER_HITS.get(index, ())),
            *counts,
            plane[index]["agreement"],
        ]

    n = len(synthetic["clean"])
    yield table(
        [
            "Index",
            "Paper, of 4",
            f"Clean, of {n}",
            f"Noisy, of {n}",
            f"ARI on {plane['sets']} sets",
        ],
        [
            *(row(str(each)) for each in RIVALS),
            ["A candidate at random", "", "", "", plane["at random"]["agreement"]],
            ["The best candidate", "", "", "", plane["in hindsight"]["agreement"]],
        ],
    )
    yield prose("[`grid_valley`](grid.md) is our own index, and was tuned on none of these sets.")


def _listed(counts):
    return ", ".join(map(str, counts))
