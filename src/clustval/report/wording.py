"""Numbers and users' names as they are shown."""

import math
import re

NOTHING = "-"


def printable(text: object) -> str:
    """Put text on one line, without the control codes that a terminal or a picture would obey."""
    return "".join(each if each.isprintable() else " " for each in str(text))


def clipped(name: object, width: int = 28) -> str:
    """Shorten a name in the middle, since long names often differ only at one end."""
    text = printable(name)
    if len(text) <= width:
        return text
    tail = (width - 1) // 3
    return f"{text[: width - 1 - tail]}…{text[-tail:]}"


def index_value(value: float, error: float | None = None) -> str:
    """Write an index to about four digits, with its standard error if it is an estimate."""
    if error is not None:
        return f"{index_value(value)} ± {error:.2g}"
    if math.isnan(value):
        return NOTHING
    if 1000 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    if value == 0 or 0.01 <= abs(value) < 1:
        return f"{value:.4f}"
    return f"{value:#.{4 if abs(value) >= 1 else 3}g}".removesuffix(".")


def measure(value: float, spread: float) -> str:
    """Write a measurement finely enough to show differences of a tenth of its column's spread."""
    if math.isnan(value):
        return NOTHING
    if not 1e-5 < spread < 1e13:
        return f"{value:.4g}"
    return f"{value:z,.{max(0, 1 - math.floor(math.log10(spread)))}f}"


def p_value(chance: float) -> str:
    """Write a p-value no more finely than a few twins can tell it."""
    if math.isnan(chance):
        return NOTHING
    return "<0.001" if chance < 0.001 else f"{chance:.{3 if chance < 0.1 else 2}f}"


def as_year(figures: str, column: str) -> str:
    """Write 1,954 as 1954, if the column's name says that it is a year."""
    if "year" not in column.lower():
        return figures
    return re.sub(r"(?<![\d,])(1(?=,[89])|2(?=,0)),(\d{3})(?!,)", r"\1\2", figures)


def percent(share: float) -> str:
    """Write a share so that some is never 0% and most is never 100%."""
    if math.isnan(share):
        return NOTHING
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"
