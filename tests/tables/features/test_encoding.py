import pickle

import numpy as np
import pandas as pd
import pytest

from clustval.data.provenance import ColumnKind
from clustval.runtime.errors import InputError
from clustval.tables import as_table
from clustval.tables import encode as encode_table
from clustval.tables.features import gaps
from clustval.tables.features.encoding import encoding_notes


def encode(frame):
    return encode_table(as_table(frame, columns=frame.columns))


def test_numbers_keep_their_units_and_categories_become_indicators():
    encoded = encode(pd.DataFrame({"kind": pd.Categorical(["b", "a", "b"]), "x": [10.0, 20, 40]}))
    assert encoded.values.tolist() == [[1, 0, 10], [0, 1, 20], [1, 0, 40]]
    assert encoded.values.flags.c_contiguous
    assert encoded.names == ("kind=b", "kind=a", "x")
    assert encoded.provenance.sources == ("kind", "kind", "x")
    assert encoded.provenance.are(ColumnKind.INDICATOR).tolist() == [True, True, False]
    assert (encoded.provenance.lay_out_gaps(), encoding_notes(encoded.provenance)) == (None, [])


def segments(rows, width=4, share=0.05):
    """Return four segments with gaps, and without them."""
    rng = np.random.default_rng(0)
    segment = rng.integers(0, 4, rows)
    centres = np.array([rng.permutation(4) * 12 for _ in range(width)]).T
    whole = pd.DataFrame(centres[segment] + rng.normal(size=(rows, width)))
    whole["kind"] = pd.Categorical(np.array(list("abcd"))[segment])
    return whole.mask(rng.random(whole.shape) < share), whole


@pytest.mark.parametrize(("rows", "width"), [(40, 4), (800, 4), (200, 150)])
def test_a_filled_row_stays_in_its_cluster(rows, width):
    gapped, whole = segments(rows, width)
    encoded = encode(gapped)
    errors = np.abs(encoded.values[:, :width] - whole.iloc[:, :width].to_numpy())
    assert errors.max() < 6  # half the way to the next cluster
    assert errors[~encoded.provenance.lay_out_gaps()[:, :width]].max() == 0
    kinds = np.array(encoded.names[width:])[encoded.values[:, width:].argmax(axis=1)]
    assert kinds.tolist() == [f"kind={kind}" for kind in whole["kind"]]
    assert encoding_notes(encoded.provenance)[0].startswith(
        f"Filled {gapped.isna().sum().sum():,} gaps"
    )


def test_a_thin_sample_of_donors_is_enough(monkeypatch):
    monkeypatch.setattr(gaps, "_PAIRS", 1)
    gapped, whole = segments(3000)
    errors = np.abs(encode(gapped).values[:, :4] - whole.iloc[:, :4].to_numpy())
    assert np.mean(errors.max(axis=1) > 6) < 0.001


def test_a_gap_that_nothing_predicts_lands_in_a_cluster_not_between():
    rng = np.random.default_rng(0)
    x = rng.choice([0, 100], 400) + rng.normal(size=400)
    x[::10] = np.nan
    filled = encode(pd.DataFrame({"x": x, "noise": rng.normal(size=400)})).values[:, 0]
    assert np.abs(filled - 50).min() > 45


@pytest.mark.parametrize("unit", [2.0**-560, 2.0**530])
def test_units_and_category_names_change_nothing(unit):
    gapped, _ = segments(200)
    changed = gapped.assign(kind=gapped["kind"].map(dict(zip("abcd", "zxyw"))))
    changed[0] *= unit
    values = encode(changed).values
    values[:, 0] /= unit
    np.testing.assert_array_equal(values, encode(gapped).values)


def test_a_row_of_gaps_is_marked_as_empty():
    _, whole = segments(200)
    whole.iloc[5] = np.nan
    assert np.flatnonzero(encode(whole).provenance.empty).tolist() == [5]


def test_new_rows_are_encoded_as_the_first_ones_were():
    gapped, _ = segments(300)
    gapped = gapped.rename(columns=str).assign(
        hour=np.arange(300) % 24,
        flag=np.arange(300) % 2 == 0,
        vector=list(np.eye(3)[[0, 1, 2] * 100]),
    )
    gapped.loc[::30, "0"] = -999
    encoded = encode_table(as_table(gapped.assign(user_id=range(300))))
    encoding = pickle.loads(pickle.dumps(encoded.provenance.encoding))
    np.testing.assert_array_equal(encoding.apply(gapped.iloc[:, ::-1]).values, encoded.values)
    for row in range(0, 60, 3):
        alone = encoding.apply(gapped.iloc[[row]])
        np.testing.assert_array_equal(alone.values[0], encoded.values[row])


def test_a_new_category_is_none_of_the_known_and_a_missing_column_is_named():
    _, whole = segments(40, width=1)
    encoding = encode(whole).provenance.encoding
    new = pd.DataFrame({0: [1.0, 2.0], "KIND": ["other", encoding.features[1].levels[0].upper()]})
    assert encoding.apply(new).values.tolist() == [[1, 0, 0, 0, 0], [2, 1, 0, 0, 0]]
    with pytest.raises(InputError, match="lack kind"):
        encoding.apply(new[[0]])


def test_an_empty_column_is_refused():
    with pytest.raises(InputError, match="'y' is empty"):
        encode(pd.DataFrame({"x": [1.0, 2.0], "y": np.nan}))
