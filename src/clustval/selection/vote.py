"""The majority vote of the indices, as NbClust reports it."""

from collections.abc import Mapping
from dataclasses import dataclass

from clustval.indices.registry import Index, Request
from clustval.selection.candidates import Candidate


@dataclass(frozen=True)
class Vote:
    """A candidate, and the indices that select it."""

    candidate: Candidate
    indices: tuple[str, ...]

    def __repr__(self) -> str:
        return f"Vote({self.candidate.name!r}, {len(self.indices)}: {', '.join(self.indices)})"


def count_votes(
    requests: Mapping[str, Request], choices: Mapping[str, Candidate | None]
) -> list[Vote]:
    """Return the candidates that any index selects, most votes first and then by k.

    Equivalent indices, and one index under several parameters, count once for a candidate.
    """
    candidates: dict[str, Candidate] = {}
    voters: dict[str, dict[str, str]] = {}
    # Copies come last, so that a vote carries the name of the original.
    for name in sorted(requests, key=lambda name: requests[name].index.same_as is not None):
        index, choice = requests[name].index, choices[name]
        if choice is not None and _may_vote(index, choice):
            candidates[choice.name] = choice
            voters.setdefault(choice.name, {}).setdefault(index.same_as or index.name, name)
    votes = [Vote(candidates[key], tuple(sorted(names.values()))) for key, names in voters.items()]
    return sorted(votes, key=lambda vote: (-len(vote.indices), vote.candidate.k))


def _may_vote(index: Index, choice: Candidate) -> bool:
    # On crisp labels most fuzzy indices are constant, or repeat a crisp one.
    is_apt = index.kind != "fuzzy" or choice.partition.soft is not None
    return is_apt and index.votes and index.status != "experimental"
