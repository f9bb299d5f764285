"""The three steps of Traag, Waltman and van Eck's (2019) Leiden method.

A graph is given as SciPy stores it: node i has the edges starts[i]:starts[i + 1], which lead to
`ends` and have `weights`. No edge leads back to its own node. `volumes` holds each node's degree,
its inner edges included, and `price` is the resolution over the sum of the volumes.
"""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def move_nodes(
    starts: Ints,
    ends: Ints,
    weights: Floats,
    volumes: Floats,
    price: float,
    queue: Ints,
    labels: Ints,
) -> None:
    """Move nodes to their best community until none gains. `queue` starts as a permutation."""
    n = len(volumes)
    totals, links, counts = np.zeros(n), np.zeros(n), np.zeros(n, np.int64)
    touched, vacant, is_queued = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64)
    for node in range(n):
        totals[labels[node]] += volumes[node]
        counts[labels[node]] += 1
        is_queued[node] = 1
    n_vacant = 0
    for label in range(n):
        if counts[label] == 0:
            vacant[n_vacant] = label
            n_vacant += 1
    head, n_queued = 0, n
    while n_queued:
        node = queue[head]
        head, n_queued, is_queued[node] = (head + 1) % n, n_queued - 1, 0
        own, n_touched, cost = labels[node], 0, price * volumes[node]
        for edge in range(starts[node], starts[node + 1]):
            label = labels[ends[edge]]
            touched[n_touched] = label
            n_touched += links[label] == 0
            links[label] += weights[edge]
        totals[own] -= volumes[node]
        counts[own] -= 1
        # The margin keeps rounding from moving a node to and fro for ever.
        best, best_gain = own, links[own] - cost * totals[own] + 1e-12 * volumes[node]
        for place in range(n_touched):
            label = touched[place]
            gain = links[label] - cost * totals[label]
            links[label] = 0.0
            if gain > best_gain:
                best, best_gain = label, gain
        if best_gain < 0 and counts[own]:
            n_vacant -= 1
            best = vacant[n_vacant]
        totals[best] += volumes[node]
        counts[best] += 1
        if best == own:
            continue
        labels[node] = best
        if counts[own] == 0:
            vacant[n_vacant] = own
            n_vacant += 1
        for edge in range(starts[node], starts[node + 1]):
            other = ends[edge]
            if not is_queued[other] and labels[other] != best:
                queue[(head + n_queued) % n], is_queued[other] = other, 1
                n_queued += 1


@kernel
def refine(
    starts: Ints,
    ends: Ints,
    weights: Floats,
    volumes: Floats,
    price: float,
    order: Ints,
    labels: Ints,
    parts: Ints,
) -> None:
    """Grow connected parts within each community. `parts` starts with each node on its own."""
    n = len(volumes)
    totals, part_volumes, outward, links = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    touched, has_grown = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for node in range(n):
        totals[labels[node]] += volumes[node]
        part_volumes[node] = volumes[node]
        for edge in range(starts[node], starts[node + 1]):
            outward[node] += weights[edge] * (labels[ends[edge]] == labels[node])
    for node in order:
        total, volume, n_touched = totals[labels[node]], volumes[node], 0
        if has_grown[node] or outward[node] < price * volume * (total - volume):
            continue
        for edge in range(starts[node], starts[node + 1]):
            if labels[ends[edge]] == labels[node]:
                part = touched[n_touched] = parts[ends[edge]]
                n_touched += links[part] == 0
                links[part] += weights[edge]
        best, best_gain, best_link = node, 0.0, 0.0
        for place in range(n_touched):
            part = touched[place]
            gain = links[part] - price * volume * part_volumes[part]
            is_attached = outward[part] >= price * part_volumes[part] * (total - part_volumes[part])
            if gain > best_gain and is_attached:
                best, best_gain, best_link = part, gain, links[part]
            links[part] = 0.0
        if best != node:
            parts[node], has_grown[best] = best, 1
            part_volumes[best] += volume
            outward[best] += outward[node] - 2 * best_link


@kernel
def aggregate(
    starts: Ints,
    ends: Ints,
    weights: Floats,
    parts: Ints,
    new_starts: Ints,
    new_ends: Ints,
    new_weights: Floats,
) -> None:
    """Fill the graph whose nodes are the parts, which are numbered from 0."""
    n, n_parts, count = len(parts), len(new_starts) - 1, 0
    # Numbers are stored plus one, so that zero means none.
    firsts, following = np.zeros(n_parts, np.int64), np.zeros(n, np.int64)
    slots = np.zeros(n_parts, np.int64)
    for node in range(n):
        following[node], firsts[parts[node]] = firsts[parts[node]], node + 1
    for part in range(n_parts):
        new_starts[part], node = count, firsts[part] - 1
        while node >= 0:
            for edge in range(starts[node], starts[node + 1]):
                other = parts[ends[edge]]
                if other == part:
                    continue
                if slots[other] <= new_starts[part]:
                    new_ends[count], new_weights[count] = other, 0.0
                    count += 1
                    slots[other] = count
                new_weights[slots[other] - 1] += weights[edge]
            node = following[node] - 1
    new_starts[n_parts] = count
