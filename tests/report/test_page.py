import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import sparse

import clustval as cv
from clustval.tables import as_table

HOSTILE = "<script>$\\x{$\x1b[31m顧客"
CLIPPED = """[...document.querySelectorAll("main *")]
    .filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
    .map(each => each.tagName)"""
RNG = np.random.default_rng(0)
POINTS, LABELS = RNG.normal(size=(60, 3)), np.arange(60) % 3
AWKWARD = {
    "one cluster": (POINTS, LABELS * 0, {}),
    "no cluster": (POINTS, LABELS * 0 - 1, {}),
    "singletons": (RNG.normal(size=(70, 3)), np.arange(70), {}),
    "identical rows": (np.ones((60, 3)), LABELS, {}),
    "one column": (POINTS[:, 0].tolist(), LABELS - 1, {"noise": "drop"}),
    "weightless cluster": (POINTS, LABELS, {"sample_weight": LABELS}),
    "soft": (POINTS, cv.Partition(memberships=RNG.dirichlet([9, 9, 0.1], 60)), {}),
    "precomputed": (abs(POINTS[:, :1] - POINTS[:, 0]), LABELS, {"metric": "precomputed"}),
    "gower": ([[x, "ab"[x > 0]] for x in POINTS[:, 0].tolist()], LABELS, {"metric": "gower"}),
    "sparse": (sparse.random_array((60, 40_000), density=0.01), LABELS, {"metric": "cosine"}),
}


def test_a_verdicts_page_has_every_part(verdict, page_of):
    page, plots = page_of(verdict)
    assert f"<h1>{verdict.headline}</h1>" in page
    parts = ["Cluster 3", "Stability", "channel: app", "an identifier", "Seed", cv.__version__]
    assert [each for each in parts if each not in page] == []
    titles = ["two dimensions", "Silhouettes", "How the clusters split"]
    assert [each for each in titles if not any(each in plot for plot in plots)] == []


def test_no_clusters_is_said_and_none_is_described(page_of):
    page, _ = page_of(cv.choose(np.random.default_rng(1).normal(size=(200, 2))))
    assert "<h1>No evidence of clusters" in page
    assert "Cluster 0" not in page


def test_other_levels_are_shown_with_their_nesting(verdict, page_of):
    coarse = cv.Candidate("coarse", cv.Partition(verdict.labels // 2))
    page, _ = page_of(replace(verdict, levels=[verdict.levels[0], coarse]))
    assert "Other levels" in page
    assert "2 and 3 of 4" in page


def test_a_page_is_repeatable_and_leaves_pyplot_and_its_style_alone(evaluation, page_of):
    with pyplot.style.context("dark_background"):
        in_the_dark = page_of(evaluation)
    assert page_of(evaluation) == in_the_dark
    assert pyplot.get_fignums() == []


def test_a_robustness_sweep_and_a_study_have_pages(blobs, page_of):
    page, plots = page_of(cv.robustness(blobs()[0], range(2, 5), "xie_beni", fuzzifiers=[1.5, 2]))
    assert "<h1>The usual choice is 3 clusters" in page
    assert "Fuzzifier" in plots[0]
    page, plots = page_of(cv.study("rings", k=range(2, 5), indices="cip", n_sets=1, max_rows=100))
    assert "<h1>Recommended: cip" in page
    assert "cip" in plots[0]


def test_the_users_text_stays_text(blobs, page_of):
    points, labels = blobs()
    frame = pd.DataFrame(points, columns=[HOSTILE, "y"])
    names = np.array([HOSTILE, "b", "c"])[labels]
    found = cv.compare(as_table(frame), {HOSTILE: names, "other": labels // 2}, "cip")
    found = replace(found, recommended=found.best("cip"))
    page, plots = page_of(found)
    assert page.index("The candidates") < page.index("The clusters")
    for html in (page, found._repr_html_()):
        assert "<script" not in html
        assert "&lt;script&gt;" in html
    for plot in plots[:3]:
        assert "<script>$" in "".join(ElementTree.fromstring(plot).itertext())
    assert "\x1b" not in repr(found)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_clusterings_still_get_a_page(name, page_of):
    X, labels, keywords = AWKWARD[name]
    found = cv.evaluate(X, labels, **keywords)
    page, plots = page_of(found)
    assert f"<h1>{found.partition.k} cluster" in page
    assert plots or name == "no cluster"
    assert ">nan" not in page


def test_a_million_rows_in_fifty_clusters_stay_under_2_mb(blobs, tmp_path):
    points, labels = blobs(n=1_000_000, k=50)
    found = cv.compare(points, {f"k={50 // n}": labels // n for n in (25, 10, 5, 2, 1)}, "ch")
    path = replace(found, recommended=found.candidates[-1]).report(tmp_path / "page.html")
    assert path.stat().st_size < 2_000_000


def test_a_missing_folder_is_an_input_error(evaluation, tmp_path):
    with pytest.raises(cv.InputError, match="no folder"):
        evaluation.report(tmp_path / "absent" / "page.html")


def test_chromium_shows_it_at_desktop_and_phone_widths_with_no_request(verdict, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    address, requests, complaints = verdict.report(tmp_path / "page.html").as_uri(), [], []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate(CLIPPED) == []
            assert page.locator("h1").bounding_box()["y"] < 200
        loaded = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert len(loaded) == 3
    assert all(loaded)
    assert [each for each in requests if not each.startswith("data:")] == [address]
    assert complaints == []
