"""The neighbour and spanning-tree indices as their definitions read. NaN means undefined."""

import math
from itertools import combinations, product
from statistics import fmean

import numpy as np
from scipy.spatial.distance import cdist


def in_coordinate_order(X, labels):
    """Sort the rows, so that a stable sort breaks ties by coordinates."""
    order = sorted(range(len(X)), key=lambda row: tuple(X[row]))
    return X[order], labels[order]


def clusters_of(labels):
    return [np.flatnonzero(labels == label).tolist() for label in sorted(set(labels) - {-1})]


def neighbors_of(D, m):
    return [[j for j in D[i].argsort(kind="stable").tolist() if j != i][:m] for i in range(len(D))]


def kruskal(D, rows):
    pieces, edges = {row: {row} for row in rows}, []
    for a, b in sorted(combinations(sorted(rows), 2), key=D.__getitem__):
        if b not in pieces[a]:
            joined = pieces[a] | pieces[b]
            pieces |= dict.fromkeys(joined, joined)
            edges.append((a, b))
    return edges


def igp(X, labels, D):
    nearest = neighbors_of(D, 1)
    return fmean(fmean(nearest[i][0] in c for i in c) for c in clusters_of(labels))


def connectivity(X, labels, D, n_neighbors=10):
    lists = enumerate(neighbors_of(D, n_neighbors))
    return sum(1 / j for i, near in lists for j, x in enumerate(near, 1) if labels[x] != labels[i])


def wcnn(X, labels, D, n_neighbors):
    if min(map(len, clusters_of(labels))) <= n_neighbors:
        return math.nan
    lists = enumerate(neighbors_of(D, n_neighbors))
    return fmean(labels[j] == labels[i] for i, near in lists for j in near)


def dunn_owa(X, labels, D, n_neighbors, numerator, denominator):
    def average(name, lengths):
        if ":" not in name:
            return {"min": min, "max": max, "mean": fmean, "const": lambda _: 1}[name](lengths)
        h = int(name[5:])
        extreme = sorted(lengths, reverse=name.startswith("smax"))[: 3 * h]
        return fmean(extreme, [math.exp(-(j**2) / (2 * h**2)) for j in range(len(extreme))])

    if min(map(len, clusters_of(labels))) <= n_neighbors:
        return math.nan
    edges = [(i, j) for i, near in enumerate(neighbors_of(D, n_neighbors)) for j in near]
    between = [D[i, j] for i, j in edges if labels[i] != labels[j]]
    within = [D[i, j] for i, j in edges if labels[i] == labels[j]]
    return average(numerator, between) / average(denominator, within) if between else math.inf


def cvnn(X, labels, D, compactness="pooled", normalize=False):
    near, clusters = neighbors_of(D, 10), clusters_of(labels)
    separation = max(fmean(j not in c for i in c for j in near[i]) for c in clusters)
    within = [[D[pair] for pair in combinations(c, 2)] for c in clusters if len(c) > 1]
    if compactness == "sum":
        return separation + sum(map(fmean, within))
    return separation + fmean(length for lengths in within for length in lengths)


def ancv(X, labels, D, n_neighbors=10, epsilon=3):
    near = [set(rows) for rows in neighbors_of(D, n_neighbors)]
    tree, clusters = kruskal(D, range(len(D))), clusters_of(labels)

    def facing_mean(edges):
        pairs = set()
        for p, q in edges:
            sides = {p} | (near[p] - near[q] - {q}), {q} | (near[q] - near[p] - {p})
            pairs |= {tuple(sorted(pair)) for pair in product(*sides)}
        return fmean(D[pair] for pair in pairs)

    def width(c):
        inside = [(p, q) for p, q in tree if p in c and q in c]
        if loose := [(p, q) for p, q in inside if len(near[p] & near[q]) < epsilon]:
            return facing_mean(loose)
        return fmean(D[edge] for edge in inside) if inside else D[np.ix_(c, c)].mean()

    widths = [width(c) for c in clusters]
    bridges = [
        [(p, q) for p, q in tree if {labels[p], labels[q]} == {labels[c[0]], labels[e[0]]}]
        for c, e in combinations(clusters, 2)
    ]
    separation = fmean(facing_mean(edges) for edges in bridges if edges)
    return separation - fmean(width or max(widths) for width in widths)


def dbcv(X, labels, D, order="core"):
    d, skeletons = X.shape[1], []
    core = {}
    for c in (c for c in clusters_of(labels) if len(c) > 1):
        for i in c:
            total = math.fsum(D[i, j] ** -d for j in c if D[i, j] > 0)
            core[i] = (total / (len(c) - 1)) ** (-1 / d) if total else 0.0
        if order == "core":
            c.sort(key=lambda i: (core[i], tuple(X[i])))
        latest, best, edges = c[0], dict.fromkeys(c[1:], (math.inf, None)), []
        while best:
            for j in best:
                if (reach := max(D[latest, j], core[latest], core[j])) < best[j][0]:
                    best[j] = reach, latest
            latest = min(best, key=lambda j: best[j][0])
            edges.append((*best.pop(latest), latest))
        inner = [i for i in c if sum(i in edge[1:] for edge in edges) > 1] or c
        sparse = max([edge for edge in edges if set(edge[1:]) <= set(inner)] or edges)[0]
        skeletons.append((len(c), inner, sparse))
    total = 0.0
    for size, inner, sparse in skeletons:
        others = [j for _, rows, _ in skeletons if rows is not inner for j in rows]
        apart = min(max(D[i, j], core[i], core[j]) for i in inner for j in others)
        total += size * (apart - sparse) / max(apart, sparse) if apart or sparse else 0.0
    return total / len(X)


