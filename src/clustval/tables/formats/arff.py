"""Reading Weka's format."""

import re

import pandas as pd

from clustval.runtime.errors import InputError, import_extra
from clustval.runtime.names import distinct_names
from clustval.tables.source import FileOptions, Source

_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute[ \t]+("[^"\n]*"|'(?:\\.|[^'\n])*'|[^\s{]+)[ \t]*(.*)""", re.I | re.M
)
_NUMERIC = ("numeric", "real", "integer")


def read_arff(data: bytes, options: FileOptions) -> Source:
    """Read a dense or sparse relation; nominal attributes are categories."""
    arff = import_extra("arff", "arff")
    text = re.sub(r"\r\n?", "\n", data.decode())
    kinds = [kind.lower() for _, kind in _ATTRIBUTE.findall(text)]
    try:
        relation = arff.loads(_ATTRIBUTE.sub(_declaration, text))
        names = [name for name, _ in relation["attributes"]]
        cells = pd.DataFrame(relation["data"], columns=names, dtype=object)
        types = {name: float for name, kind in zip(names, kinds) if kind.startswith(_NUMERIC)}
        types |= {name: "category" for name, kind in zip(names, kinds) if kind.startswith("{")}
        body = cells.astype(types)
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"It is not valid ARFF: {error}") from error
    return Source(body.set_axis(distinct_names(names), axis=1), cells.copy, separator=",")


def _declaration(attribute: re.Match[str]) -> str:
    """Declare numbers and dates as text: liac-arff knows no ranges or dates, and cuts integers."""
    name, kind = attribute.groups()
    is_text = kind.lower().startswith((*_NUMERIC, "date", "string"))
    return f"@attribute {name} {'string' if is_text else kind}"
