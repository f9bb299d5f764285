"""The page on the replication is that of the stored results, and those are today's."""

import numpy as np

from replication import page, store
from replication.markdown import beside, prose, table
from replication.papers import fuzzy


def test_the_page_is_that_of_the_stored_results():
    assert page.PATH.read_text(encoding="utf-8") == page.text(), "run: python -m replication"


def test_each_experiment_has_one_file():
    assert {path.stem for path in store.FOLDER.iterdir()} == set(store.EXPERIMENTS)


def test_a_stored_draw_comes_out_the_same_again():
    (found,) = fuzzy.run(fuzzy.overlap(np.random.default_rng(0)), [2])
    stored = store.load("fuzzy.draws")["overlap"][0]
    # Others choose among fits of many clusters, which follow the processor's rounding.
    for name in ("hy", "xie_beni", "pcaes", "hf:form=printed"):
        assert found[name] == stored[name]


def test_a_table_sets_the_papers_answers_beside_ours():
    text = table(["a", "b", "c"], [[beside(2, 2), beside(3, None), 0.5]])
    assert text.splitlines()[-1] == "| 2 | 3/- | 0.50 |"


def test_prose_keeps_paragraphs_and_items_apart():
    assert prose("\n  One\n  line.\n\n  - a\n  b\n  - c\n") == "One line.\n\n- a b\n- c"
