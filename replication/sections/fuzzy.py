"""The section on HY."""

from replication import fuzzy_figures as paper
from replication.markdown import beside, prose, table
from replication.papers.fuzzy import CLASSES, INDICES, PRINTED, REAL, SEEDS
from replication.store import load

AT_2, HY = paper.FUZZIFIERS.index(2), paper.LABELS.index("HY")
# The paper's label, and our index: each default, and after it any printed form.
ROWS = [
    (label, str(each))
    for label, index in INDICES.items()
    for each in ([index, PRINTED[label]] if label in PRINTED else [index])
]


def blocks():
    found, draws = load("fuzzy.choices"), load("fuzzy.draws")

    def at_2(label, index):
        ours = [found[name][AT_2][index] for name in CLASSES]
        right = _equal(ours, CLASSES.values())
        if label not in paper.LABELS:
            return right, ""
        theirs = [paper.CHOICES[name][paper.LABELS.index(label)] for name in CLASSES]
        return beside(_equal(theirs, CLASSES.values()), right), _equal(theirs, ours)

    def at_others(label, index):
        for place in (each for each in range(len(paper.FUZZIFIERS)) if each != AT_2):
            right = _equal((found[name][place][index] for name in CLASSES), CLASSES.values())
            if label not in paper.LABELS[:-1]:
                yield right
                continue
            theirs = (
                paper.BY_FUZZIFIER[name][place][paper.LABELS.index(label)] for name in CLASSES
            )
            yield beside(_equal(theirs, CLASSES.values()), right)

    def drawn(kind, index, k):
        return sum(each[index] == k for each in draws[kind])

    yield "## HY"
    yield prose(f"""
        Wang, Wang and Zhu (2021) run fuzzy c-means on six real sets, and on four synthetic ones
        that we draw from their description. We scale the columns to [0, 1], try k = 2 to 14, and
        keep collapsed fits. The table counts the sets, of {len(CLASSES)}, whose number of classes
        is found at each fuzzifier m, and those with the paper's choice at m = 2.

        The last two columns count right answers on {len(SEEDS)} draws of three Gaussians, two of
        which overlap, and on a control with those two on one centre, which makes two clusters.
    """)
    yield table(
        [
            *("Index", "m = 2", "Same choice"),
            *(f"m = {each:g}" for each in paper.FUZZIFIERS if each != 2),
            *("Overlap", "Control"),
        ],
        (
            [
                *(f"`{index}` ({label})", *at_2(label, index), *at_others(label, index)),
                *(drawn("overlap", index, 3), drawn("merged", index, 2)),
            ]
            for label, index in ROWS
        ),
    )
    hits = [(each, k) for name, k in REAL.items() for each in found[name] if each["hy"] == k]
    clouds = [each["hy"] for each in load("fuzzy.one_cloud").values()]
    timings = load("fuzzy.timings")
    spread = max(max(each.values()) / min(each.values()) - 1 for each in timings.values())
    yield prose(f"""
        - **`hy` does not detect overlap: it likes clusters of equal size.** On the control it still
        answers 3 or more in {sum(each["hy"] >= 3 for each in draws["merged"])} of {len(SEEDS)}
        draws, where `xie_beni` answers 2 in {drawn("merged", "xie_beni", 2)}.
        - **Much of its lead on real sets is a taste for 2.** Of its {len(hits)} hits there at all
        fuzzifiers, {sum(k == 2 for _, k in hits)} are on sets with two classes, and in
        {sum(each["collapsed"] for each, _ in hits)} every fit is collapsed. On one Gaussian with a
        real set's covariance, it answers 2 for {clouds.count(2)} of the {len(clouds)}. On segment
        it gives {found["segment"][AT_2]["hy"]}, not the paper's {paper.CHOICES["segment"][HY]}.
        - **The index hardly affects the time,** which goes to the fits. The paper's nine lie
        within {spread:.0%} of each other on every set below. Our seconds are for all k with one
        start, on one core of an AMD EPYC; the paper names no machine.
    """)
    yield table(
        ["Seconds with HY", *timings],
        [
            ["Paper", *(paper.HY_SECONDS[name] for name in timings)],
            ["Ours", *(each["HY"] for each in timings.values())],
        ],
    )


def _equal(first, second):
    return sum(a == b for a, b in zip(first, second))
