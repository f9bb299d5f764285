"""The section on choosing an index by regression."""

import re
from collections import Counter
from statistics import median
from textwrap import indent

from replication.markdown import beside, prose, table
from replication.papers.index_selection import PAPER, PAPER_TREE, SEEDS
from replication.store import load


def blocks():
    found = load("index_selection.case_studies")
    tops = {name: [each["order"][:2] for each in runs] for name, runs in found.items()}
    every = [top for each in tops.values() for top in each]

    def usual(name):
        (first, second), count = Counter(map(tuple, tops[name])).most_common(1)[0]
        return f"{first} leads and {second} follows in {count} of {len(SEEDS)}"

    def row(name, target):
        def ours(figure):
            return round(median(each["models"][target][figure] for each in found[name]), 2)

        equation, linear, tree = PAPER[name, target]
        return [
            *(f"{name}, {target}", _short(equation)),
            _short(found[name][0]["models"][target]["equation"]),
            *(beside(round(linear, 2), ours("linear")), beside(round(tree, 2), ours("tree"))),
            *(ours("held_out"), ours("from_k")),
        ]

    yield "## Regression"
    yield prose(f"""
        Tomasini, Borges, Machado and Emmendorfer (2017) predict external scores from five indices:
        the silhouette S, Gamma Γ, the C-index C, Davies-Bouldin DBI and Dunn. They recommend S
        *and* Γ for *both* case studies, reading that from the models. We rank by Spearman's
        correlation with the scores, on {len(SEEDS)} draws of each study.

        **The pair is the top two in {sum(set(top) == {"S", "Γ"} for top in every)} of {len(every)}
        runs.** On `noisy_blobs`, {usual("noisy_blobs")}. On `mixed_density`,
        {usual("mixed_density")}.

        The paper's sets cannot be rebuilt exactly, and the indices are collinear, so the equations
        differ. Ours are from the first draw, with Dunn as D, and the correlations are medians. **On
        blobs, the true k alone predicts better than the five indices do.**
    """)
    yield table(
        ["Study, score", "Paper", "Ours", "Linear", "Tree", "Tree, held out", "k alone"],
        (row(*each) for each in PAPER),
    )
    yield "The model trees for Jaccard on `mixed_density`:"
    trees = {"Paper": PAPER_TREE, "Ours": found["mixed_density"][0]["tree"]}
    listing = "\n".join(f"{name}\n{indent(_short(tree), '    ')}" for name, tree in trees.items())
    yield f"```text\n{listing}\n```"


def _short(equation):
    return re.sub(r"\d+\.\d+", lambda found: f"{float(found[0]):.2f}", equation).replace(" * ", " ")
