"""The classical indices against the values of other packages."""

import pytest

import clustval as cv
from clustval.indices.registry import INDICES

NAMES = """
    trace_w ball ball_hall banfield_raftery calinski_harabasz log_ss_ratio trace_ratio trace_cov_w
    ratkowsky_lance det_ratio log_det_ratio ksq_detw trace_wib scott_symons ccc davies_bouldin
    d_index pbm ray_turi xie_beni xie_beni_nearest_pair wemmert_gancarski simplified_silhouette
    sd_scat sd_dis s_dbw cdbw silhouette silhouette_cluster_mean mcclain_rao point_biserial
    pearson_gamma modified_hubert c_index gamma g_plus tau dunn gdi11 gdi12 gdi13 gdi21 gdi22 gdi23
    gdi31 gdi32 gdi33 gdi41 gdi42 gdi43 gdi51 gdi52 gdi53 connectivity wcnn dunn_owa dbcv
    krzanowski_lai hartigan duda_hart pseudo_t2 beale frey sd gap
    rand adjusted_rand jaccard fowlkes_mallows pair_precision pair_recall pair_f_measure
    czekanowski_dice kulczynski hubert_gamma phi mcnemar rogers_tanimoto russell_rao sokal_sneath1
    sokal_sneath2 mutual_info normalized_mutual_info adjusted_mutual_info homogeneity completeness
    v_measure variation_of_information purity f_measure normalized_clustering_accuracy
    pair_sets_index
""".split()  # noqa: SIM905


def classical_cases(reference):
    oracle = reference.oracle("classical")
    return oracle["cases"] + oracle["derived"]


def test_the_catalogue_has_every_classical_name():
    assert len(NAMES) == 65 + 27
    assert set(NAMES) <= {each.name for each in INDICES}


def test_no_case_is_left_out(reference):
    assert {case["index"] for case in classical_cases(reference)} == set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_values_match_the_peers(name, reference):
    for case in (each for each in classical_cases(reference) if each["index"] == name):
        params, where = case["params"], f"{case.get('data')} {case['params']}"
        if "partitions" in case:
            check_series(case, reference)
        elif "reference" in case:
            value = cv.agreement(case["reference"], case["labels"], name, **params)
            assert value == reference.expected(case), where
        else:
            value = cv.score(*reference.inputs(case), name, **params)
            assert value == reference.expected(case), where


class StoredCuts:
    """A clusterer that returns the partitions of a case."""

    def __init__(self, cuts, n_clusters=2):
        self.cuts, self.n_clusters = cuts, n_clusters

    def fit_predict(self, X):
        return self.cuts[str(self.n_clusters)]


def check_series(case, reference):
    labelings = reference.oracle("classical")["labelings"]
    cuts = {k: labelings[key] for k, key in case["partitions"].items()}
    index, ks = cv.index(case["index"], **case["params"]), list(map(int, case["values"]))
    points = reference.points(case["data"])
    if case["index"] == "gap":
        result = cv.compare(points, cuts, [index])
    else:
        result = cv.sweep(points, StoredCuts(cuts), ks, [index], scale=False)
    values = [score.value for score in result.details[str(index)]]
    assert values == reference.expected(case, list(case["values"].values())), case["data"]
    if "best_k" in case:
        choice = result.choices[str(index)]
        assert (choice and choice.k) == case["best_k"], case["data"]


def test_cip_matches_its_reference_values(reference):
    cases = [case for case in reference.oracle("cip") if case["index"] == "cip"]
    assert cases
    for case in cases:
        assert cv.score(*reference.inputs(case), "cip") == reference.expected(case)


def test_krzanowski_lai_matches_its_reference_values(reference):
    cases = [case for case in reference.oracle("cip") if case["index"] == "krzanowski_lai"]
    assert cases
    for case in cases:
        points, labels = reference.inputs(case)
        table = cv.compare(points, {"here": labels, **case["params"]}, ["krzanowski_lai"]).table
        assert table.loc["here", "krzanowski_lai"] == reference.expected(case)
