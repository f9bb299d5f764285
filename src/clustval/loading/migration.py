"""Today's objects from the pickles of version 0.1.0, whose classes have since moved or changed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from functools import partial
from io import BytesIO
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from scipy.special import softmax

from clustval.api.auto_cluster import AutoCluster
from clustval.api.fuzzy import FuzzyCMeans
from clustval.clusterers.centers.cmeans import CenterMemberships
from clustval.clusterers.registry import CLUSTERERS, Clusterer
from clustval.data.dataset import Dataset
from clustval.data.labels import encode_with_sizes
from clustval.data.metric import Metric
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.data.provenance import ColumnKind, Provenance
from clustval.data.scaling import Coordinates
from clustval.data.storage.base import Storage
from clustval.data.storage.dense import DenseRows
from clustval.data.storage.gower import GowerRows
from clustval.data.storage.precomputed import PrecomputedRows
from clustval.data.storage.sparse import SparseRows
from clustval.indices.registry import INDICES, Index, Request, Score
from clustval.judge.finding import stabilities
from clustval.judge.labelling.predictor import NearestLabelPredictor, Space
from clustval.judge.measuring.frame import Frame
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Form, Preprocessing
from clustval.judge.preparing.projections import Unrolling
from clustval.loading.unpickler import DataUnpickler, Stub
from clustval.results.comparison import Comparison
from clustval.results.evaluation import Evaluation
from clustval.results.robustness import Robustness
from clustval.results.study import Study
from clustval.results.verdict import Verdict
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError
from clustval.runtime.settings import Settings
from clustval.runtime.threads import blocks
from clustval.selection.candidates import Candidate, Method
from clustval.studies.linear import Equation
from clustval.studies.model_tree import Branch, Node
from clustval.studies.regressors import LinearModel, ModelTree
from clustval.studies.trials import Design
from clustval.tables.columns import Column
from clustval.tables.formats.dialect import Dialect
from clustval.tables.roles import Role
from clustval.tables.source import Source
from clustval.tables.table import Table

State = dict[str, Any]
OLD_CONFIDENCE = (
    "Version 0.1.0 reached this verdict. Its confidence is the chance of an agreement of 0.9 or "
    "more with the true clusters."
)


def migrate(content: bytes) -> Any:
    """Return the object, or the lists and dicts of objects, that a pickle holds."""
    reader = DataUnpickler(BytesIO(content), {})
    old, migration = reader.load(), _Migration()
    new = migration.new(old)
    # One of these may lie in an array or a frame, where nothing has looked.
    for path in sorted(reader.stubs.keys() - migration.passed):
        _refuse(path)
    return new


class _Migration:
    def __init__(self) -> None:
        self.made: dict[int, Any] = {}  # results tell their candidates apart by identity
        self.passed: set[str] = set()  # the names that were converted, or are not needed

    def new(self, old: Any) -> Any:
        if type(old) in (list, tuple):
            return type(old)(map(self.new, old))
        if type(old) is dict:
            return {self.new(key): self.new(value) for key, value in old.items()}
        if isinstance(old, type) and issubclass(old, Stub):
            self.passed.add(old.path)
            return _absent(f"the function {old.path}")  # such as a user's metric
        if isinstance(old, Stub) and id(old) not in self.made:
            self.made[id(old)] = self._converted(old)
        return self.made[id(old)] if isinstance(old, Stub) else old

    def _converted(self, old: Stub) -> Any:
        name = old.path.removeprefix("clustval.")
        if name not in CONVERTERS and name != "functools.partial":
            _refuse(old.path)
        self.passed.add(old.path)
        if name == "functools.partial":
            return self._partial(*old.state[:3])
        convert, state = CONVERTERS[name], old.state
        if state is None:
            return convert(*self.new(old.args))
        unread = UNREAD.get(name, ())
        self.passed.update(_paths([state.get(key) for key in unread], set()))
        return convert(self.new({key: state[key] for key in state if key not in unread}))

    def _partial(self, function: Any, args: tuple[Any, ...], keywords: State) -> Any:
        path = getattr(function, "path", "a function of another package")
        if path.removeprefix("clustval.") not in FUNCTIONS:
            _refuse(path)
        self.passed.add(path)
        return partial(
            FUNCTIONS[path.removeprefix("clustval.")], *self.new(args), **self.new(keywords)
        )


def _paths(old: Any, seen: set[int]) -> Iterator[str]:
    """Yield the name of every stub in an object."""
    if id(old) in seen:
        return
    seen.add(id(old))
    if isinstance(old, Stub) or (isinstance(old, type) and issubclass(old, Stub)):
        yield old.path
    inner: Any = old if isinstance(old, list | tuple | set | frozenset) else ()
    if isinstance(old, Stub | dict):
        inner = (old.args, old.state) if isinstance(old, Stub) else (*old, *old.values())
    for each in inner:
        yield from _paths(each, seen)


def _refuse(path: str) -> NoReturn:
    if "dask" in path.lower():
        raise InputError("it holds a Dask graph, which is code. Compute the result again")
    raise InputError(
        f"it holds {path:.80}, which is in no result of clustval 0.1.0. A later version's pickle "
        "opens with pickle.load, in that version"
    )


def _absent(what: str) -> Callable[..., NoReturn]:
    return partial(_raise_absent, what)


def _raise_absent(what: str, /, *_: Any, **__: Any) -> NoReturn:
    raise InputError(f"This needs {what}, and load takes no code from a pickle.")


def _by_fields(kind: Any) -> Callable[[State], Any]:
    """Build a dataclass from the fields that it still has."""
    return lambda state: kind(**{f.name: state[f.name] for f in fields(kind) if f.name in state})


def _with_attributes(kind: Any, **added: Any) -> Callable[[State], Any]:
    def build(state: State) -> Any:
        vars(made := object.__new__(kind)).update(added, **state)
        return made

    return build


def _partition(state: State) -> Partition:
    sizes = encode_with_sizes(state["codes"])[2]
    return _with_attributes(Partition, sizes=sizes)(state)


def _posteriors(state: State) -> Floats:
    columns, means, log_peaks = state["columns"], state["mixture"][1], state["log_peaks"]
    shares = np.empty((columns.shape[1], len(means)))
    for rows in blocks(len(shares), state["block_size"]):
        whitened = state["whiteners"] @ (columns[:, rows] - means[:, :, None])
        shares[rows] = softmax(log_peaks - np.square(whitened).sum(axis=1).T / 2, axis=1)
    return shares


def _points(state: State) -> Points:
    values, metric, sources = state["values"], state["metric"], state["sources"]
    storage: Storage
    if metric["matrix"] is not None:
        storage = PrecomputedRows(metric["matrix"], values[:, 0].astype(np.int64))
    elif hasattr(values, "tocsr"):
        storage = SparseRows(values)
    else:
        storage = GowerRows(values) if metric["name"] == "gower" else DenseRows(values)
    new = {"storage": storage, "metric": _by_fields(Metric)(metric)}
    if sources is not None:
        kinds = (
            ColumnKind.NUMBER if source == name else ColumnKind.INDICATOR
            for source, name in zip(sources, state["names"])
        )
        new["provenance"] = Provenance(sources, tuple(kinds))
    return _by_fields(Points)(state | new)


def _index(state: State) -> Index:
    """A user's own index is theirs of today, if they have registered it. Its scores stay."""
    if state["name"] in {each.name for each in INDICES}:
        return INDICES[state["name"]]
    raise InputError(f"it has scores of your index {state['name']!r}. Register that first")


