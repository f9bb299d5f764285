"""The section on ANCV."""

from replication import ancv_figures as paper
from replication.markdown import beside, prose, table
from replication.papers.ancv import (
    ALGORITHMS,
    EPSILONS,
    GROUPS,
    INDICES,
    PRINTED,
    SETS,
    SUITE_INDICES,
    SUITE_ROWS,
)
from replication.store import load

COLUMNS = ["Synthetic", "Real", "Same choice", "As printed"]


def blocks():
    found, others = load("ancv.own_sets"), load("ancv.other_sets")

    def counts(picks):
        """The hits in each group of sets, given the choice on each set."""
        return [
            sum(picks[key] == found[key]["classes"] for key in keys) for keys in GROUPS.values()
        ]

    def picks(algorithm, index):
        return {key: found[key][algorithm][str(index)] for key in SETS}

    def cells(figures, place, algorithm, name):
        theirs = {key: figures[key][place] for key in SETS}

        def tally(index):
            ours = picks(algorithm, index)
            return *counts(ours), sum(ours[key] == theirs[key] for key in SETS)

        *hits, same = tally(INDICES[name])
        printed = ", ".join(map(str, tally(PRINTED[name]))) if name in PRINTED else ""
        return [*map(beside, counts(theirs), hits), same, printed]

    yield "## ANCV"
    yield prose(f"""
        Duan, Ma, Zhou, Huang and Wang (2023) use 12 synthetic and 10 real sets. As in their code,
        columns are scaled to [0, 1] and k runs from 2 to sqrt(n). The table counts the sets whose
        number of classes is found, and those of all {len(SETS)} with the paper's choice. The last
        column has the same three counts for the printed formula, where that is another one.
    """)
    by_algorithm = (
        [f"ANCV with `{each}`", *cells(paper.ALGORITHM_PICKS, place, each, "ANCV")]
        for place, each in enumerate(ALGORITHMS)
    )
    rivals = (
        [f"`{INDICES[name]}` with `ctcehc`", *cells(paper.INDEX_PICKS, place, "ctcehc", name)]
        for place, name in enumerate(list(INDICES)[:-1])
    )
    yield table(["Index and algorithm", *COLUMNS], [*by_algorithm, *rivals])
    own = [sum(counts(picks(each, index))[0] for each in others) for index in EPSILONS]
    elsewhere = [sum(each[str(index)] for each in others.values()) for index in EPSILONS]
    n_others = others["ctcehc"]["sets"]
    yield prose(f"""
        - **The right k can hide a wrong partition.** With `ctcehc`, the hits on DS7, R3 and R4 have
        adjusted Rand indices of {found["ds07"]["agreement"]:.2f}, {found["r03"]["agreement"]:.2f}
        and {found["r04"]["agreement"]:.2f}. R2 and R5 hold the class as a column.
        - `kernel_kmeans` and `ddc` get the paper's options, which it tuned on the true labels.
        `imi` and `pcaes` get the memberships that fuzzy c-means would give to the centroids. The
        printed COP is our default `cop`, and the printed silhouette is `silhouette_cluster_mean`.
        - **On other sets, ANCV is only level with its best rivals.** Below are the hits on the
        {n_others} synthetic sets of a public suite that have at most {SUITE_ROWS:,} rows and no
        noise. The classes are within reach if the partition at their number has an adjusted Rand
        index above 0.9.
        - **Epsilon = 3 stands out only on the paper's sets.** With the four algorithms below, 1, 3
        and 9 give {own[0]}, {own[2]} and {own[8]} hits on the paper's synthetic sets, and
        {elsewhere[0]}, {elsewhere[2]} and {elsewhere[8]} on the others.
    """)
    yield table(
        ["Algorithm", *map(str, SUITE_INDICES), "Within reach"],
        (
            [name, *(hits[str(each)] for each in SUITE_INDICES), hits["recoverable"]]
            for name, hits in others.items()
        ),
    )
