"""What every result can do: print, show in a notebook, and write a page."""

from abc import ABC, abstractmethod
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from clustval import __version__
from clustval.data.dataset import Dataset
from clustval.data.empty_rows import without_empty_rows
from clustval.report.records import Section, Summary
from clustval.runtime.errors import counted
from clustval.runtime.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Display(ABC):
    """One result, as it is shown."""

    title: str

    @abstractmethod
    def summary(self) -> Summary:
        """Return what is printed."""

    @abstractmethod
    def tiles(self) -> dict[str, str]:
        """Return the key figures at the top of the page."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """Return the body of the page."""

    @abstractmethod
    def record(self) -> dict[str, str]:
        """Return the settings that reproduce the result."""

    def full_summary(self) -> Summary:
        """Return what a command prints, which may take longer than a `repr` should."""
        return self.summary()

    def opening(self) -> Summary:
        """Return the words and notes of the page."""
        return self.summary()

    def without_quotes(self) -> "Display":
        """Return the same, but for the names and the texts of single rows."""
        return _Unquoted(self)

    def write(self, path: str | PathLike[str], title: str | None, command: str = "") -> Path:
        from clustval.report.page import as_page, page_style
        from clustval.tables.atomic import atomic_path, check_destination, protect_other_files

        check_destination(path)
        protect_other_files(path, "a page", _is_page)
        record = {"Command": command} if command else {}
        record |= self.record() | {"Version": f"clustval {__version__}"}
        with page_style():
            page = as_page(
                title or self.title, self.opening(), self.tiles(), self.sections(), record
            )
        with atomic_path(path) as scratch:
            scratch.write_text(page, encoding="utf-8", errors="replace")
        return Path(path)


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100).lstrip().lower()
    return path.suffix.lower() in (".html", ".htm") or start.startswith(b"<!doctype html")


class _Unquoted(Display):
    def __init__(self, whole: Display) -> None:
        self.whole, self.title = whole, whole.title

    def summary(self) -> Summary:
        return self.whole.summary().without_quotes()

    def full_summary(self) -> Summary:
        return self.whole.full_summary().without_quotes()

    def opening(self) -> Summary:
        return self.whole.opening().without_quotes()

    def sections(self) -> list[Section]:
        return [section.without_quotes() for section in self.whole.sections()]

    def tiles(self) -> dict[str, str]:
        return self.whole.tiles()

    def record(self) -> dict[str, str]:
        return self.whole.record()


class Displayed(ABC):
    """A result that shows itself through a `Display`."""

    @abstractmethod
    def display(self) -> Display:
        """Return what draws and writes this result."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for `json.dumps`."""

    def report(
        self, path: str | PathLike[str], *, title: str | None = None, quote: bool = True
    ) -> Path:
        """Write one HTML page that works offline and prints well, and return its path.

        With `quote=False` it has no name or text of a single row.
        """
        display = self.display()
        return (display if quote else display.without_quotes()).write(path, title)

    def __repr__(self) -> str:
        from clustval.report.text import as_text

        return as_text(self.display().summary())

    def _repr_html_(self) -> str:
        from clustval.report.page import as_fragment

        return as_fragment(self.display().summary())


def new_figure(width: float, height: float) -> "Figure":
    """Return an empty figure that `pyplot.show` and notebooks will show."""
    from matplotlib.figure import Figure

    return in_pyplot(Figure(figsize=(width, height), layout="constrained"))


def in_pyplot(figure: "Figure") -> "Figure":
    """Hand a figure to pyplot. Those that go to a file stay out of it, and open no window."""
    from matplotlib import pyplot

    vars(figure)["_repr_mimebundle_"] = partial(_leave_pyplot, figure)
    return pyplot.figure(FigureClass=cast(Any, lambda **_: figure))


def _leave_pyplot(figure: "Figure", **_: Any) -> None:
    """A notebook shows a cell's value, and then each open figure, so close one that it shows."""
    from matplotlib import pyplot

    if "inline" in pyplot.get_backend():
        pyplot.close(figure)


def data_record(data: Dataset) -> dict[str, str]:
    """Return the size of the data, and the shared keywords that bear on a result."""
    points = data.points
    is_weighted = without_empty_rows(data).points.weights is not None
    record = {"Data": counted(len(data), "row") + ", weighted" * is_weighted}
    record["Metric"] = points.metric.name
    if points.scale:
        record["Scale"] = points.scale
    return record | settings_record(data.settings)


def settings_record(settings: Settings) -> dict[str, str]:
    record = {"Noise policy": str(settings.noise)}
    if settings.sample_size:
        record["Sample size"] = str(settings.sample_size)
    return record | {"Seed": str(settings.random_state)}
