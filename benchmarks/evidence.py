"""Study every index, and rewrite the tables of docs/which-index.md and the shipped evidence."""

import argparse
import json
import re
from pathlib import Path

import pandas as pd

import clustval as cv
from benchmarks import real
from clustval.indices.registry import INDICES
from clustval.studies.measures import Friedman, summarise
from clustval.studies.sources import CLUSTERED_KINDS
from clustval.studies.trials import POOLED

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "which-index.md"
SHIPPED = ROOT / "src" / "clustval" / "indices" / "evidence.json"

SETS_OF_A_KIND, MAX_ROWS, KS = 2, 600, range(2, 21)
ALGORITHMS = ["kmeans", "single", "spectral"]
FAMILIES = {
    "compact": "round touching mixed_gaps skewed heavy_tailed solids nested one_column many grid",
    "uneven": "uneven dense_in_sparse stretched crossing",
    "scenes": "scene narrow_gaps dotted bridged necks grazing",
    "curves": "enclosed rings arcs spirals lines shells linked bent",
    "noisy": "noisy noisy_scene noisy_curves outliers",
    "tables": "table mixed_units irrelevant_columns high_dimensional embedding",
}
PUBLIC, REAL_TABLES, REAL_VECTORS = OUTSIDE = "public suite", "real tables", "real vectors"
FAMILY_OF = {kind: family for family, kinds in FAMILIES.items() for kind in kinds.split()}
# With their usual draws and ten starts, these would take far longer than all the rest.
CLUSTERING_AGAIN = [
    cv.index("gap", n_refs=10),
    cv.index("pac", n_resamples=10),
    cv.index("prediction_strength", n_splits=3),
    cv.index("stadion", n_resamples=1, max_parts=4),
]
# A table has its leaders, and then those of these that readers will look for.
LEADERS = 6
WELL_KNOWN = (
    "silhouette calinski_harabasz davies_bouldin dunn dbcv disco medoid_silhouette modularity "
    "gap pac prediction_strength stadion xie_beni partition_coefficient"
)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and real/")
    parser.add_argument("--store", type=Path, help="a folder to resume from")
    parser.add_argument("--jobs", type=int, help="the number of processes; all cores by default")
    arguments = parser.parse_args()
    write(run(study_of(arguments.data, store=arguments.store, n_jobs=arguments.jobs)))


def write(contests):
    SHIPPED.write_text(as_json(records_of(contests)))
    texts = {name: f"{table(picks)}\n\n{verdict(picks)}" for name, picks in contests.items()}
    page = PAGE.read_text(encoding="utf-8")
    for name, text in (texts | {"leaders": leaders(contests)}).items():
        start, end = f"<!-- {name} -->", "<!-- end -->"
        page = re.sub(f"(?s){start}.*?{end}", f"{start}\n\n{text}\n\n{end}", page)
    PAGE.write_text(page, encoding="utf-8")


def study_of(folder, **options):
    """Return a function that gives the picks on all sets, with each one's family as its kind."""
    sets = [real.read(path) for path in real.paths(folder) if not path.name.startswith("none")]
    sets = [each for each in sets if each.levels[0].max() < max(KS)]
    fields = {each.name: REAL_TABLES if each.field == "table" else REAL_VECTORS for each in sets}
    sources = [*CLUSTERED_KINDS, folder / "suite"], {s.name: (s.X, *s.levels) for s in sets}
    options |= {"n_sets": SETS_OF_A_KIND, "max_rows": MAX_ROWS, "progress": True}

    def picks(algorithm, indices):
        found = [cv.study(each, algorithm, KS, indices, **options).picks for each in sources]
        found = pd.concat(found, ignore_index=True).query(f"true_k <= {max(KS)}")
        family = found["set"].map(fields).fillna(found["kind"].map(FAMILY_OF)).fillna(PUBLIC)
        return found.assign(kind=family, index=found["index"].str.partition(":")[0])

    return picks


def run(picks):
    """Return the picks of each contest."""
    fuzzy = [each.name for each in INDICES if each.kind == "fuzzy" and each.best != "none"]
    hard, soft = picks(ALGORITHMS, None), picks("fcm", fuzzy)
    again = picks([("kmeans", {"n_init": 2})], CLUSTERING_AGAIN)
    return {
        "kmeans": pd.concat([hard[hard["algorithm"] == "kmeans"], again]),
        "any": hard[hard["algorithm"] == POOLED],
        "fcm": soft,
    }


def records_of(contests):
    records = {}
    for contest, picks in contests.items():
        suffix = "any" if contest == "any" else "kmeans"
        for name, row in summarise(picks).iterrows():
            figures = {f"{each}_{suffix}": round(row[each], 3) for each in ("agreement", "finds_k")}
            records.setdefault(name, {}).update(figures)
    return records


def as_json(records):
    """Return JSON with a line for each index."""
    lines = [f"  {json.dumps(name)}: {json.dumps(records[name])}" for name in sorted(records)]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def leaders(contests):
    def best(picks):
        means = picks.groupby("index")["agreement"].mean().nlargest(3)
        return ", ".join(f"`{name}` {mean:.2f}" for name, mean in means.items())

    def row(family):
        both = [contests[each][contests[each]["kind"] == family] for each in ("kmeans", "any")]
        return [family, both[0]["set"].nunique(), *map(best, both)]

    header = ["Data", "Sets", "To choose k for k-means", "To choose among algorithms"]
    return markdown(header, map(row, [*FAMILIES, *OUTSIDE]))


def verdict(picks):
    test = Friedman.of(picks, "agreement")
    return (
        f"Of {len(test.mean_ranks)} indices on {test.n_sets} sets, {len(test.groups[0])} cannot be "
        "told from the best by Nemenyi's test at 5%. Those shown have a star."
    )


def table(picks):
    source = picks["kind"].where(picks["kind"].isin(OUTSIDE), "generated")
    by_source = picks.groupby(["index", source])["agreement"].mean().unstack()
    by_source = by_source[["generated", *OUTSIDE]]
    at_the_top = Friedman.of(picks, "agreement").groups[0]
    rows = [
        [
            place,
            f"`{name}`{' *' * (name in at_the_top)}",
            f"{row.agreement:.2f} ± {row.agreement_high - row.agreement:.2f}",
            f"{row.finds_k:.0%}",
            *map("{:.2f}".format, by_source.loc[name]),
        ]
        for place, (name, row) in enumerate(summarise(picks).iterrows(), 1)
        if place <= LEADERS or name in WELL_KNOWN.split()
    ]
    return markdown(["Place", "Index", "Agreement", "Right k", *by_source], rows)


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


if __name__ == "__main__":
    main()
