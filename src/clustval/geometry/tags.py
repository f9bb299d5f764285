"""What a search for neighbours knows of each row, on any device."""

from typing import NamedTuple

from clustval.runtime.arrays import Floats, Ints


class Tags(NamedTuple):
    """What a search knows of each row besides its position."""

    groups: Ints
    cores: Floats
    ranks: Ints
