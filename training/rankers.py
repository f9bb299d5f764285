"""Fitting the rankers: a softmax over each set's finalists, to a softmax of their true worth."""

import numpy as np
from scipy.optimize import minimize

from clustval.judge.rankers import LinearRanker, NeuralRanker

RIGHT_K_BONUS, COARSER_LEVEL = 0.06, 0.95
# The shortfall for which a finalist should get e times fewer votes.
LINEAR_SOFTNESS, NEURAL_SOFTNESS = 0.08, 0.05
RIDGE = 0.2
NETWORKS, WIDTH, EPOCHS, BATCH = 4, 64, 20, 32
RATE, DECAY, DROPOUT = 3e-3, 0.5, 0.12


def fit_linear(outcomes):
    lows, highs, clipped = _clipped(outcomes, 0.02)
    table = np.concatenate([each - each.mean(axis=0) for each in clipped])
    spreads, counts = table.std(axis=0) + 1e-4, np.array(list(map(len, clipped)))
    table = table / spreads
    wanted = _softmax(np.concatenate(list(map(_worths, outcomes))) / LINEAR_SOFTNESS, counts)

    def loss(weights):
        votes = _softmax((table @ weights.astype(np.float32)).astype(float), counts)
        slope = (votes - wanted).astype(np.float32) @ table / len(counts) + RIDGE * weights
        return RIDGE * weights @ weights / 2 - wanted @ np.log(votes + 1e-300) / len(counts), slope

    weights = minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B").x
    names = np.array(outcomes[0].names)
    return LinearRanker(names, lows, highs, weights * LINEAR_SOFTNESS / spreads)


def fit_neural(outcomes):
    """Fit a few networks, and lay them side by side as one that gives their mean."""
    lows, highs, clipped = _clipped(outcomes, 0.01)
    sample = np.concatenate([each[::5] for each in clipped])
    means, spreads = sample.mean(axis=0), sample.std(axis=0) + 1e-4
    tables = [(each - means) / spreads for each in clipped]
    worths = [(_worths(each) / NEURAL_SOFTNESS).astype(np.float32) for each in outcomes]
    fits = [_fit_network(tables, worths, np.random.default_rng(seed)) for seed in range(NETWORKS)]
    weights, by_own, by_common, biases, outputs = zip(*fits)
    by_own, by_common = (np.hstack(each) / spreads[:, None] for each in (by_own, by_common))
    return NeuralRanker(
        np.array(outcomes[0].names),
        lows,
        highs,
        np.mean(weights, axis=0) * NEURAL_SOFTNESS / spreads,
        by_own,
        by_common,
        np.hstack(biases) - means.astype(float) @ by_common,
        np.hstack(outputs) * NEURAL_SOFTNESS / NETWORKS,
    )


def _fit_network(tables, worths, rng):
    """AdamW (Loshchilov and Hutter 2019), with some features of each set dropped at each step."""
    d = tables[0].shape[1]
    starts = [np.zeros(d), *rng.normal(0, 0.5 / d**0.5, (2, d, WIDTH)), np.zeros(WIDTH)]
    parts = [each.astype(np.float32) for each in (*starts, rng.normal(0, 0.3 / WIDTH**0.5, WIDTH))]
    momenta, squares = ([np.zeros_like(each) for each in parts] for _ in range(2))
    n_steps = EPOCHS * len(tables) // BATCH
    for step in range(1, n_steps + 1):
        drawn = rng.integers(len(tables), size=BATCH)
        kept = ((rng.random((BATCH, d)) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
        batch = [tables[each] * mask for each, mask in zip(drawn, kept)]
        slopes = _slopes(parts, batch, np.concatenate([worths[each] for each in drawn]))
        rate = RATE * min(1, step / 30) * (1 - step / n_steps)
        for part, slope, momentum, square in zip(parts, slopes, momenta, squares):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope * slope - square)
            part -= rate * (momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-7) + DECAY * part)
    return parts


def _slopes(parts, batch, worths):
    weights, by_own, by_common, biases, outputs = parts
    counts, common = np.array(list(map(len, batch))), np.array([e.mean(axis=0) for e in batch])
    own = np.concatenate(batch) - common.repeat(counts, axis=0)
    hidden = (own @ by_own + (common @ by_common + biases).repeat(counts, axis=0)).clip(min=0)
    scores = hidden @ outputs + own @ weights
    errors = (_softmax(scores, counts) - _softmax(worths, counts)) / len(batch)
    at_hidden = errors[:, None] * outputs * (hidden > 0)
    by_set = np.add.reduceat(at_hidden, counts.cumsum() - counts)
    return errors @ own, own.T @ at_hidden, common.T @ by_set, by_set.sum(axis=0), errors @ hidden


def _clipped(outcomes, tail):
    sample = np.concatenate([each.table[::5] for each in outcomes])
    lows, highs = np.quantile(sample, [tail, 1 - tail], axis=0).astype(np.float32)
    return lows, highs, [each.table.clip(lows, highs) for each in outcomes]


def _softmax(scores, counts):
    starts = counts.cumsum() - counts
    votes = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(counts))
    return votes / np.add.reduceat(votes, starts).repeat(counts)


def _worths(outcome):
    """Each finalist's agreement with the truth. Of two true levels, the finer says more."""
    is_finest = np.array(outcome.true_ks) == max(outcome.true_ks)
    fits = (outcome.fits.clip(0) * np.where(is_finest, 1, COARSER_LEVEL)).max(axis=1)
    return fits * (1 + RIGHT_K_BONUS * np.isin(outcome.ks, outcome.true_ks))
