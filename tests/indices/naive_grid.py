"""The grid indices, `dual_center` and `wint`, written slowly from their definitions."""

import math
from collections import Counter
from itertools import combinations, product
from statistics import fmean

import numpy as np


def groups_of(points, labels):
    return [points[labels == label] for label in np.unique(labels)]


def wint(points, labels):
    largest = max(math.dist(p, q) for p, q in combinations(points, 2))
    inside = outside = 0
    for label in set(labels):
        own, others = points[labels == label], points[labels != label]
        outside += len(own) * fmean(1 - math.dist(p, q) / largest for p in own for q in others)
        if len(own) > 1:
            inside += len(own) * fmean(
                1 - math.dist(*two) / largest for two in combinations(own, 2)
            )
    return (1 - 2 * len(set(labels)) / len(points)) * (1 - outside / inside)


def dual_center(points, labels):
    groups = groups_of(points, labels)
    centers = [tuple(group.mean(axis=0)) for group in groups]
    duals = [
        np.add(c, min((math.dist(c, other), other) for other in centers if other is not c)[1]) / 2
        for c in centers
    ]
    within = sum(math.dist(p, c) ** 2 for group, c in zip(groups, centers) for p in group)
    return within / sum(min(math.dist(p, dual) for dual in duals) ** 2 for p in points)


def grid(points, depth):
    """Return the number of intervals in each column, their widths, and each point's cell."""
    points = points - points.min(axis=0)
    widths, parts = points.max(axis=0), np.ones(points.shape[1], int)
    for _ in range(depth):
        parts[np.argmax(widths / parts)] *= 2
    edges = widths / parts
    return parts, edges, [tuple(np.minimum(parts - 1, np.floor(p / edges + 1e-9))) for p in points]


def gpvi(points, labels, radius="max", fill="rows", depth=None):
    points = points - points.min(axis=0)
    parts, edges, cells = grid(points, depth or math.ceil(math.log2(len(points))))
    widths, occupied = points.max(axis=0), set(cells)
    covers = []
    for group in groups_of(points, labels):
        center, d = group.mean(axis=0), points.shape[1]
        reach = (
            1e-9 * widths.max()
            + {
                "max": max(math.dist(p, center) for p in group),
                "diameter": max(math.dist(p, q) for p in group for q in group),
                "rms": math.sqrt((d + 2) / d * fmean(math.dist(p, center) ** 2 for p in group)),
            }[radius]
        )
        cells = product(*map(range, parts))
        nearest = {cell: np.clip(center, cell * edges, cell * edges + edges) for cell in cells}
        covers.append(
            ({c for c, p in nearest.items() if math.dist(p, center) <= reach}, len(group))
        )
    cross = sum(2 * len(a & b) for (a, _), (b, _) in combinations(covers, 2))
    if fill == "random":
        return cross + sum(len(cover) * (1 - 1 / len(cover)) ** size for cover, size in covers)
    return cross + sum(len(cover - occupied) for cover, _ in covers)


def grid_valley(points, labels):
    """For data so small that a cell is a distinct row, and where equal rows share a label."""
    counts, label_of = Counter(map(tuple, points)), dict(zip(map(tuple, points), labels))
    cells = sorted(counts)
    near = {p: sorted(cells, key=lambda q: math.dist(p, q)) for p in cells}
    links, reached = {tuple(sorted((p, q))) for p in cells for q in near[p][1:7]}, {cells[0]}
    while rest := set(cells) - reached:
        _, *link = min((math.dist(p, q), *sorted((p, q))) for p in reached for q in rest)
        links.add(tuple(link))
        reached.update(link)
    borders, dips = Counter(), Counter()
    for scale in (3, 6, 12, 24):
        crowd = {p: fmean(map(counts.get, near[p][: scale + 1])) ** (1 / len(p)) for p in cells}
        level = {
            p: math.log(fmean(math.dist(p, q) for q in near[p][1 : scale + 1]) / crowd[p])
            for p in cells
        }
        waters = [
            (max(math.log(math.dist(p, q) / min(crowd[p], crowd[q])), level[p], level[q]), p, q)
            for p, q in links
        ]
        for label in set(labels):
            border, dip = _flood(sorted(waters), level, label_of, label)
            borders[label] += border / 4
            dips[label] += dip / 4
    return fmean((borders[c] - dips[c]) / (borders[c] + dips[c] + 0.25) for c in labels)


def _flood(waters, level, label_of, label):
    def evidence(cells, water):
        depths = [water - level[p] for p in cells if level[p] <= water]
        return sum(depths) / math.sqrt(len(depths))

    def cluster_of(cell):
        return [p for p in level if label_of[p] == label_of[cell]]

    borders, dips, latest = [], [0], {}
    pools = {p: frozenset([p]) for p in level if label_of[p] == label}
    for water, *ends in waters:
        touched = {pools[p] for p in ends if p in pools}
        if touched and label_of[ends[0]] != label_of[ends[1]]:
            borders.append(min(evidence(cluster_of(p), water) for p in ends))
        if len(touched) == 2:
            dips.append(min(evidence(pool, water) for pool in touched))
        if pool := frozenset().union(*touched):
            pools |= dict.fromkeys(pool, pool)
            latest[pool] = evidence(pool, water)
    apart = sorted(latest[pool] for pool in set(pools.values()))
    return borders[0], max(dips + apart[:-1])
