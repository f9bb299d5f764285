"""A study of indices."""

from unittest.mock import patch

import clustval as cv
from benchmarks.harness import Row, ratio_row, run_r, seconds, timed

# The first case study of Tomasini et al. (2017), as an R user would write it.
CASE_STUDY_IN_R = """
library(clusterCrit)
one_set <- function(k) {
  sizes <- 2 + as.vector(rmultinom(1, N_ROWS - 2 * k, rep(1, k)))
  dense <- ceiling(sizes / 2)
  blobs <- do.call(rbind, lapply(dense, function(n)
    matrix(rnorm(2 * n, runif(2, -10, 10), 0.33 * runif(1, 1, 10)), ncol = 2, byrow = TRUE)))
  strays <- apply(blobs, 2, function(x) runif(N_ROWS - sum(dense), min(x), max(x)))
  points <- rbind(blobs, strays)
  classes <- c(rep(1:k, dense), rep(1:k, sizes - dense))
  labels <- kmeans(points, k, iter.max = 300, algorithm = "Lloyd")$cluster
  internal <- c("Davies_Bouldin", "Silhouette", "Dunn", "Gamma", "C_index")
  c(unlist(intCriteria(points, labels, internal)),
    unlist(extCriteria(classes, labels, c("Jaccard", "Rand", "Folkes_Mallows"))))
}
case_study <- function() {
  set.seed(0)
  scores <- t(sapply(rep(2:5, 25), one_set))
  scores <- scores[is.finite(rowSums(scores)), ]
  scores[, c(1, 5)] <- -scores[, c(1, 5)]
  scores <- as.data.frame(apply(scores, 2, function(x) (x - min(x)) / (max(x) - min(x))))
  for (target in 6:8) step(lm(scores[[target]] ~ ., scores[1:5]), trace = 0)
  names(which.max(rowMeans(cor(scores[1:5], scores[6:8], method = "spearman"))))
}
took <- min(replicate(if (N_ROWS > 500) 1 else 5, sum(system.time(case_study())[1:2])))
cat(sprintf('{"seconds": %f}\\n', took))
"""


def rows():
    yield case_study(n_rows=150, target=5)
    yield case_study(n_rows=1000)
    yield shared_statistics()


def case_study(n_rows, target=None):
    """Both sides generate, cluster, score, fit the linear models and recommend. R has no M5.

    The answers are not compared: the counts behind Gamma overflow in clusterCrit 1.3.0.
    """

    def ours():
        regression = cv.study("noisy_blobs", n_jobs=1).regression()
        return regression.equations, regression.recommended

    ours()
    with patch("clustval.datasets.case_studies.N_ROWS", n_rows):
        took, _ = timed(ours)
    work = f"case study: 100 sets of {n_rows:,} rows, five indices"
    if (in_r := run_r(f"N_ROWS <- {n_rows}\n{CASE_STUDY_IN_R}")) is None:
        return Row(work, seconds(took), "R is not installed")
    return ratio_row(work, took, "R with clusterCrit", in_r["seconds"], target)


def shared_statistics():
    sets = [cv.datasets.generate("round", n_rows=1000, random_state=seed) for seed in range(3)]
    indices = ["silhouette", "dunn", "gamma", "c_index", "tau", "calinski_harabasz"]

    def run(chosen):
        return cv.study(sets, "ward", range(2, 21), chosen, scale=False, n_jobs=1)

    run(indices)
    together, _ = timed(lambda: run(indices))
    apart, _ = timed(lambda: [run(name) for name in indices])
    return ratio_row(
        "six indices on 57 candidates of 1,000 rows", together, "a study for each", apart
    )
