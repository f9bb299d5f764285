import re

import clustval as cv
from benchmarks import evidence
from clustval.studies.sources import CLUSTERED_KINDS


def test_every_generated_kind_has_a_family():
    assert sorted(" ".join(evidence.FAMILIES.values()).split()) == sorted(CLUSTERED_KINDS)


def test_every_index_has_a_figure_and_the_page_shows_the_same():
    catalogue = cv.catalogue().query("kind != 'external' and best != 'none' and source != ''")
    assert catalogue["agreement_kmeans"].notna().all(), "run benchmarks.evidence"
    page = evidence.PAGE.read_text(encoding="utf-8")
    for contest, column in (("kmeans", "kmeans"), ("any", "any"), ("fcm", "kmeans")):
        table = page.partition(f"<!-- {contest} -->")[2].partition("<!-- end -->")[0]
        shown = re.findall(r"`(\w+)`[ *]*\| ([\d.]+) ±", table)
        assert len(shown) >= evidence.LEADERS
        for name, figure in shown:
            assert abs(float(figure) - catalogue.loc[name, f"agreement_{column}"]) < 0.006