def to_center(X, c):
    return [math.dist(X[i] - X[c[0]], (X[c] - X[c[0]]).mean(axis=0)) for i in c]


def center_gaps(X, clusters):
    centers = [(X[c] - X[0]).mean(axis=0) for c in clusters]
    return cdist(centers, centers)


def cop(X, labels, D, separation="point"):
    def apart(c):
        others = [e for e in clusters_of(labels) if e != c]
        if separation == "point":
            return min(D[y, c].max() for e in others for y in e)
        return min(D[np.ix_(e, c)].max() for e in others)

    return sum(sum(to_center(X, c)) / apart(c) for c in clusters_of(labels)) / len(X)


def sv(X, labels, D):
    clusters = clusters_of(labels)
    gaps = np.sort(center_gaps(X, clusters))[:, 1]
    return sum(gaps) / sum(max(to_center(X, c)) for c in clusters)


def os(X, labels, D):
    overlap = radii = 0.0
    for c in clusters_of(labels):
        radii += fmean(sorted(to_center(X, c))[-math.ceil(len(c) / 10) :])
        for i in c:
            a, b = fmean(D[i, c]), fmean(sorted(np.delete(D[i], c))[: len(c)])
            overlap += a / b if a > 0 and (b - a) / (b + a) < 0.4 else 0.0
    return overlap / radii


def sym(X, labels, D):
    clusters, total = clusters_of(labels), 0.0
    for c in clusters:
        members = X[c] - X[c[0]]
        for x, distance in zip(members, to_center(X, c)):
            mirror = 2 * members.mean(axis=0) - x
            total += distance * fmean(sorted(math.dist(mirror, y) for y in members)[:2])
    return center_gaps(X, clusters).max() / (len(clusters) * total)


def natural_neighbors(D):
    near, before = neighbors_of(D, len(D)), None
    for r in range(1, len(D)):
        votes = [sum(x in rows[:r] for rows in near) for x in range(len(D))]
        if votes.count(0) in (0, before):
            break
        before = votes.count(0)
    return r, votes, near


def dcvi(X, labels, D):
    size, votes, _ = natural_neighbors(D)
    cores, total = [x for x in range(len(D)) if votes[x] >= size], 0.0
    for c in clusters_of(labels):
        own, others = [x for x in cores if x in c], [x for x in cores if x not in c]
        if not own or not others:
            return math.nan
        if len(own) > 1:
            total += max(D[edge] for edge in kruskal(D, own)) / D[np.ix_(own, others)].min()
    return total


def lccv(X, labels, D):
    (size, votes, near), n = natural_neighbors(D), len(D)
    sums = [D[x, near[x][: max(votes)]].sum() for x in range(n)]
    rep = {}
    for p in sorted(range(n), key=sums.__getitem__):
        hood = [p, *near[p][: votes[p]]]
        h = min(hood, key=sums.__getitem__)
        rep.setdefault(h, h)
        for x in hood:
            if x not in rep or D[x, rep[h]] < D[x, rep[x]]:
                rep[x] = rep[h]
            rep |= {y: rep[x] for y in rep if rep[y] == x}
    cores = [x for x in range(n) if rep[x] == x]
    paths = np.where(np.eye(n), 0, math.inf)
    for x in range(n):
        paths[x, near[x][:size]] = paths[near[x][:size], x] = D[x, near[x][:size]]
    for via in range(n):
        paths = np.minimum(paths, paths[:, [via]] + paths[via])
    paths = paths[np.ix_(cores, cores)]
    paths[np.isinf(paths)] = paths[np.isfinite(paths)].max() or 1
    groups, total = clusters_of(labels[cores]), 0.0
    for c in (c for c in groups if len(c) > 1 and len(groups) > 1):
        for i in c:
            a, b = (
                paths[i, c].sum() / (len(c) - 1),
                min(paths[i, e].mean() for e in groups if e != c),
            )
            total += list(rep.values()).count(cores[i]) * (b - a) / max(a, b)
    return total / n


def ssdd(X, labels, D):
    def ball(p, q, diameter):
        from_middle = np.linalg.norm(X - X[p] - (X[q] - X[p]) / 2, axis=1)
        return np.flatnonzero(from_middle <= diameter / 2 * (1 + 1e-9)).tolist()

    d, parts, terms = X.shape[1], [], []
    for c in clusters_of(labels):
        if len(c) < 3:
            return math.nan
        lists = neighbors_of(D[np.ix_(c, c)], math.floor(0.02 * len(c) + 0.5) + 2)
        near = {x: [c[j] for j in rows] for x, rows in zip(c, lists)}
        u = {x: D[x, near[x]].mean() for x in c}
        if not (peaks := [x for x in c if all(u[x] < u[y] for y in near[x])]):
            return math.nan
        spacing = fmean(fmean(D[edge] for edge in kruskal(D, [x, *near[x]])) for x in peaks)
        parts.append((set(c), peaks, spacing))
    for c, peaks, spacing in parts:
        along = [len(c & set(ball(*edge, D[edge]))) / D[edge] ** d for edge in kruskal(D, peaks)]
        borders = []
        for (e, other_peaks, other_spacing), a in product(parts, peaks):
            if e is not c:
                b = min(other_peaks, key=D[a].__getitem__)
                held, r = ball(a, b, D[a, b]), min(spacing, other_spacing)
                p = min((x for x in held if x in c), key=D[b].__getitem__)
                q = min((x for x in held if x in e), key=D[a].__getitem__)
                borders.append(len(ball(p, q, r)) / r**d if set(held) <= c | e else 0.0)
        ratio = min(fmean(borders) / fmean(along), 1) if along else 1
        terms.append((1 - min(along) / max(along) + ratio) / 2 if along else 1)
    return fmean(terms)
