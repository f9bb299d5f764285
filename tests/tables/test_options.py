"""The command's options for reading."""

import pytest
from cyclopts import App

from clustval.cli.inputs import Reading
from clustval.data.errors import InputError

TABLE = 'Export\nref;"mass, kg";zone;run\nA;1.234;1;x\nB;-99;2;x\nC;5.678;1;y\nD;2.000;2;y\n'


def parsed(*arguments):
    app = App(result_action="return_value")

    @app.default
    def command(*, reading: Reading | None = None):
        return reading

    return app(arguments, exit_on_error=False)


def test_options_reach_the_reader(saved):
    path = str(saved(TABLE))
    with pytest.raises(InputError, match="--decimal"):
        Reading().load(path)
    reading = parsed("--decimal", ",", "--missing", "-99", "--categorical", "zone", "--header", "2")
    table, (labels, absent) = reading.load(path, "RUN", None)
    assert table.features["mass, kg"].dropna().tolist() == [1234, 5678, 2000]
    assert table.features.dtypes.astype(str).tolist() == ["float64", "category"]
    assert (labels.tolist(), absent) == (list("xxyy"), None)


@pytest.mark.parametrize(
    "arguments",
    [["--ignore", '"mass, kg", run'], ["--ignore", '"mass, kg"', "--ignore", "run"]],
)
def test_lists_of_columns(saved, arguments):
    assert parsed(*arguments).load(str(saved(TABLE)))[0].used == ["zone"]
