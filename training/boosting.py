"""scikit-learn's boosted trees, turned into the plain arrays that ship."""

import numpy as np

from clustval.judge.boosted_trees import BoostedTrees


def fit_trees(booster, names, table, target, weights=None):
    """Fit a HistGradientBoosting model. A classifier's sum gives log odds."""
    booster.fit(table, target, sample_weight=weights)
    trees = [predictor.nodes for (predictor,) in booster._predictors]
    roots = np.cumsum([0] + [len(tree) for tree in trees[:-1]])
    nodes, offsets = np.concatenate(trees), np.repeat(roots, [len(tree) for tree in trees])
    is_leaf = nodes["is_leaf"].astype(bool)
    children = np.column_stack([nodes["left"], nodes["right"]]) + offsets[:, None]
    children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
    leaves = (nodes["value"] + booster._baseline_prediction.item() / len(trees)) * is_leaf
    fitted = BoostedTrees(
        np.array(names),
        roots.astype(np.uint32),
        np.array([tree["depth"].max() for tree in trees], np.uint32),
        nodes["feature_idx"].astype(np.uint16),
        nodes["num_threshold"].astype(np.float32),
        children.ravel().astype(np.uint32),
        leaves.astype(np.float32),
    )
    # These are private attributes, so check that they still mean what we think.
    raw = getattr(booster, "decision_function", booster.predict)(table[:2000])
    assert np.median(np.abs(fitted.predict(names, table[:2000]) - raw)) < 1e-5
    return fitted
