"""The command's options for reading."""

import numpy as np
import pytest
from cyclopts import App

from clustval.cli.inputs import Reading
from clustval.runtime.errors import InputError

TABLE = 'Export\nref;"mass, kg";zone;run\nA;1.234;1;x\nB;-99;2;x\nC;5.678;1;y\nD;2.000;2;y\n'


def parsed(*arguments):
    app = App(result_action="return_value")

    @app.default
    def command(*, reading: Reading | None = None):
        return reading

    return app(arguments, exit_on_error=False)


def test_options_reach_the_reader(saved):
    path = str(saved(TABLE))
    with pytest.raises(InputError, match="decimal=','"):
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


def test_a_messy_file_gives_the_clean_files_scores(command, saved, customers):
    clean = saved(customers.to_csv(index=False), "clean.csv")
    text = "Kunden\n\n" + customers.to_csv(index=False, sep=";", decimal=",", na_rep="n/a")
    messy = saved(text.encode("cp1252"), "messy.csv")
    runs = customers[["customer_id"]].assign(group=np.arange(40) % 3)
    shuffled = saved(runs.sample(frac=1, random_state=0).to_csv(index=False), "shuffled.csv")
    in_order = saved(runs["group"].to_csv(index=False, header=False), "in_order.csv")
    first, second = (
        command("score", table, "--labels", labels, "--json").json["scores"]
        for table, labels in [(clean, in_order), (messy, shuffled)]
    )
    assert first == second
    assert -1 < first["silhouette"] < 0.1