def _clusterer(state: State) -> Clusterer:
    if state["name"] in {each.name for each in CLUSTERERS}:
        return CLUSTERERS[state["name"]]
    return Clusterer(state["name"], _absent(f"the clusterer {state['name']}"), k=state["k"])


def _evaluation(state: State) -> Any:
    """Its indices were kept only as text, as in "ancv:n_neighbors=5"."""
    requests = {text: Request(_index({"name": text.split(":")[0]})) for text in state["details"]}
    return _by_fields(Evaluation)(state | {"requests": requests})


def _candidate(state: State) -> Candidate:
    made: Candidate = _by_fields(Candidate)(state)
    return replace(made, asked_k=made.k if made.name != made.series and made.method else None)


def _verdict(state: State) -> Verdict:
    comparison = state["comparison"]
    by_k = {each.k: replace(each, asked_k=each.k) for each in comparison.candidates}
    comparison = replace(
        comparison, candidates=list(by_k.values()), recommended=by_k[comparison.recommended.k]
    )
    new = {"comparison": comparison, "notes": [*state["notes"], OLD_CONFIDENCE]}
    verdict: Verdict = _by_fields(Verdict)(state | new)
    if "stability" in state:
        vars(verdict)["stability"] = state["stability"]
    return verdict


def _columns(state: State) -> Columns:
    known = {name: state[name] for name in ("sources", "is_indicator")}
    return replace(Columns.of_numbers(state["values"]), **known)


def _view(state: State) -> Preprocessing:
    forms = {"as given": Form.AS_GIVEN, "standardised": Form.STANDARDISED}
    form = (forms | {"logarithms": Form.LOGARITHMS}).get(state["kind"], Form.NUMBERS_ONLY)
    used, floors, log_units = state["used"], state["floors"], state["log_units"]
    return Preprocessing(form, used, floors, log_units, state["divisors"], np.zeros(len(used)))


