import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clustval as cv

anndata = pytest.importorskip("anndata")
h5py = pytest.importorskip("h5py")


@pytest.fixture
def cells(blobs):
    points, labels = blobs(n=150, d=6)
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.3, (len(points), 80)).astype(np.float32)
    counts[np.arange(len(points)), labels] += 9
    index = pd.Index([f"AAC-{row}" for row in range(len(points))], dtype=object)
    obs = pd.DataFrame({"fine": labels, "coarse": labels // 2, "depth": counts.sum(1)}, index)
    var = pd.DataFrame(index=pd.Index([f"GENE{n}" for n in range(80)], dtype=object))
    obsm = {"X_pca": points, "X_scvi": points[:, :3] ** 2, "X_umap": rng.random((len(obs), 2))}
    return anndata.AnnData(sparse.csr_matrix(counts), obs, var, obsm=obsm)


@pytest.fixture
def file(cells, tmp_path):
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    return path


def test_the_points_are_the_components_unless_another_entry_is_named(cells, file):
    labels = cells.obs["fine"].to_numpy()
    for name, points in {None: cells.obsm["X_pca"], **cells.obsm, "X": cells.X.toarray()}.items():
        expected = pytest.approx(cv.score(points, labels, "silhouette"))
        assert cv.score(cells, "fine", "silhouette", columns=name) == expected
        assert cv.score(cv.read_table(file, columns=name), "fine", "silhouette") == expected


def test_every_function_takes_one(cells, file):
    assert cv.compare(cells, ["coarse", "fine"]).best().name == "fine"
    assert (
        cv.evaluate(cells, "fine", "adjusted_rand", truth=cells.obs["fine"])["adjusted_rand"] == 1
    )
    assert cv.sweep(cells[:120], k=range(2, 5)).best("silhouette").k == 3
    assert cv.cluster(anndata.read_h5ad(file, backed="r"), "kmeans", k=3).k == 3
    model = cv.AutoCluster().fit(cells)
    assert (model.predict(cells[:40]) == model.labels_[:40]).all()
    assert pickle.loads(pickle.dumps(model)).n_clusters_ == 3


def test_labels_in_another_order_are_refused(cells):
    with pytest.raises(cv.InputError, match="different row index"):
        cv.score(cells, cells.obs["fine"].iloc[::-1], "silhouette")


def test_without_components_the_choices_are_named(cells):
    del cells.obsm["X_pca"]
    with pytest.raises(cv.InputError, match=r"no obsm\['X_pca'\].*X_scvi, X_umap and X"):
        cv.choose(cells)
    assert cv.as_table(cells[:, :4]).used == ["GENE0", "GENE1", "GENE2", "GENE3"]


def test_scoring_a_file_reads_no_counts(file, command):
    with h5py.File(file, "r+") as opened:
        del opened["X/data"], opened["X/indices"]
    outcome = command("score", file, "--labels", "fine")
    assert outcome.out.startswith("3 clusters")


def test_labels_are_written_back_to_obs(cells, file, command, tmp_path):
    for name in ("out.h5ad", "out.csv"):
        assert command("sweep", file, "--k", "3", "--labels-out", tmp_path / name).status == 0
    written = anndata.read_h5ad(tmp_path / "out.h5ad")
    assert (written.X != cells.X).nnz == 0
    assert list(written.obs["cluster"].cat.categories) == ["0", "1", "2"]
    assert cv.score(written, "cluster", "cip") == pytest.approx(cv.score(cells, "fine", "cip"))
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == ["cell", "fine", "coarse", "depth", "cluster", "certainty"]
    refused = command("sweep", tmp_path / "out.csv", "--labels-out", tmp_path / "again.h5ad")
    assert "only an .h5ad file" in refused.err


@pytest.mark.parametrize("form", ["sparse", "dense", "columns", "file"])
def test_marker_genes_name_the_clusters(cells, file, form, page_text):
    cells.X = {"dense": cells.X.toarray(), "columns": cells.X.tocsc()}.get(form, cells.X)
    before = cells.X.copy()
    found = cv.evaluate(cv.read_table(file) if form == "file" else cells, "fine", "cip")
    clusters = found.display().cluster_summary.description.clusters
    assert [each.markers[0].name for each in clusters] == ["GENE0", "GENE1", "GENE2"]
    assert [len(each.markers) for each in clusters] == [1, 1, 1]
    assert abs(cells.X - before).sum() == 0
    assert form != "file" or "your own, from X_umap" in page_text(found)


def test_a_verdict_is_written_into_obs(cells):
    verdict = cv.choose(cells)
    verdict.annotate(cells, "type")
    assert cells.obs["type"].astype(int).tolist() == verdict.labels.tolist()
    assert cells.obs.groupby("fine")["type_name"].first().tolist() == ["GENE0", "GENE1", "GENE2"]
    with pytest.raises(cv.InputError, match="not those that were clustered"):
        verdict.annotate(cells[::-1].copy())


def test_a_refit_that_skips_a_number_is_written_with_the_right_names(cells):
    earlier = cv.choose(cells)
    rest = cells[earlier.labels != 0].copy()
    (verdict := cv.choose(rest, like=earlier)).annotate(rest)
    assert rest.obs["cluster_name"].tolist() == verdict.clusters["name"][verdict.labels].tolist()


def test_the_manuals_recipe_finds_the_rare_type():
    page = (Path(__file__).parents[2] / "docs" / "examples.md").read_text(encoding="utf-8")
    exec(page.split("```py\n")[1].split("```")[0], names := {})
    assert names["verdict"].k == 3
    assert names["verdict"].clusters["markers"][2][0] in {f"GENE{n}" for n in range(20, 30)}


def test_another_hdf5_file_is_refused(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as opened:
        opened["values"] = np.ones(3)
    with pytest.raises(cv.InputError, match=r"no \.h5ad file"):
        cv.read_table(tmp_path / "other.h5")


class Endless:
    def __len__(self):
        return 100

    def __getitem__(self, place):
        pytest.fail("It was looked into.")


@pytest.mark.parametrize(
    "call",
    [
        cv.choose,
        cv.as_table,
        cv.sweep,
        cv.AutoCluster().fit,
        lambda thing: cv.choose([thing, thing]),
        lambda thing: cv.score(np.eye(100)[:, :5], thing, "silhouette"),
        lambda thing: cv.metrics.silhouette_score(thing, np.arange(100) % 2),
    ],
)
def test_an_unknown_container_is_refused_at_once(call):
    with pytest.raises(cv.InputError, match=r"cannot be read from .*Endless"):
        call(Endless())
