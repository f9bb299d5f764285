"""The section on CIP."""

from replication.markdown import beside, prose, table
from replication.papers.cip import INDICES, LARGE, PAPER, STAND_INS
from replication.store import load

PROPAGATION = "affinity_propagation"
BENCHMARKS = ("r15", "d31", "s2", "dim032", "dim064", "dim128")


def blocks():
    found, clouds = load("cip.public"), load("cip.one_cloud")
    found[PROPAGATION] |= load("cip.large")
    printed = PAPER | {PROPAGATION: PAPER[PROPAGATION] | LARGE}
    cells = {
        (algorithm, name): (dict(zip(INDICES, row)), found[algorithm][name])
        for algorithm, sets in printed.items()
        for name, row in sets.items()
    }
    real = {key: ours for key, (_, ours) in cells.items() if key[1] not in BENCHMARKS}
    twos = {key: ours for key, ours in real.items() if ours["cip"] == 2}
    controls = [clouds[algorithm][name] for algorithm, name in twos if algorithm in clouds]
    yield "## CIP"
    yield prose("""
        Zhou and Liu (2020) let six indices choose k from 2 to sqrt(n), with affinity propagation
        and four hierarchies. We leave the data unscaled, and drop the first column of seeds, since
        only the other six give their answers.
    """)
    yield table(
        ["Data", *INDICES],
        [
            *(
                [name, *(beside(*(each[i] for each in cells[PROPAGATION, name])) for i in INDICES)]
                for name in BENCHMARKS
            ),
            [
                f"Same as the paper, of {len(real)} runs on real sets",
                *(sum(cells[key][0][i] == ours[i] for key, ours in real.items()) for i in INDICES),
            ],
        ],
    )
    yield prose(f"""
        - **The real sets are weak evidence.** `cip` answers 2 in {len(twos)} of those runs, and in
        {sum(each["smallest"] == 1 for each in twos.values())} it splits off a single row. Replace
        each of those sets by one Gaussian with its covariance, and the hierarchies still give 2 in
        {controls.count(2)} of {len(controls)} runs.
        - The paper's `wint` and Davies-Bouldin seem to be those of the CVAP toolbox, whose values
        depend on the labels' names. We offer neither.
        - **`cip` chooses much as the silhouette does,** in linear time. The paper's synthetic sets
        are unpublished; these are the true k found on ten generated sets of each kind.
    """)
    yield table(
        ["Kind, algorithm", *INDICES],
        (
            [f"{kind}, {STAND_INS[kind]}", *hits.values()]
            for kind, hits in load("cip.stand_ins").items()
        ),
    )
