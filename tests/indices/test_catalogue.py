"""Names, the catalogue, its command and its reference page."""

from collections import Counter

import pytest

import clustval as cv
from clustval.indices.registry import INDICES
from scripts import index_reference

# A peer's name, and ours after a colon where the two differ in more than letter case.
NBCLUST = """
    kl:krzanowski_lai ch:calinski_harabasz hartigan ccc scott:log_det_ratio marriot:ksq_detw
    trcovw:trace_cov_w tracew:trace_w friedman:trace_wib rubin:trace_ratio cindex:c_index
    db:davies_bouldin silhouette duda:duda_hart pseudot2:pseudo_t2 beale ratkowsky:ratkowsky_lance
    ball ptbiserial:point_biserial gap frey mcclain:mcclain_rao gamma gplus:g_plus tau dunn
    hubert:modified_hubert sdindex:sd dindex:d_index sdbw:s_dbw
"""
CLUSTERCRIT = """
    Ball_Hall Banfeld_Raftery:banfield_raftery C_index Calinski_Harabasz Davies_Bouldin Det_Ratio
    Dunn Gamma G_plus GDI11 GDI12 GDI13 GDI21 GDI22 GDI23 GDI31 GDI32 GDI33 GDI41 GDI42 GDI43 GDI51
    GDI52 GDI53 Ksq_DetW Log_Det_Ratio Log_SS_Ratio McClain_Rao PBM Point_Biserial Ray_Turi
    Ratkowsky_Lance Scott_Symons SD_Scat SD_Dis S_Dbw Silhouette:silhouette_cluster_mean Tau Trace_W
    Trace_WiB Wemmert_Gancarski Xie_Beni:xie_beni_nearest_pair Czekanowski_Dice
    Folkes_Mallows:fowlkes_mallows Hubert:hubert_gamma Jaccard Kulczynski McNemar Phi
    Precision:pair_precision Rand Recall:pair_recall Rogers_Tanimoto Russel_Rao:russell_rao
    Sokal_Sneath1 Sokal_Sneath2
"""
# What a bare name finds, where it has two meanings.
AMBIGUOUS = {
    "silhouette": "silhouette",
    "xie_beni": "xie_beni",
    "rubin": "det_ratio",
    "hubert": "modified_hubert",
}
BUILT_IN = [each for each in INDICES if each.formula.__module__.startswith("clustval.")]


@pytest.mark.parametrize(("peer", "names"), [("NbClust", NBCLUST), ("clusterCrit", CLUSTERCRIT)])
def test_a_peers_name_finds_ours(peer, names):
    for entry in names.split():
        theirs, ours = entry.split(":") if ":" in entry else (entry, entry.lower())
        assert INDICES[f"{peer}.{theirs}"].name == ours
        assert INDICES[theirs.upper()].name == AMBIGUOUS.get(theirs.lower(), ours)


def test_hubert_means_the_external_index_between_labelings():
    labelings = [0, 0, 1, 1, 2], [0, 0, 1, 2, 2]
    assert cv.agreement(*labelings, "Hubert") == cv.agreement(*labelings, "hubert_gamma")


def test_no_name_is_claimed_twice():
    names = Counter(name.lower() for each in BUILT_IN for name in (each.name, *each.aliases))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_index_is_described():
    for index in BUILT_IN:
        assert index.source, index.name
        assert index.description.partition("\n")[0].endswith("."), index.name
        assert index.same_as is None or INDICES[index.same_as].same_as is None


def test_the_catalogue_has_a_row_for_each_index():
    catalogue = cv.catalogue()
    assert list(catalogue.index) == [each.name for each in INDICES]
    row = catalogue.loc["c_index"]
    assert row[["kind", "best", "low", "high", "any_metric"]].tolist() == (
        ["internal", "min", 0, 1, True]
    )


def test_the_command_lists_every_index_on_a_plain_line(command):
    listing = command("indices").out
    assert "\x1b" not in listing
    assert "…" not in listing
    first_words = {line.split()[0].rstrip("*") for line in listing.splitlines() if line}
    assert first_words >= {each.name for each in INDICES}


def test_the_command_explains_one_index(command):
    text = " ".join(command("indices", "DB").out.split())
    for part in ("davies_bouldin", "(R_a + R_b) / M_ab", "M_ab is the distance", "smallest"):
        assert part in text
    for part in ("0 or more", "Cost n d", "q=1", "Davies and Bouldin (1979)", "NbClust uses q=2"):
        assert part in text


def test_the_command_gives_strict_json(command):
    assert command("indices", "ch", "--json").json["calinski_harabasz"]["high"] == "inf"
    assert len(command("indices", "--json").json) == len(list(INDICES))


def test_the_command_points_to_the_nearest_name(command):
    outcome = command("indices", "silhoette")
    assert outcome.status == 2
    assert "'silhouette'" in outcome.err


def test_the_reference_page_is_current():
    stored = index_reference.PAGE.read_text(encoding="utf-8")
    assert stored == index_reference.page(), "run: python scripts/index_reference.py"
