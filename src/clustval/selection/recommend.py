"""The recommended candidate among the user's own."""

from collections.abc import Sequence

from clustval.indices.registry import Request
from clustval.selection.candidates import Candidate
from clustval.selection.rules import select
from clustval.selection.scoring import score_candidates
from clustval.statistics.base import Dataset


def recommend(data: Dataset, candidates: Sequence[Candidate]) -> Candidate:
    request = Request.parse("silhouette")
    scores = score_candidates(data, candidates, [request], details=False)
    return select(request.index, candidates, scores["silhouette"])
