import re

import clustval as cv
from benchmarks import evidence
from clustval.studies.sources import CLUSTERED_KINDS


def test_every_generated_kind_has_a_family():
    assert sorted(" ".join(evidence.FAMILIES.values()).split()) == sorted(CLUSTERED_KINDS)


def test_the_catalogue_and_the_page_have_the_same_figure_for_every_index():
    catalogue = cv.catalogue().query("kind != 'external' and best != 'none' and source != ''")
    page = evidence.PAGE.read_text(encoding="utf-8")
    for name, agreement in catalogue["agreement_kmeans"].items():
        on_page = re.search(rf"^\| `{name}` \| ([\d.]+) ±", page, re.MULTILINE)
        assert on_page, f"run benchmarks.evidence to add {name}"
        assert abs(float(on_page[1]) - agreement) < 0.006
