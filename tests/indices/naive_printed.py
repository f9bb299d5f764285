"""The papers' equations as they are printed, by their numbers, written slowly."""

import math
from collections import Counter
from itertools import combinations, permutations, product
from statistics import fmean, median

import numpy as np
from indices import naive_graph, naive_grid
from indices.naive_fuzzy import squared


def ancv(X, labels, D, k=10, epsilon=3):
    """Duan et al., equations 6 to 16."""
    near = [set(rows) for rows in naive_graph.neighbors_of(D, k)]
    tree = naive_graph.kruskal(D, range(len(D)))
    tree = [*tree, *(edge[::-1] for edge in tree)]
    clusters = list(map(set, naive_graph.clusters_of(labels)))

    def augmented(i, j):  # 7 and 9
        return (near[i] - (near[i] & near[j]) | {i}) - {j}

    def pairs(edges, first, second):  # 10 and 12
        return {
            frozenset((u, v))
            for i, j in edges
            for u, v in product(augmented(i, j), augmented(j, i))
            if u in first and v in second
        }

    def mean(found):
        return fmean(D[tuple(pair)] for pair in found) if found else math.nan

    def com(c):  # 11
        inside = [(i, j) for i, j in tree if i in c and j in c]
        loose = [(i, j) for i, j in inside if len(near[i] & near[j]) < epsilon]
        return mean(pairs(loose, c, c) or inside)

    seps = [  # 13
        mean(pairs(joining, m, n))
        for m, n in combinations(clusters, 2)
        if (joining := [(i, j) for i, j in tree if i in m and j in n])
    ]
    return sum(seps) / (len(clusters) - 1) - fmean(map(com, clusters))  # 14 to 16


def gpvi(points, labels):
    """Wang, Zhang and Yue, equations 12, 15 and 16, with the expected count of empty cells."""

    def contrast(depth):
        counts = Counter(naive_grid.grid(points, depth)[2]).values()
        top = sum(each for each in counts if 3 * each > 2 * max(counts))
        middle = sum(each for each in counts if 3 * each > max(counts)) - top
        return middle / top or math.inf

    best = min(range(1, math.ceil(math.log2(len(points))) + 1), key=contrast)
    return naive_grid.gpvi(points, labels, "diameter", "random", best + 2)


def fuzzy(points, shares, v):
    """Wang, Wang and Zhu, equations 9 and 12 to 14."""
    u, mean = shares.T, points.mean(axis=0)
    c, n = u.shape
    costs = [sum(u[i, j] * squared(points[j], v[i]) for j in range(n)) for i in range(c)]
    gaps = [squared(a, b) for a, b in permutations(v, 2)]
    least_square = min(sum(u[i] ** 2) for i in range(c))
    beta = fmean(squared(each, mean) for each in v)
    nearest = [min(squared(v[i], v[k]) for k in range(c) if k != i) for i in range(c)]
    doubt = sum((1 - min(u[:, j])) / sum(math.dist(points[j], a) for a in v) for j in range(n))
    return {
        "bensaid": sum(costs[i] / (sum(u[i]) * sum(squared(v[i], b) for b in v)) for i in range(c)),
        "pcaes": np.sum(u**2 / least_square) - sum(math.exp(-each / beta) for each in nearest),
        "hf": (sum(costs) / n + sum(gaps) / (c * (c - 1))) / ((min(gaps) + median(gaps)) / (2 * c)),
        "zhu": doubt / (sum(math.dist(a, mean) for a, _ in permutations(v, 2)) / (c * (c - 1) / 2)),
    }
