"""What the command must know of the library's options before it imports the library."""

from typing import Literal

MAX_KS = 100_000
Origin = Literal["auto", "search", "outside"]
