"""The classical indices as their definitions read, slowly. NaN stands for undefined."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise, permutations
from statistics import fmean

import numpy as np
from scipy.spatial.distance import pdist, squareform

norm = np.linalg.norm


def squares(points):
    return ((points - points.mean(axis=0)) ** 2).sum(axis=0)


def scatter_matrix(points):
    return (points - points.mean(axis=0)).T @ (points - points.mean(axis=0))


def split(points, labels):
    return [points[labels == label] for label in np.unique(labels)]


def wss(points, labels):
    return sum(squares(cluster).sum() for cluster in split(points, labels))


def of_squares(points, labels):
    clusters, (n, d) = split(points, labels), points.shape
    k, within, total = len(clusters), wss(points, labels), squares(points).sum()
    variances = [squares(cluster).sum() / len(cluster) for cluster in clusters]
    shares = 1 - sum(map(squares, clusters)) / squares(points)
    logs = [len(c) * math.log(v) if v else math.nan for c, v in zip(clusters, variances)]
    columns = sum(map(scatter_matrix, clusters)).var(axis=0, ddof=1).sum() if d > 1 else math.nan
    return {
        "trace_w": within,
        "ball": within / k,
        "ball_hall": fmean(variances),
        "banfield_raftery": sum(logs),
        "calinski_harabasz": (total - within) / (k - 1) / (within / (n - k)),
        "log_ss_ratio": math.log((total - within) / within),
        "trace_ratio": total / within,
        "trace_cov_w": within / (n - k),
        "trace_cov_w:form=columns": columns,
        "ratkowsky_lance": fmean(np.sqrt(shares)) / math.sqrt(k),
        "ratkowsky_lance:average=rms": math.sqrt(fmean(shares) / k),
    }


def of_matrices(points, labels):
    clusters, (n, d) = split(points, labels), points.shape
    within, total = sum(map(scatter_matrix, clusters)), scatter_matrix(points)
    det, k = np.linalg.det, len(clusters)
    logs = [
        len(c) * math.log(det(scatter_matrix(c) / len(c))) if len(c) > d else math.nan
        for c in clusters
    ]
    return {
        "det_ratio": det(total) / det(within),
        "log_det_ratio": n * math.log(det(total) / det(within)),
        "ksq_detw": k**2 * det(within),
        "trace_wib": np.trace(np.linalg.inv(within) @ (total - within)),
        "scott_symons": sum(logs),
        "ccc": ccc(n, k, total, np.trace(total) / np.trace(within)),
    }


def ccc(n, k, total, gain):
    s = np.sqrt(np.linalg.eigvalsh(total / (n - 1)).clip(0))[::-1]
    for p in range(min(len(s), k - 1), 0, -1):
        u = s / (s[:p].prod() / k) ** (1 / p)
        if u[p - 1] >= 1:
            break
    terms = sum(1 / (n + x) for x in u[:p]) + sum(x**2 / (n + x) for x in u[p:])
    expected = 1 - (n - k) ** 2 / n * (1 + 4 / n) * terms / sum(u**2)
    return math.log((1 - expected) * gain) * math.sqrt(n * p / 2) / (0.001 + expected) ** 1.2


def of_centers(points, labels):
    clusters, n = split(points, labels), len(points)
    k, centers = len(clusters), [cluster.mean(axis=0) for cluster in clusters]
    gaps = squareform(pdist(centers))
    least, others = pdist(centers).min(), [[b for b in range(k) if b != a] for a in range(k)]
    e = [norm(cluster - center, axis=1) for cluster, center in zip(clusters, centers)]
    f = [
        np.min([norm(clusters[a] - centers[b], axis=1) for b in others[a]], axis=0)
        for a in range(k)
    ]

    def davies_bouldin(q):
        radii = [fmean(own**q) ** (1 / q) for own in e]
        return fmean(max((radii[a] + radii[b]) / gaps[a, b] for b in others[a]) for a in range(k))

    def contrast(scale):
        return sum(sum((far - own) / scale(own, far)) for own, far in zip(e, f) if len(own) > 1) / n

    spread = norm(points - points.mean(axis=0), axis=1).sum()
    return {
        "davies_bouldin": davies_bouldin(1),
        "davies_bouldin:q=2": davies_bouldin(2),
        "d_index": sum(map(sum, e)) / n,
        "pbm": (gaps.max() * spread / (k * sum(map(sum, e)))) ** 2,
        "ray_turi": wss(points, labels) / (n * least**2),
        "wemmert_gancarski": sum(max(0, len(a) - sum(a / b)) for a, b in zip(e, f)) / n,
        "simplified_silhouette": contrast(np.maximum),
        "cip": contrast(np.add),
        "sd_dis": gaps.max() / least * sum(1 / gaps.sum(axis=1)),
    }


def of_densities(points, labels):
    clusters = split(points, labels)
    lengths = [norm(squares(cluster) / len(cluster)) for cluster in clusters]
    scat = fmean(lengths) / norm(squares(points) / len(points))
    radius = math.sqrt(sum(lengths)) / len(clusters)

    def density(a, b):
        ends = a.mean(axis=0), b.mean(axis=0)
        counts = [sum(math.dist(x, p) <= radius for x in [*a, *b]) for p in (sum(ends) / 2, *ends)]
        return counts[0] / max(*counts[1:], 1)

    between = fmean(density(a, b) for a, b in combinations(clusters, 2))
    return {"sd_scat": scat, "s_dbw": scat + between, "cdbw": cdbw(clusters)}


def representatives(cluster):
    rest, center, chosen = sorted(set(map(tuple, cluster))), cluster.mean(axis=0), []

    def merit(x):
        gap = min((math.dist(x, other) for other in chosen), default=0)
        return round(gap, 10), round(math.dist(x, center), 10)

    while rest and len(chosen) < 10:
        chosen.append(max(rest, key=merit))
        rest.remove(chosen[-1])
    return np.array(sorted(chosen))


def cdbw(clusters):
    k, chosen = len(clusters), list(map(representatives, clusters))
    t = [math.sqrt(squares(c).sum() / max(len(c) - 1, 1)) for c in clusters]

    def share(points, place, radius):
        return fmean(norm(points - place, axis=1) < radius)

    def nearest(x, among):
        return tuple(among[norm(among - x, axis=1).argmin()])

    gaps, crowds = np.full((k, k), math.inf), np.zeros((k, k))
    for a, b in permutations(range(k), 2):
        ends = [(x, np.array(nearest(x, chosen[b]))) for x in chosen[a]]
        links = [(x, y) for x, y in ends if nearest(y, chosen[a]) == tuple(x)]
        both, h = np.vstack([clusters[a], clusters[b]]), (t[a] + t[b]) / 2
        gaps[a, b] = fmean(math.dist(x, y) for x, y in links)
        crowds[a, b] = fmean(norm(x - y) / (2 * h) * share(both, (x + y) / 2, h) for x, y in links)
    inner = [
        fmean(
            fmean(share(c, x + step / 10 * (c.mean(axis=0) - x), fmean(t)) for x in own)
            for c, own in zip(clusters, chosen)
        )
        / fmean(t)
        for step in range(1, 9)
    ]
    separation = fmean(gaps.min(axis=1)) / (1 + fmean(crowds.max(axis=1)))
    return separation * fmean(inner) ** 2 / (1 + fmean(abs(b - a) for a, b in pairwise(inner)))


def of_distances(distances, labels):
    """The indices that need only the condensed distances."""
    is_apart = np.array([a != b for a, b in combinations(labels, 2)])
    within, between, ordered = distances[~is_apart], distances[is_apart], np.sort(distances)
    smaller = sum(int((value < between).sum()) for value in within)
    larger = sum(int((value > between).sum()) for value in within)
    least, greatest = ordered[: len(within)].sum(), ordered[-len(within) :].sum()
    comparisons, correlation = math.comb(len(distances), 2), np.corrcoef(distances, is_apart)[0, 1]
    widths = silhouettes(squareform(distances), labels)
    return {
        "gamma": (smaller - larger) / (smaller + larger),
        "g_plus": larger / comparisons,
        "tau": (smaller - larger) / math.sqrt(len(within) * len(between) * comparisons),
        "c_index": (within.sum() - least) / (greatest - least),
        "mcclain_rao": within.mean() / between.mean(),
        "point_biserial": correlation,
        "pearson_gamma": correlation,
        "dunn": between.min() / within.max(),
        "silhouette": fmean(widths),
        "silhouette_cluster_mean": fmean(map(fmean, split(widths, labels))),
    }


def silhouettes(matrix, labels):
    def width(row, label):
        mates = row[labels == label]
        if len(mates) == 1:
            return 0.0
        own = mates.sum() / (len(mates) - 1)
        nearest = min(row[labels == other].mean() for other in set(labels) - {label})
        return 0.0 if own == nearest else (nearest - own) / max(own, nearest)

    return np.array(list(map(width, matrix, labels)))


def of_points_and_centers(points, labels):
    clusters = split(points, labels)
    pairs = list(combinations(clusters, 2))
    blocks = [norm(a[:, None] - b, axis=2) for a, b in pairs]

    def reach(cluster, other):
        return norm(cluster - other.mean(axis=0), axis=1).sum()

    separations = [
        min(block.min() for block in blocks),
        min(block.max() for block in blocks),
        min(block.mean() for block in blocks),
        min(norm(a.mean(axis=0) - b.mean(axis=0)) for a, b in pairs),
        min((reach(a, b) + reach(b, a)) / (len(a) + len(b)) for a, b in pairs),
    ]
    widths = [
        max(pdist(c).max() for c in clusters if len(c) > 1),
        max(pdist(c).mean() for c in clusters if len(c) > 1),
        max(2 * reach(c, c) / len(c) for c in clusters),
    ]
    own = min((reach(a, a) + reach(b, b)) / (len(a) + len(b)) for a, b in pairs)
    centered = np.array([points[labels == label].mean(axis=0) for label in labels])
    return {
        f"gdi{i}{j}": separation / width
        for i, separation in enumerate(separations, 1)
        for j, width in enumerate(widths, 1)
    } | {
        "gdi51:centroid=own": own / widths[0],
        "xie_beni_nearest_pair": wss(points, labels) / (len(points) * separations[0] ** 2),
        "modified_hubert": np.corrcoef(pdist(points), pdist(centered))[0, 1],
    }


def of_partition(points, labels):
    points = points - points[0]  # exact for the data with an offset
    families = of_squares, of_matrices, of_centers, of_densities, of_points_and_centers
    values = of_distances(pdist(points), labels)
    for family in families:
        values |= family(points, labels)
    return values


def of_series(points, cuts, k, largest_k):
    """The indices at k, where `cuts` holds nested labels by their number of clusters."""
    n, d = points.shape
    before, here, after = (wss(points, cuts[each]) for each in (k - 1, k, k + 1))
    (rows,) = (rows for rows in split(np.arange(n), cuts[k]) if len(set(cuts[k + 1][rows])) > 1)
    p, whole, parts = len(rows), squares(points[rows]).sum(), wss(points[rows], cuts[k + 1][rows])

    def mean_distances(labels):
        is_apart = np.array([a != b for a, b in combinations(labels, 2)])
        return np.array([pdist(points)[is_apart].mean(), pdist(points)[~is_apart].mean()])

    between, within = mean_distances(cuts[k + 1]) - mean_distances(cuts[k])
    drop = (k - 1) ** (2 / d) * before - k ** (2 / d) * here
    weight, spread = (of_centers(points, cuts[each])["sd_dis"] for each in (largest_k, k))
    return {
        "krzanowski_lai": abs(drop / (k ** (2 / d) * here - (k + 1) ** (2 / d) * after)),
        "hartigan": (here / after - 1) * (n - k - 1),
        "duda_hart": parts / whole,
        "pseudo_t2": (p - 2) * (whole - parts) / parts,
        "beale": (whole - parts) / parts / (2 ** (2 / d) * (p - 1) / (p - 2) - 1),
        "frey": between / within,
        "sd": weight * of_densities(points, cuts[k])["sd_scat"] + spread,
    }


def of_pairs(reference, labels):
    pairs = combinations(zip(reference, labels), 2)
    counts = Counter((a[0] == b[0], a[1] == b[1]) for a, b in pairs)
    yy, yn, ny, nn = (counts[first, second] for first in (1, 0) for second in (1, 0))
    total, precision, recall = counts.total(), yy / (yy + ny), yy / (yy + yn)
    chance = (yy + yn) * (yy + ny) / total
    correlation = np.corrcoef(list(counts.elements()), rowvar=False)[0, 1]
    return {
        "rand": (yy + nn) / total,
        "adjusted_rand": (yy - chance) / (yy + (yn + ny) / 2 - chance),
        "jaccard": yy / (total - nn),
        "fowlkes_mallows": math.sqrt(precision * recall),
        "pair_precision": precision,
        "pair_recall": recall,
        "pair_f_measure": 2 / (1 / precision + 1 / recall),
        "pair_f_measure:beta=2": 5 / (1 / precision + 4 / recall),
        "czekanowski_dice": 2 * yy / (2 * yy + yn + ny),
        "kulczynski": (precision + recall) / 2,
        "hubert_gamma": correlation,
        "phi": correlation,
        "mcnemar": (yn - ny) / math.sqrt(yn + ny),
        "rogers_tanimoto": (yy + nn) / (total + yn + ny),
        "russell_rao": yy / total,
        "sokal_sneath1": yy / (yy + 2 * (yn + ny)),
        "sokal_sneath2": 2 * (yy + nn) / (total + yy + nn),
    }


def of_information(reference, labels):
    n, rows, columns = len(labels), Counter(reference).values(), Counter(labels).values()

    def entropy(sizes):
        return -sum(size / n * math.log(size / n) for size in sizes)

    def chance(count, a, b):
        return Fraction(math.comb(a, count) * math.comb(n - a, b - count), math.comb(n, b))

    first, second = entropy(rows), entropy(columns)
    shared = first + second - entropy(Counter(zip(reference, labels)).values())
    expected = sum(
        chance(count, a, b) * count / n * math.log(n * count / (a * b))
        for a in rows
        for b in columns
        for count in range(1, min(a, b) + 1)
    )
    return {
        "mutual_info": shared,
        "normalized_mutual_info": 2 * shared / (first + second),
        "normalized_mutual_info:average=geometric": shared / math.sqrt(first * second),
        "adjusted_mutual_info": (shared - expected) / ((first + second) / 2 - expected),
        "adjusted_mutual_info:average=max": (shared - expected) / (max(first, second) - expected),
        "homogeneity": shared / first,
        "completeness": shared / second,
        "v_measure": 2 * shared / (first + second),
        "v_measure:beta=2": 3 * shared / (first + 2 * second),
        "variation_of_information": first + second - 2 * shared,
    }


def of_matches(reference, labels):
    cells = Counter(zip(reference, labels))
    table = np.array([[cells[r, c] for c in set(labels)] for r in set(reference)])
    n, rows, columns = len(labels), table.sum(axis=1, keepdims=True), table.sum(axis=0)

    def match(gains):
        gains = gains.T if len(gains) > len(gains.T) else gains
        choices = permutations(range(len(gains.T)), len(gains))
        return max(sum(map(list.__getitem__, gains.tolist(), choice)) for choice in choices)

    similarity, most = match(table / np.maximum(rows, columns)), max(table.shape)
    chance = sum(map(min, sorted(rows.ravel())[::-1], sorted(columns)[::-1])) / n
    return {
        "purity": table.max(axis=0).sum() / n,
        "f_measure": (2 * table * rows / (rows + columns)).max(axis=1).sum() / n,
        "normalized_clustering_accuracy": (match(table / rows) - 1) / (len(table) - 1),
        "pair_sets_index": max(0, (similarity - chance) / (most - chance)),
        "pair_sets_index:simplified=True": max(0, (similarity - 1) / (most - 1)),
    }


def of_labelings(reference, labels):
    families = of_pairs, of_information, of_matches
    return {key: value for each in families for key, value in each(reference, labels).items()}
