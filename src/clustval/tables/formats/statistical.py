"""Reading the files of Stata and SPSS."""

import io
import struct
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from clustval.runtime.errors import InputError, import_extra
from clustval.tables.source import FileOptions, Source, frame_source


def read_stata(content: bytes, options: FileOptions) -> Source:
    """Read a .dta file."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            pd.read_stata(io.BytesIO(content), iterator=True, convert_categoricals=False) as reader,
        ):
            codes, label_sets = reader.read(), reader.value_labels()
            # pandas has no public way to say which variable uses which set.
            labels = {name: label_sets.get(each, {}) for name, each in zip(codes, reader._lbllist)}
    except (ValueError, struct.error, LookupError, StopIteration, OverflowError) as error:
        raise InputError(f"It is not a whole Stata file: {error}") from error
    return frame_source(_labelled(codes, labels))


def read_spss(content: bytes, options: FileOptions) -> Source:
    """Read a .sav or .zsav file. The codes that it declares as missing are gaps."""
    pyreadstat = import_extra("pyreadstat", "spss")
    try:
        (values, about), (codes, _) = (
            pyreadstat.read_sav(io.BytesIO(content), encoding=options.encoding, user_missing=keep)
            for keep in (False, True)
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"It is not a whole SPSS file: {error}") from error
    labels = {
        name: each
        for name, each in about.variable_value_labels.items()
        if about.variable_measure[name] not in ("ordinal", "scale")
    }
    body = _labelled(values, labels)
    for name in body.select_dtypes("category"):
        codes[name] = codes[name].replace(labels[name])
    return replace(frame_source(body), verbatim=codes.copy)


def _labelled(codes: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]]) -> pd.DataFrame:
    """Make categories of the columns in which every value has a label of its own.

    A scale with labels at its ends, or a measurement with one for "refused", stays a number.
    """
    frame = codes.copy()
    for name, known in labels.items():
        present = codes[name].dropna().unique() if known else ()
        if known and len({known[code] for code in present if code in known}) == len(present):
            frame[name] = codes[name].map(known).astype("category")
    return frame
