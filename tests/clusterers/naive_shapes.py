"""The graph clusterers as their definitions read, on a full matrix of distances.

Each returns a function from k to the clusters as a set of frozensets, or None if there are none.
"""

import heapq
import math
from collections import Counter
from itertools import combinations
from statistics import fmean

import numpy as np


def clusters_of(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


def reachable(start, following):
    found, stack = {start}, [start]
    while stack:
        new = set(following(stack.pop())) - found
        found |= new
        stack += new
    return frozenset(found)


def parts(rows, joined):
    return {reachable(row, lambda p: joined[p] & set(rows)) for row in rows}


def neighborhoods(D, rows, size):
    def around(p):
        others = [q for q in rows if q != p]
        radius = sorted(D[p, others])[:size][-1]
        return {q for q in others if D[p, q] <= radius}

    return {p: around(p) for p in rows}


def attach(D, clusters):
    labels = {row: label for label, cluster in enumerate(clusters) for row in cluster}
    while left := [row for row in range(len(D)) if row not in labels]:
        _, row, source = min((D[p, q], p, q) for p in left for q in labels)
        labels[row] = labels[source]
    return clusters_of(np.array([labels[row] for row in range(len(D))]))


def merge_down(clusters, key):
    """Return the clusters at each count, merging the pair with the least key."""
    levels, keys = {len(clusters): clusters}, {}
    while len(clusters) > 1:
        pairs = list(combinations(sorted(clusters, key=min), 2))
        keys |= {pair: [float(f"{x:.11e}") for x in key(*pair)] for pair in pairs - keys.keys()}
        c, e = min(pairs, key=keys.get)
        clusters = clusters - {c, e} | {c | e}
        levels[len(clusters)] = clusters
    return levels


def cross(D, c, e):
    return D[np.ix_(list(c), list(e))]


class Tree:
    def __init__(self, D):
        self.D, self.joined = D, {row: set() for row in range(len(D))}
        labels = np.arange(len(D))
        for p, q in sorted(combinations(range(len(D)), 2), key=lambda pair: D[pair]):
            if labels[p] != labels[q]:
                labels[labels == labels[p]] = labels[q]
                self.joined[p].add(q)
                self.joined[q].add(p)

    def path(self, start, goal, behind=None):
        if start == goal:
            return [goal]
        paths = (self.path(row, goal, start) for row in self.joined[start] - {behind})
        return next(([start, *path] for path in paths if path), None)

    def longest(self, c):
        return max((self.D[p, q] for p in c for q in self.joined[p] & c), default=0)

    def centroid(self, c, anchor):
        def largest_piece(row):
            rest = c - {row}
            pieces = (reachable(q, lambda p: self.joined[p] & rest) for q in self.joined[row] & c)
            return max(map(len, pieces), default=0)

        return min(c, key=lambda row: (largest_piece(row), -len(self.path(anchor, row))))

    def bridge(self, c, e):
        ends = ((self.D[p, q], min(p, q), max(p, q)) for p in c for q in self.joined[p] & e)
        return next(ends, None)

    def length(self, start, goal):
        path = self.path(start, goal)
        return self.D[path[:-1], path[1:]].sum()


def ctcehc(D):
    tree, n = Tree(D), len(D)

    def followers(u):
        free = tree.joined[u].difference(*seeds)
        return {v for v in free if all(D[u, v] < D[w, v] for w in tree.joined[v] - {u})}

    seeds = []
    for row in sorted(range(n), key=lambda row: -len(tree.joined[row])):
        if not any(row in seed for seed in seeds):
            seeds.append(reachable(row, followers))

    def absorb_small(s):
        clusters = dict(enumerate(seeds))
        centroids = {number: tree.centroid(c, max(c)) for number, c in clusters.items()}
        heap = sorted((len(c), number) for number, c in clusters.items() if len(c) <= s)
        while heap:
            _, a = heapq.heappop(heap)
            if a not in clusters or len(c := clusters[a]) > s:
                continue
            *_, b = min(
                (
                    bridge[0] > tree.longest(c) + tree.longest(e),
                    tree.length(centroids[a], centroids[b]),
                    b,
                )
                for b, e in clusters.items()
                if b != a and (bridge := tree.bridge(c, e))
            )
            survivor, gone = (a, b) if len(c) > len(clusters[b]) else (b, a)
            clusters[survivor] |= clusters.pop(gone)
            centroids[survivor] = tree.centroid(clusters[survivor], max(seeds[survivor]))
            heapq.heappush(heap, (len(clusters[survivor]), survivor))
        return sorted(clusters.values(), key=min)

    def cut(k):
        listed = absorb_small((n - 1) // (4 * k))
        anchors = {c: max(c) for c in listed}
        centroids = {c: tree.centroid(c, anchors[c]) for c in listed}
        while len(listed) > k and (
            allowed := [
                (tree.length(centroids[c], centroids[e]), centroids[c], centroids[e], c, e)
                for c, e in combinations(listed, 2)
                if (bridge := tree.bridge(c, e)) and bridge[0] <= min(map(tree.longest, (c, e)))
            ]
        ):
            *_, c, e = min(allowed)
            listed = [*(each for each in listed if each not in (c, e)), c | e]
            anchors[c | e], centroids[c | e] = anchors[c], tree.centroid(c | e, anchors[c])
        while len(listed) > k:
            bridges = {pair: b for pair in combinations(listed, 2) if (b := tree.bridge(*pair))}
            limit = min(bridges.values())[0] * (1 + 1e-9)
            tied = [pair for pair in bridges if bridges[pair][0] <= limit]
            c, e = min(tied, key=lambda pair: (min(map(len, pair)), bridges[pair][1:]))
            listed = [*(each for each in listed if each not in (c, e)), c | e]
        return set(listed) if len(listed) == k else None

    return cut


def nthc(D, n_neighbors=10, outlier_share=0.2, overlap=0.65):
    N = neighborhoods(D, range(len(D)), n_neighbors)
    mentions = Counter(q for p in N for q in N[p])
    order = sorted(N, key=lambda p: (mentions[p], -sum(sorted(D[p, list(N[p])])) / len(N[p])))
    body = sorted(order[math.floor(outlier_share * len(D)) :])
    N, nearest = neighborhoods(D, body, n_neighbors), neighborhoods(D, body, 1)

    def is_link(p, q):
        shared = 2 * len(N[p] & N[q]) / (len(N[p]) + len(N[q]))
        return q in nearest[p] and (p in nearest[q] or shared >= overlap)

    def front(c, e):
        contacts = {p for p in c if any(p in N[q] for q in N[p] & e)}
        return contacts.union(*(N[p] & c for p in contacts))

    def key(c, e):
        distance = cross(D, front(c, e), front(e, c)).mean() if front(c, e) else math.inf
        return distance, cross(D, c, e).mean()

    links = {p: {q for q in body if is_link(p, q) or is_link(q, p)} for p in body}
    levels = merge_down(parts(body, links), key)
    return lambda k: attach(D, levels[k]) if k in levels else None


def smknn(D, n_neighbors=10, threshold=1.0):
    N = neighborhoods(D, range(len(D)), n_neighbors)
    joined = {p: {q for q in N if q in N[p] or p in N[q]} for p in N}
    r = {p: D[p, list(N[p])].max() for p in N}
    kept = [p for p in N if fmean(r[q] for q in joined[p]) >= threshold * r[p]]
    start = {c for c in parts(kept, joined) if len(c) > 1}
    pivots = set(N).difference(*start)

    def side_gap(c, P):
        F = {p for p in c if joined[p] & P}
        outer = [D[p, q] for p in F for q in joined[p] & P]
        inner = [D[p, q] for p in F for q in joined[p] & (c - F)]
        return [abs(fmean(outer) - fmean(inner))] if inner else []

    def key(c, e):
        P = {p for p in pivots if joined[p] & c and joined[p] & e}
        gap = max(side_gap(c, P) + side_gap(e, P), default=math.inf)
        return not P, gap, cross(D, c, e).min()

    def bisect(c):
        if len(pieces := parts(c, joined)) > 1:
            off = min(pieces, key=lambda piece: (-len(piece), min(piece)))
        else:
            rows = np.array(sorted(c))
            adjacency = np.array([[q in joined[p] for q in rows] for p in rows], float)
            values, vectors = np.linalg.eigh(np.diag(adjacency.sum(axis=1)) - adjacency)
            if values[2] - values[1] < 1e-6:
                raise ArithmeticError("the Fiedler vector is not unique")
            fiedler = vectors[:, 1].round(9)
            fiedler *= np.sign(max(fiedler, key=abs))
            off = frozenset(rows[fiedler.argsort(kind="stable")[: len(c) // 2]].tolist())
        return sum(len(joined[p] & (c - off)) for p in off), len(c), min(c), c, off

    levels = merge_down(start, key)

    def cut(k):
        while k not in levels:
            clusters = levels[max(levels)]
            if not (splits := [bisect(c) for c in clusters if len(c) >= 3]):
                return None
            *_, c, off = min(splits)
            levels[len(clusters) + 1] = clusters - {c} | {off, c - off}
        return attach(D, levels[k])

    return cut


def ddc(D, n_neighbors=10, core_ratio=0.3):
    rows = range(len(D))
    N = {p: sorted((q for q in rows if q != p), key=D[p].item)[:n_neighbors] for p in rows}
    joined = {p: [q for q in N[p] if p in N[q] and D[p, q] > 0] for p in rows}
    density = {p: len(joined[p]) ** 2 / (sum(D[p, joined[p]]) + 1e-6) for p in rows}
    lower = {p: [q for q in joined[p] if density[q] < density[p]] for p in rows}
    denser = {p: [q for q in joined[p] if density[q] > density[p]] for p in rows}
    reach = {p: reachable(p, lower.get) for p in rows if not denser[p]}
    border = {q for p in reach for q in reach[p] if density[q] < core_ratio * density[p]}
    t = {p: min((D[p, q] for q in joined[p] if q in border), default=math.inf) for p in rows}
    reachers = Counter(q for p in reach for q in reach[p])

    def steps(p):
        core = [q for q in lower[p] if q not in border]
        return [q for q in core if D[p, q] < max(t[p], t[q]) or reachers[p] == reachers[q] == 1]

    spreads = []
    for spread in (reachable(p, steps) for p in reach):
        met = [each for each in spreads if each & spread]
        spreads = [*(each for each in spreads if each not in met), spread.union(*met)]
    labels = {p: label for label, spread in enumerate(spreads) for p in spread}
    while len(labels) < len(D):
        known = {p: [q for q in denser[p] if q in labels] for p in rows if p not in labels}
        labels |= {p: labels[min(qs, key=D[p].item)] for p, qs in known.items() if qs}
    subclusters = sorted(
        clusters_of(np.array([labels[p] for p in rows])),
        key=lambda c: (-len(c), min(c & reach.keys())),
    )
    centres = [c & reach.keys() for c in subclusters]
    V = np.array([[sum(len(a & reach[p]) for p in b) for b in centres] for a in subclusters])

    def cut(k):
        if k > len(V):
            return None
        mains, J = dict(enumerate(range(k))), V[:, :k].copy()
        J[:k] = 0
        while J.max() > 0:
            a, b = np.unravel_index(J.argmax(), J.shape)
            mains[a] = b
            J[:, b] += V[a]
            J[list(mains)] = 0
        owners = {p: main for a, main in mains.items() for p in centres[a]}
        for a in set(range(len(V))) - mains.keys():
            mains[a] = owners[min((D[p, q], q) for p in centres[a] for q in owners)[1]]
        return {
            frozenset().union(*(subclusters[a] for a in mains if mains[a] == b)) for b in range(k)
        }

    return cut
