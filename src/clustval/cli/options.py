"""The options that commands share, and the small languages inside them."""

import re
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from clustval.runtime.choices import MAX_KS
from clustval.runtime.errors import InputError

if TYPE_CHECKING:
    from clustval.runtime.precompiling import Job

File = Annotated[
    str, Parameter(allow_leading_hyphen=True, help="The table, or - for standard input.")
]
Indices = Annotated[
    list[str] | None,
    Parameter(help="An index, as in cip or ancv:n_neighbors=5, or all. Repeat it for several."),
]
KEYWORDS = {"true": True, "false": False, "none": None}


@Parameter(name="*", group="Computing")
@dataclass(frozen=True, kw_only=True)
class Computing:
    """The shared keywords.

    Parameters
    ----------
    metric
        euclidean, cosine, manhattan, haversine, gower, precomputed, or another that SciPy knows.
    scale
        How to rescale the columns. auto, the default of sweep, robustness and study, standardises
        them if the unit of one dominates.
    noise
        How to score unassigned rows; nearest by default.
    sample_weight
        The column or file that says how many times each row counts.
    sample_size
        Estimate the quadratic indices from this many rows.
    seed
        The seed of everything random.
    n_jobs
        The number of threads; all cores by default.
    memory
        The working memory.
    device
        Where distances are computed.
    scheduler
        The address of a Dask scheduler to spread the work over.
    progress
        Show progress bars on a terminal.
    """

    metric: str = "euclidean"
    scale: Literal["none", "standard", "minmax", "auto"] | None = None
    noise: Literal["nearest", "drop", "singletons", "cluster"] | None = None
    sample_weight: str | None = None
    sample_size: int | None = None
    seed: int = 0
    n_jobs: int | None = None
    memory: str = "256MB"
    device: Literal["cpu", "cuda"] = "cpu"
    scheduler: str | None = None
    progress: Annotated[bool, Parameter(negative="--no-progress")] = True

    def keywords(self, weights: Any) -> dict[str, Any]:
        """Return them as the library takes them, given the weights that were read."""
        keywords = asdict(self) | {"sample_weight": weights}
        keywords["random_state"] = keywords.pop("seed")
        keywords["client"] = keywords.pop("scheduler")
        if self.scale == "none":
            keywords["scale"] = False
        return keywords

    def preparing(self, job: "Job") -> AbstractContextManager[None]:
        """On a first run, have other processes compile during the block."""
        from clustval.runtime.precompiling import preparing
        from clustval.runtime.settings import Settings

        return preparing(job, Settings(n_jobs=self.n_jobs, progress=self.progress))


def parse_ks(text: str) -> list[int]:
    """Read '2:20' (both ends included), '2:20:2', '5' or '2,3,10:12'."""
    ks: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"(\d{1,9})(?::(\d{1,9})(?::([1-9]\d{0,8}))?)?", part.strip())
        span = found and range(int(found[1]), int(found[2] or found[1]) + 1, int(found[3] or 1))
        if not span:
            raise InputError(
                f"--k {text} is not a number, a list such as 2,4 or a range like 2:20."
            )
        if len(span) > MAX_KS:
            raise InputError(f"--k {text} asks for over {MAX_KS:,} clusterings.")
        ks += span
    return ks


def parse_named(text: str) -> tuple[str, dict[str, Any]]:
    """Read 'name' or 'name:key=value,key=value'."""
    name, _, rest = text.partition(":")
    settings = map(parse_setting, rest.split(",")) if rest else ()
    return name.strip(), {key: parse_value(value) for key, value in settings}


def parse_setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key.strip() and equals):
        raise InputError(f"{text!r} is not of the form name=value.")
    return key.strip(), value


def parse_value(text: str) -> Any:
    """Read a number, true, false or none. Anything else is text."""
    word = text.strip().lower()
    if word in KEYWORDS:
        return KEYWORDS[word]
    for number in (int, float):
        try:
            return number(word)
        except ValueError:
            continue
    return text.strip()


def parse_grid(texts: list[str] | None) -> dict[str, list[Any]]:
    """Read options of the form 'eps=0.1,0.2'."""
    settings = map(parse_setting, texts or [])
    return {key: list(map(parse_value, values.split(","))) for key, values in settings}


def parse_indices(texts: list[str] | None) -> Any:
    """Read each --index as the library's `indices` takes them."""
    if not texts:
        return None
    from clustval.indices.registry import INDICES, Request

    if "all" in map(str.lower, texts):
        return "all"
    # A comma starts another index, unless a parameter follows it.
    each_one = [one for text in texts for one in re.split(r",(?![^,:]*=)", text)]
    return [Request(INDICES[name], params) for name, params in map(parse_named, each_one)]
