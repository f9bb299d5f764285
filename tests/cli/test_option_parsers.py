from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustval import InputError
from clustval.cli.options import parse_grid, parse_indices, parse_ks, parse_named

WORDS = [*":,=.-e _²٣\n", "0", "2", "99999", "9" * 5000, "nan", "true", "none", "all", "ancv"]
WORDS += ["n_neighbors", "index", "cls", "name", "cip"]
TEXTS = st.text(max_size=12) | st.lists(st.sampled_from(WORDS), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("text", "ks"),
    [("5", [5]), ("2:5", [2, 3, 4, 5]), ("2:8:3", [2, 5, 8]), ("2, 10:11", [2, 10, 11])],
)
def test_ranges_include_both_ends(text, ks):
    assert parse_ks(text) == ks


@pytest.mark.parametrize("text", ["", "5:2", "2:", "2:9:0", "2.5", "-1", "2:999999999"])
def test_a_bad_range_is_refused(text):
    with pytest.raises(InputError, match="--k"):
        parse_ks(text)


def test_values_get_their_types():
    found = parse_named("fcm:a=2,b=1e-3,c=True,d=none,e=min")
    assert repr(found) == repr(("fcm", {"a": 2, "b": 0.001, "c": True, "d": None, "e": "min"}))
    assert parse_grid(["eps=0.1,2"]) == {"eps": [0.1, 2]}


@pytest.mark.parametrize(
    "texts",
    [
        ["cip", "ch", "ancv:n_neighbors=5"],
        ["cip,ch", "ancv:n_neighbors=5"],
        ["cip, ch,ancv:n_neighbors=5"],
    ],
)
def test_indices_come_by_repeating_the_option_or_with_commas(texts):
    names = list(map(str, parse_indices(texts)))
    assert names == ["cip", "calinski_harabasz", "ancv:n_neighbors=5"]


@pytest.mark.parametrize("text", ["cip:index=1", "cip:cls=1"])
def test_a_parameter_may_have_any_name_without_a_crash(text):
    with pytest.raises(InputError, match="cip"):
        parse_indices([text])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_any_text_is_read_or_refused_with_an_input_error(text):
    with suppress(InputError):
        assert all(type(k) is int for k in parse_ks(text))
    with suppress(InputError):
        assert ":" not in parse_named(text)[0]
    with suppress(InputError):
        assert all(parse_grid([text]).values())
    with suppress(InputError):
        assert parse_indices([text])
