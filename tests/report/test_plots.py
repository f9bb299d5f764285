from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot

import clustval as cv
from clustval import plots
from clustval.report.style import ACCENT, colour, marker


@pytest.fixture
def sweep(blobs):
    found = cv.sweep(blobs()[0], k=range(2, 7), indices=["cip", "davies_bouldin", "s_dbw"])
    return replace(found, recommended=found.best("cip"))


@pytest.mark.parametrize("name", plots.__all__)
def test_each_plot_draws_on_the_given_axes_alone(name, sweep, verdict):
    earlier = pyplot.get_fignums()
    figure, panels = pyplot.subplots(1, 2)
    for result, ax in zip((sweep, verdict), panels):
        arguments = ["davies_bouldin"] if name in ("curve", "parts") else []
        assert getattr(plots, name)(result, *arguments, ax=ax) is ax
        assert ax.get_title("left")
    assert pyplot.get_fignums() == [*earlier, figure.number]


def test_a_curve_holds_the_values_with_a_ring_at_the_choice(sweep):
    lines = plots.curve(sweep, "DB").lines
    (curve,) = (each for each in lines if each.get_marker() == "o" and len(each.get_xdata()) > 1)
    (ring,) = (each for each in lines if each.get_markeredgecolor() == ACCENT)
    assert curve.get_ydata() == pytest.approx(sweep.table["davies_bouldin"].to_numpy())
    assert list(ring.get_xdata()) == [3]


def test_parts_and_algorithms_are_named(sweep, blobs):
    both = cv.sweep(blobs()[0], ["kmeans", "ward"], range(2, 5), "cip")
    legends = plots.parts(sweep, "s_dbw").get_legend(), plots.curve(both, "cip").get_legend()
    names = [[text.get_text().strip() for text in each.get_texts()] for each in legends]
    assert names == [["scatter", "density"], ["kmeans", "ward"]]


def test_two_columns_are_drawn_in_their_own_units(blobs):
    points, labels = blobs()
    ax = plots.scatter(cv.evaluate(points * [1, 1000], labels, scale="standard"))
    drawn = np.vstack([each.get_xydata() for each in ax.lines])
    assert np.sort(drawn[:, 1]) == pytest.approx(np.sort(points[:, 1] * 1000))


def test_another_candidate_can_be_shown(sweep):
    ax = plots.sizes(sweep, sweep.candidates[-1])
    assert [bar.get_width() for bar in ax.patches] == list(sweep.candidates[-1].partition.sizes)


def test_the_ribbons_between_two_levels_hold_all_rows(sweep):
    ribbons = plots.splits(sweep).collections[-1].get_paths()
    starts = [each.vertices[each.vertices[:, 0] == 3, 1] for each in ribbons]
    assert sum(map(np.ptp, starts)) == pytest.approx(1)


def test_results_plot_themselves(evaluation, sweep, verdict):
    figures = evaluation.plot(), verdict.plot(), sweep.plot(), sweep.plot("cip")
    assert [len(each.axes) for each in figures] == [2, 2, 3, 1]


def test_every_cluster_or_group_of_a_map_has_a_look_of_its_own():
    assert len({(colour(n), marker(n)) for n in range(-1, 26)}) == 27


def test_a_result_that_does_not_suit_the_plot_is_refused(evaluation, sweep):
    with pytest.raises(cv.InputError, match=r"cv\.sweep"):
        plots.curve(evaluation, "cip")
    with pytest.raises(cv.InputError, match=r"cv\.evaluate"):
        plots.scatter(np.zeros((4, 2)))
    with pytest.raises(cv.InputError, match="all of the result's rows"):
        plots.scatter(evaluation, sweep.candidates[0])


def test_a_figure_that_a_notebook_has_shown_is_not_shown_again(evaluation, monkeypatch):
    figure = evaluation.plot()
    figure._repr_mimebundle_()
    assert pyplot.get_fignums() == [figure.number]  # a window or a widget must stay
    monkeypatch.setattr(pyplot, "get_backend", lambda: "module://matplotlib_inline.backend_inline")
    figure._repr_mimebundle_()
    assert pyplot.get_fignums() == []


def test_curves_run_from_zero_to_one_with_a_ring_each(sweep):
    lines = plots.curves(sweep, ["cip", "DB"]).lines
    values = sweep.table["davies_bouldin"].to_numpy()
    (curve,) = (each for each in lines if each.get_label() == " davies_bouldin")
    assert curve.get_ydata() == pytest.approx((values - values.min()) / np.ptp(values))
    rings = [each.get_xydata().tolist() for each in lines if each.get_markerfacecolor() == "none"]
    assert rings == [[[3, 1]], [[3, 0]]]


@pytest.mark.parametrize("options", [{}, {"form": "printed"}])
def test_the_shaded_cells_are_those_that_gpvi_counts(blobs, options):
    points, labels = blobs(k=2)
    points[0, 0] = -0.5 * points[0, 0]  # so that the balls meet
    found = cv.evaluate(points, labels, cv.index("gpvi", **options))
    (score,) = found.details.values()
    empty, cross = (each.get_array()[..., 3] for each in plots.covers(found, **options).images)
    assert 2 * cross.sum() == score.parts["cross"] > 0
    assert 0 < empty.sum() < score.parts["empty"] <= empty.sum() + 2 * cross.sum()


def test_the_pairs_of_ancv_face_across_the_gap():
    points = np.array([[0, 0], [1, 0], [2.5, 0], [10, 1], [11, 1], [12.5, 1]])
    found = cv.evaluate(points, [0, 0, 0, 1, 1, 1], "cip")
    ax = plots.pairs(found, n_neighbors=1, epsilon=1)
    (bridge,) = ax.collections[1].get_segments()
    assert sorted(bridge[:, 0]) == [2.5, 10]
    assert list(ax.lines[1].get_xdata()) == [1, 2.5, 10, 11]


@pytest.mark.parametrize("plot", [plots.covers, plots.pairs])
def test_an_index_that_cannot_be_drawn_says_why(plot, blobs):
    points, labels = blobs()
    for found, reason in (
        (cv.evaluate(points[:, 0], labels, "cip"), "two columns"),
        (cv.evaluate(points, labels, "dunn", metric="manhattan"), "Euclidean"),
    ):
        with pytest.raises(cv.InputError, match=reason):
            plot(found)
    with pytest.raises(cv.InputError, match="form"):
        plot(cv.evaluate(points, labels, "cip"), form="paper")