def _labeller(state: State) -> NearestLabelPredictor:
    anchors, view, landscape = (state["anchors"][key] for key in ("data", "view", "landscape"))
    if landscape is None:
        space = Space(None, view, Frame(np.zeros(0), np.inf, 1.0))
        return NearestLabelPredictor(space, anchors, state["anchor_labels"])
    # The anchors lay on main axes. Turned back, the same one is nearest to any row.
    values = landscape["_origin"] + anchors.points.values @ np.linalg.pinv(landscape["_axes"])
    as_they_are = Unrolling(np.zeros(0, np.int64), *np.zeros((3, 0)))
    space = Space(as_they_are, view, Frame(landscape["_middle"], landscape["_wild"], 1.0))
    anchors = Dataset(Points.of_array(np.ascontiguousarray(values)), anchors.settings)
    return NearestLabelPredictor(space, anchors, state["anchor_labels"])


def _auto_cluster(state: State) -> Any:
    if "_labeller" in state:
        state["verdict_"] = _with_attributes(Verdict)(
            vars(state["verdict_"]) | {"_predictor": state.pop("_labeller")}
        )
    return _with_attributes(AutoCluster, k=None, min_size=None)(state)


def _cut_cells(cells: Callable[[], pd.DataFrame], rows: Any, columns: Any, header: Any) -> Any:
    return cells().iloc[rows, columns].set_axis(header, axis=1).reset_index(drop=True)


def _text_cells(
    data: bytes, offset: int, dialect: Dialect, width: int, widest: int, **_: Any
) -> Any:
    return pd.read_csv(
        BytesIO((data.rstrip() if width == 1 else data)[offset:]),
        sep=r"\s+" if dialect.separator == " " else dialect.separator,
        skipinitialspace=dialect.is_padded,
        header=None,
        names=range(widest + 1),
        skip_blank_lines=width > 1,
        dtype=object,
        na_filter=False,
    ).iloc[:, :width]


FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "selection.finding.stabilities": stabilities,
    "tables.delimited._parse": _text_cells,
    "tables.rows._cut": _cut_cells,
}
# Each takes the old object's attributes or, if it had none, its arguments.
CONVERTERS: Mapping[str, Callable[..., Any]] = {
    "api.auto_cluster.AutoCluster": _auto_cluster,
    "api.comparison.Comparison": _by_fields(Comparison),
    "api.evaluation.Evaluation": _evaluation,
    "api.fuzzy.FuzzyCMeans": _with_attributes(FuzzyCMeans, _encoding=None),
    "api.robustness.Robustness": _by_fields(Robustness),
    "api.study_result.Study": _by_fields(Study),
    "api.verdict.Verdict": _verdict,
    "clusterers.gmm.Mixture": lambda *parts: parts,
    "clusterers.gmm.Posteriors": _posteriors,
    "clusterers.registry.Clusterer": _clusterer,
    "data.metric.Metric": dict,
    "data.partition.Partition": _partition,
    "data.points.Points": _points,
    "data.scaling.Coordinates": _by_fields(Coordinates),
    "data.settings.Settings": lambda state: _by_fields(Settings)(state | {"device": "cpu"}),
    "experiments.linear.Equation": _by_fields(Equation),
    "experiments.model_tree.Node": _by_fields(Node),
    "experiments.model_tree.Split": Branch,
    "experiments.regressors.LinearModel": _with_attributes(LinearModel),
    "experiments.regressors.ModelTree": _with_attributes(ModelTree),
    "experiments.trials.Design": _by_fields(Design),
    "indices.registry.Index": _index,
    "indices.registry.Request": _by_fields(Request),
    "indices.registry.Score": _by_fields(Score),
    "judge.columns.Columns": _columns,
    "judge.landscape.Landscape": dict,
    "judge.placement.Anchors": dict,
    "judge.views.View": _view,
    "selection.candidates.Candidate": _candidate,
    "selection.candidates.Method": _by_fields(Method),
    "selection.labelling.Labeller": _labeller,
    "statistics.base.Dataset": Dataset,
    "statistics.cmeans.CenterMemberships": _by_fields(CenterMemberships),
    "tables.columns.Column": _by_fields(Column),
    "tables.dialect.Dialect": _by_fields(Dialect),
    "tables.roles.Role": Role,
    "tables.source.Source": _by_fields(Source),
    "tables.table.Table": _by_fields(Table),
}
# Code, which the registries supply by name, and what is worked out again on demand.
UNREAD = {
    "api.comparison.Comparison": ("choices", "_judged"),
    "api.study_result.Study": ("default_regression",),
    "clusterers.registry.Clusterer": ("fit", "takes", "default_grid", "defaults"),
    "indices.registry.Index": (
        *("formula", "across", "declared_takes", "statistics", "defaults", "takes"),
    ),
    "judge.landscape.Landscape": ("data", "tree", "reliefs", "gaps", "necks"),
}
