"""The words and pairs of words that set each cluster's texts apart."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from clustval.describing.profiles import Groups, divided

MAX_KEYWORDS, MAX_CHARACTERS = 6, 2000
FEWEST_TEXTS = 3  # a rarer word says more about a row than about a cluster
LEAST_SHARE, LEAST_LIFT = 0.04, 2.0
PAIR_BONUS = 1.35  # "exchange rate" says more than "exchange", if it is nearly as common
_WORD = re.compile(r"[^\W\d_][\w'\u2019]*\w")
# scikit-learn's list also has words such as "top", "bill", "interest" and "amount".
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\S+",
        """about after all also am an and any anything are aren't as at be because been before being
        but by can can't cannot could did didn't do does doesn't don't for from get got had has
        hasn't have haven't he her here him his how i'd i'll i'm i've if in into is isn't it it's
        its just like may me might much my need no not of on or our please she should so some
        something than that that's the their them then there these they this those to too us very
        want was wasn't way we were what what's when where which who why will with won't would you
        your getting having many other trying using""",
    )
)
_PARTICLES = frozenset(["up", "out", "off", "down"])  # they count only after a verb


def keywords(texts: Sequence[object], groups: Groups) -> list[tuple[str, ...]]:
    """Rank terms by their share in a cluster, times the logarithm of its ratio to the rest's."""
    places: dict[str, int] = {}
    found = [[places.setdefault(term, len(places)) for term in _terms(text)] for text in texts]
    rows = np.repeat(np.arange(len(found)), list(map(len, found)))
    where = groups.codes[rows], np.array([place for each in found for place in each], int)
    shape, terms = (groups.k + 1, len(places)), list(places)
    counts, weights = (
        sparse.csr_array((values, where), shape)
        for values in (np.ones(len(rows)), groups.weights[rows])
    )
    overall, total = weights.sum(axis=0), groups.totals.sum()
    bonus = np.array([PAIR_BONUS if " " in term else 1.0 for term in terms])
    chosen = []
    for cluster in range(groups.k):
        span = slice(*counts.indptr[cluster : cluster + 2])
        used, own = counts.indices[span], weights.data[span]
        inside = divided(own, groups.totals[cluster])
        outside = (overall[used] - own + total / len(texts)) / (total - groups.totals[cluster] + 1)
        is_telling = (inside >= LEAST_SHARE) & (inside >= LEAST_LIFT * outside)
        keep = is_telling & (counts.data[span] >= FEWEST_TEXTS)
        scores = inside[keep] * np.log(inside[keep] / outside[keep]) * bonus[used[keep]]
        best = used[keep][np.argsort(-scores, kind="stable")[: 5 * MAX_KEYWORDS]]
        chosen.append(_without_repeats([terms[place] for place in best]))
    return chosen


def _terms(text: object) -> dict[str, None]:
    if not isinstance(text, str):
        return {}
    words = _WORD.findall(text[:MAX_CHARACTERS].lower().replace("\u2019", "'"))
    terms = [word for word in words if word not in _FUNCTION_WORDS and word not in _PARTICLES]
    starts = set(terms)
    pairs = (f"{a} {b}" for a, b in pairwise(words) if a in starts and b not in _FUNCTION_WORDS)
    return dict.fromkeys([*terms, *pairs])


def _without_repeats(terms: list[str]) -> tuple[str, ...]:
    """Keep the terms that add a word."""
    kept: dict[str, set[str]] = {}
    for term in terms:
        stems = {
            re.sub(r"(?<=\w{3})(e?s|'s|ed|ing|e)$|(?<=up)s$", "", word) for word in term.split()
        }
        if not stems <= set().union(*kept.values()) and len(kept) < MAX_KEYWORDS:
            kept[term] = stems
    return tuple(kept)
