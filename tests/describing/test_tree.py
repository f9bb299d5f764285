import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from clustval.describing.tree import Node


def leaves(node, splits):
    if node not in splits:
        return [node]
    return [leaf for child in splits[node].children for leaf in leaves(child, splits)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n_leaves", "max_depth"), [(2, 4), (7, 4), (12, 3)])
def test_the_tree_is_scikit_learns(seed, n_leaves, max_depth):
    rng = np.random.default_rng(seed)
    codes, weights = rng.integers(4, size=900), rng.uniform(0.2, 2, 900)
    values = (rng.normal(size=(4, 5))[codes] + rng.normal(size=(900, 5))) * [1, 1, 3, 50, 50]
    ranks = values.round().astype(int)
    peer = DecisionTreeClassifier(max_leaf_nodes=n_leaves, max_depth=max_depth, random_state=0)
    expected = np.bincount(peer.fit(ranks, codes, weights).apply(ranks), weights)
    root = Node(ranks.T, codes, weights)
    found = [each.weights.sum() for each in leaves(root, root.grown(n_leaves, max_depth))]
    assert sorted(found) == pytest.approx(sorted(expected[expected > 0]))


@pytest.mark.parametrize(
    ("ranks", "codes"), [([0, 1, 2], [5, 5, 5]), ([3, 3, 3], [0, 1, 0]), ([0, 0, 1, 1], [0, 1] * 2)]
)
def test_rows_that_no_cut_makes_purer_stay_one_leaf(ranks, codes):
    assert Node(np.array([ranks]), np.array(codes), np.ones(len(codes))).grown(4, 4) == {}
