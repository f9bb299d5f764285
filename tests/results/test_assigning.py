"""New rows: their labels, whether the clusters hold, and the saved model."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import make_circles

import clustval as cv
from clustval.cli import run
from clustval.data import new_rows
from clustval.tables import new_table


def customers(n=400, seed=0):
    rng = np.random.default_rng(seed)
    wealth = rng.normal(size=n)
    return pd.DataFrame(
        {
            "customer_id": [f"secret-{seed}-{row}" for row in range(n)],
            "spend": np.exp(5 + wealth + rng.normal(0, 0.5, n)),
            "visits": rng.poisson(np.exp(2 + wealth / 2)),
            "age": np.where(rng.random(n) < 0.03, np.nan, rng.normal(45, 10, n)),
            "region": rng.choice(["north", "south", "west"], n),
            "comment": [
                f"private remark number {row} about this very customer" for row in range(n)
            ],
        }
    )


@pytest.fixture(scope="module")
def verdict():
    return cv.choose(customers(), k=4)


@pytest.fixture(scope="module")
def saved(verdict, tmp_path_factory):
    return verdict.save(tmp_path_factory.mktemp("models") / "segments.model")


def test_new_rows_come_as_they_are(verdict, monkeypatch):
    assert np.mean(verdict.predict(customers()) == verdict.labels) >= 0.98
    new = customers(1500, 1)
    new.loc[3, "region"], new.loc[4, "spend"] = "moon", np.nan
    new.loc[5, ["spend", "visits", "age", "region"]] = np.nan
    labels = verdict.predict(new)
    assert np.flatnonzero(labels < 0).tolist() == [5]
    assert [verdict.predict(new[row : row + 1])[0] for row in range(8)] == labels[:8].tolist()
    monkeypatch.setattr(new_rows, "CHUNK_CELLS", 1)
    assert (verdict.predict(new.iloc[:, ::-1].assign(extra=1)) == labels).all()
    with pytest.raises(cv.InputError, match="lack visits"):
        verdict.predict(new.drop(columns="visits"))


def test_a_dask_frame_gets_lazy_labels(verdict):
    new = customers(200, 1)
    lazy = verdict.assign(pytest.importorskip("dask.dataframe").from_pandas(new, 3))
    plain = verdict.assign(new)
    assert lazy.to_dict() == plain.to_dict()
    for name in ("labels", "certainty", "unfamiliar"):
        assert getattr(lazy, name).compute().tolist() == getattr(plain, name).tolist()


def test_fresh_samples_hold(verdict):
    found = [verdict.assign(customers(n, seed)) for seed in range(1, 11) for n in (20, 1000)]
    assert sum(not each.holds for each in found) <= 1
    assert found[-1].unfamiliar.mean() < 0.03


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda X: X.assign(spend=X.spend * 100), r"spend is about \d+ times larger"),
        (lambda X: X.assign(age=X.age.mask(X.index < 150)), "age is empty in"),
        (lambda X: X.assign(region="west"), "region is west in 100%"),
        (lambda X: X.assign(age=X.age + 90 * (X.index < 40)), "unlike any segment"),
        (lambda X: X[X.spend > 200], r"Segment \d has grown"),
    ],
)
def test_a_change_is_caught_and_named(verdict, change, words):
    found = verdict.assign(change(customers(seed=1)))
    assert not found.holds
    assert pd.Series(found.changes).str.contains(words).any(), found.changes


def test_a_small_group_is_caught_in_the_tails_of_skewed_columns(tmp_path):
    rng = np.random.default_rng(0)
    first, *later = (
        pd.DataFrame(rng.lognormal(size=(100, 6)), columns=list("abcdef")) for _ in range(11)
    )
    model = cv.load(cv.choose(first, k=3).save(tmp_path / "model"))
    assert sum(not model.assign(rows).holds for rows in later) <= 1
    for rows in later:
        rows.loc[:10, ["b", "e"]] += 4 * first[["b", "e"]].std()
    found = [model.assign(rows) for rows in later]
    assert not any(each.holds for each in found)
    assert "while e is above" in found[0].shifted["b"]


def fits():
    rng = np.random.default_rng(0)
    labels = np.arange(90) % 3
    X = 9 * np.eye(3)[labels] + rng.normal(size=(90, 3))
    sparse = csr_array((np.ones(90), (np.arange(90), labels)), (90, 30_000))
    sparse += csr_array((rng.random(90) / 9, (np.arange(90), 3 + labels)), sparse.shape)
    yield pytest.param(X.astype(np.float32), {}, id="array")
    yield pytest.param(X, {"metric": "cosine"}, id="cosine")
    yield pytest.param(X, {"metric": "chebyshev", "scale": "standard"}, id="chebyshev")
    yield pytest.param(sparse, {}, id="sparse")
    yield pytest.param(make_circles(300, noise=0.03, factor=0.4, random_state=0)[0], {}, id="rings")
    yield pytest.param(
        pd.DataFrame({"hour": (8 * labels + X[:, 0] % 1), "x": X[:, 1]}), {}, id="hours"
    )


@pytest.mark.parametrize(("X", "options"), list(fits()))
def test_a_loaded_model_assigns_as_the_verdict_does(X, options, tmp_path):
    verdict = cv.choose(X, **options)
    before, after = verdict.assign(X), cv.load(verdict.save(tmp_path / "model")).assign(X)
    assert verdict.k > 1
    assert after.holds
    assert before.labels.tolist() == after.labels.tolist() == verdict.labels.tolist()
    assert before.certainty.tolist() == after.certainty.tolist()


def test_the_file_and_its_page_quote_no_row(saved, tmp_path):
    with zipfile.ZipFile(saved) as archive:
        record, *arrays, _ = (archive.read(name) for name in archive.namelist())
    page = cv.load(saved).report(tmp_path / "page.html").read_bytes()
    assert b"secret" not in record + page
    assert b"about this very" not in record + page
    numbers = np.concatenate([np.load(io.BytesIO(each)).ravel() for each in arrays])
    assert np.isin(customers().spend, numbers).sum() <= 1  # the least, where logarithms start


def test_a_file_of_format_1_keeps_its_labels():
    """The file is the `saved` fixture, as the first version of the format wrote it."""
    model = cv.load(Path(__file__).with_name("format_1.model"))
    labels = model.predict(customers())
    assert np.bincount(labels) == pytest.approx(
        [c["size"] for c in model.to_dict()["clusters"]], abs=4
    )
    assert model.assign(customers()).holds


def rewritten(saved, path, edit):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        edit(record := json.loads(old.read("model.json")))
        for name in old.namelist():
            new.writestr(name, json.dumps(record) if name == "model.json" else old.read(name))
    return path


def test_a_damaged_or_newer_file_is_refused(saved, tmp_path):
    path, content = tmp_path / "bad.model", saved.read_bytes()
    for broken in (content[:-200], content[:200] + b"?" + content[201:]):
        path.write_bytes(broken)
        with pytest.raises(cv.InputError, match="is damaged"):
            cv.load(path)
    with pytest.raises(cv.InputError, match=r"format 99.*Upgrade"):
        cv.load(rewritten(saved, path, lambda record: record.update(version=99)))
    with pytest.raises(cv.InputError, match="is damaged"):
        cv.load(rewritten(saved, path, lambda r: r["contents"]["model"]["model"].update(sizes=[1])))


@pytest.mark.parametrize(
    ("metric", "message"),
    [("gower", "cannot be placed"), (lambda a, b: abs(a - b).sum(), "no code")],
)
def test_what_cannot_be_saved_says_so(metric, message, tmp_path):
    with pytest.raises(cv.InputError, match=message):
        cv.choose(np.random.default_rng(0).random((20, 2)), metric=metric).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_the_whole_job_from_the_command_line(verdict, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    new = customers(seed=1)
    customers().to_csv("old.csv", index=False)
    new.assign(spend=new.spend * 100).to_csv("cents.csv", index=False)
    new.to_parquet("new.parquet")
    assert run(["choose", "old.csv", "--k", "4", "--min-size", "5%", "--save", "m"]) == 0
    monkeypatch.setattr(new_table, "MAX_WHOLE_BYTES", 0)
    assert run(["assign", "m", "new.parquet", "--labels-out", "out.parquet"]) == 0
    assert "still hold for 400 new rows" in capsys.readouterr().out
    written = pd.read_parquet("out.parquet")
    assert list(written) == [*new, "cluster", "certainty", "unfamiliar"]
    assert written.cluster.tolist() == cv.load("m").predict(new).tolist()
    assert run(["assign", "m", "cents.csv", "--json", "--report", "page.html"]) == 0
    assert list(json.loads(capsys.readouterr().out)["shifted"]) == ["spend"]
    assert run(["choose", "new.parquet", "--k", "4", "--like", "m", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["lineage"]["kept"]) >= 3
    assert run(["choose", "old.csv", "--save", "old.csv"]) == 2
    assert run(["assign", "old.csv", "m"]) == 2


def test_a_model_in_place_of_a_table_is_named(saved):
    with pytest.raises(cv.InputError, match="saved model, not a table"):
        cv.read_table(saved)
