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
PUBLIC, REAL_TABLES, REAL_VECTORS = "public", "real tables", "real vectors"
FAMILY_OF = {kind: family for family, kinds in FAMILIES.items() for kind in kinds.split()}
# With their usual draws, those that cluster again would take far longer than all the rest.
SHORTLIST = [
    *("silhouette", "cip", "calinski_harabasz", "davies_bouldin", "grid_valley", "modularity"),
    *("disco", "medoid_silhouette"),
    cv.index("pac", n_resamples=10),
    cv.index("prediction_strength", n_splits=3),
    cv.index("stadion", n_resamples=1, max_parts=4),
]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and real/")
    parser.add_argument("--store", type=Path, help="a folder to resume from")
    parser.add_argument("--shortlist", action="store_true", help="rebuild only that table")
    arguments = parser.parse_args()
    if not arguments.shortlist:
        write(run(arguments.data / "suite", arguments.store))
    write_shortlist(shortlist(arguments.data, arguments.store))


def write(contests):
    SHIPPED.write_text(as_json(records_of(contests)))
    write_sections(sections(contests))


def write_shortlist(picks):
    """An index that the other contests lack ships its figures on the same sets from this one."""
    usual = picks[~picks["kind"].isin([REAL_TABLES, REAL_VECTORS])]
    SHIPPED.write_text(as_json(records_of({"kmeans": usual}) | json.loads(SHIPPED.read_text())))
    counts = picks.groupby("kind")["set"].nunique()
    by_kind = picks.groupby(["index", "kind"])[["agreement", "finds_k"]].mean()
    rows = [
        [
            f"`{name}`",
            f"{row.agreement:.2f} ± {row.agreement_high - row.agreement:.2f}",
            f"{row.finds_k:.0%}",
            *(
                cell
                for kind in (REAL_TABLES, REAL_VECTORS)
                for cell in map(format, by_kind.loc[name, kind], (".2f", ".0%"))
            ),
        ]
        for name, row in summarise(usual).iterrows()
    ]
    header = ["Index", f"The {usual['set'].nunique()} sets above", "Right k"]
    for kind in (REAL_TABLES, REAL_VECTORS):
        header += [f"{counts[kind]} {kind}", "Right k"]
    write_sections({"shortlist": markdown(header, rows)})


def write_sections(texts):
    page = PAGE.read_text(encoding="utf-8")
    for name, text in texts.items():
        start, end = f"<!-- {name} -->", "<!-- end -->"
        page = re.sub(f"(?s){start}.*?{end}", f"{start}\n\n{text}\n\n{end}", page)
    PAGE.write_text(page, encoding="utf-8")


def study_picks(data, algorithm, indices, store):
    options = {"n_sets": SETS_OF_A_KIND, "max_rows": MAX_ROWS, "scale": "auto", "store": store}
    found = cv.study(data, algorithm, KS, indices, progress=True, **options).picks
    return found[found["true_k"] <= max(KS)]


def shortlist(folder, store):
    """Return the picks of a few indices from k-means with two starts, on the real sets too."""
    sets = [real.read(path) for path in real.paths(folder) if not path.name.startswith("none")]
    kinds = {each.name: REAL_TABLES if each.field == "table" else REAL_VECTORS for each in sets}
    sources = [*CLUSTERED_KINDS, folder / "suite"], {s.name: (s.X, *s.levels) for s in sets}
    method = [("kmeans", {"n_init": 2})]
    picks = pd.concat([study_picks(each, method, SHORTLIST, store) for each in sources])
    picks = picks.reset_index(drop=True)
    kind, name = picks["set"].map(kinds).fillna(picks["kind"]), picks["index"].str.partition(":")[0]
    return picks.assign(kind=kind, index=name)


def run(suite, store):
    """Return the picks of each contest, with the family of each set as its kind."""
    family_of = FAMILY_OF | {suite.resolve().name: PUBLIC}
    selecting = [each for each in INDICES if each.kind != "external" and each.best != "none"]
    fuzzy = [each.name for each in selecting if each.kind == "fuzzy"]

    def picks(algorithm, indices):
        found = study_picks([*CLUSTERED_KINDS, suite], algorithm, indices, store)
        return found.assign(kind=[family_of[kind] for kind in found["kind"]])

    hard = picks(ALGORITHMS, None)
    # With its usual 100 references and ten starts, gap alone would take longer than all the rest.
    gap = picks([("kmeans", {"n_init": 2})], [cv.index("gap", n_refs=10)]).assign(index="gap")
    return {
        "kmeans": pd.concat([hard[hard["algorithm"] == "kmeans"], gap]),
        "any": hard[hard["algorithm"] == POOLED],
        "fcm": picks("fcm", fuzzy),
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


def sections(contests):
    return {"leaders": leaders(contests)} | {
        contest: f"{verdict(picks)}\n\n{full_table(picks)}" for contest, picks in contests.items()
    }


def leaders(contests):
    def best(picks):
        means = picks.groupby("index")["agreement"].mean().nlargest(3)
        return ", ".join(f"`{name}` {mean:.2f}" for name, mean in means.items())

    def row(family, kmeans, pooled):
        return [family, kmeans["set"].nunique(), best(kmeans), best(pooled)]

    both = [contests["kmeans"], contests["any"]]
    rows = [
        row(name, *(each[each["kind"] == name] for each in both)) for name in [*FAMILIES, PUBLIC]
    ]
    header = ["Data", "Sets", "To choose k for k-means", "To choose among algorithms"]
    return markdown(header, [*rows, row("all", *both)])


def verdict(picks):
    test = Friedman.of(picks, "agreement")
    return f"{test!r} The {len(test.groups[0])} starred cannot be told from the best mean rank."


def full_table(picks):
    by_family = picks.groupby(["index", "kind"])["agreement"].mean().unstack()[[*FAMILIES, PUBLIC]]
    at_the_top = Friedman.of(picks, "agreement").groups[0]
    rows = [
        [
            f"`{name}`",
            f"{row.agreement:.2f} ± {row.agreement_high - row.agreement:.2f}",
            f"{row.finds_k:.0%}",
            f"{row.answered:.0%}",
            "" if pd.isna(row.correlation) else f"{row.correlation:.2f}",
            f"{row.mean_rank:.1f}{' *' * (name in at_the_top)}",
            *map("{:.2f}".format, by_family.loc[name]),
        ]
        for name, row in summarise(picks).iterrows()
    ]
    header = ["Index", "Agreement", "Right k", "Answered", "Correlation", "Rank", *by_family]
    return markdown(header, rows)


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


if __name__ == "__main__":
    main()
