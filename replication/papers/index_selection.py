"""Choosing an internal index by regression (Tomasini, Borges, Machado and Emmendorfer, 2017)."""

import clustval as cv

SEEDS = range(10)
# Equations 14 to 16 and 18 to 20, then the correlations of Tables 2 and 4: linear, and tree.
PAPER = {
    ("noisy_blobs", "jaccard"): ("0.363 + 0.4691 S - 0.2766 Γ - 0.2447 C", 0.9782, 0.9875),
    ("noisy_blobs", "rand"): ("0.508 - 0.1746 S + 0.2492 Γ - 0.0543 C", 0.9182, 0.9660),
    ("noisy_blobs", "fowlkes_mallows"): ("0.5333 + 0.581 S - 0.3891 Γ - 0.2563 C", 0.9801, 0.9801),
    ("mixed_density", "jaccard"): ("0.353 + 0.0268 DBI + 0.1927 S + 0.1712 Γ", 0.6548, 0.6759),
    ("mixed_density", "rand"): ("0.2868 + 0.5798 Γ", 0.7259, 0.7259),
    ("mixed_density", "fowlkes_mallows"): ("0.6064 + 0.2585 S", 0.6429, 0.6429),
}
# Figure 5, with equations 21 and 22.
PAPER_TREE = """\
DBI <= 0.839:
    0.4464 + 0.0091 DBI + 0.0657 S + 0.0584 Γ  (29 rows)
DBI > 0.839:
    0.353 + 0.0047 DBI + 0.0336 S + 0.2484 Γ  (71 rows)"""
SYMBOLS = {
    "silhouette_cluster_mean": "S",
    "gamma": "Γ",
    "c_index": "C",
    "davies_bouldin": "DBI",
    "dunn": "D",
}


def case_studies(folder):
    """Both generate their own data."""
    return {
        name: [summary(cv.study(name, random_state=seed).regression()) for seed in SEEDS]
        for name in ("noisy_blobs", "mixed_density")
    }


def summary(regression):
    names = [SYMBOLS[each] for each in regression.predictors]

    def models(target):
        def reached(model, rows):
            return round(regression.figures["correlation"][target, model, rows], 4)

        return {
            "equation": regression.equations[target].text(names),
            "linear": reached("linear", "training"),
            "tree": reached("tree", "training"),
            "held_out": reached("tree", "cross-validated"),
            "from_k": round(regression.from_k_alone[target], 4),
        }

    return {
        "order": [SYMBOLS[each] for each in regression.correlations.index],
        "tree": regression.trees["jaccard"].text(names),
        "models": {target: models(target) for target in regression.targets},
    }


EXPERIMENTS = (case_studies,)
