"""Study every index, and rewrite the tables of docs/which-index.md and the shipped evidence."""

import argparse
import json
import re
from pathlib import Path

import pandas as pd

import clustval as cv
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
PUBLIC = "public"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("suite", type=Path, help="the folder of public labelled sets")
    parser.add_argument("--store", type=Path, help="a folder to resume from")
    arguments = parser.parse_args()
    write(run(arguments.suite, arguments.store))


def write(contests):
    SHIPPED.write_text(shipped(contests))
    page = PAGE.read_text(encoding="utf-8")
    for name, text in sections(contests).items():
        start, end = f"<!-- {name} -->", "<!-- end -->"
        page = re.sub(f"(?s){start}.*?{end}", f"{start}\n\n{text}\n\n{end}", page)
    PAGE.write_text(page, encoding="utf-8")


def run(suite, store):
    """Return the picks of each contest, with the family of each set as its kind."""
    family_of = {kind: family for family, kinds in FAMILIES.items() for kind in kinds.split()}
    family_of[suite.resolve().name] = PUBLIC
    selecting = [each for each in INDICES if each.kind != "external" and each.best != "none"]
    fuzzy = [each.name for each in selecting if each.kind == "fuzzy"]
    options = {"n_sets": SETS_OF_A_KIND, "max_rows": MAX_ROWS, "scale": "auto", "store": store}

    def picks(algorithm, indices):
        data = [*CLUSTERED_KINDS, suite]
        found = cv.study(data, algorithm, KS, indices, progress=True, **options).picks
        found = found[found["true_k"] <= max(KS)]
        return found.assign(kind=[family_of[kind] for kind in found["kind"]])

    hard = picks(ALGORITHMS, None)
    # With its usual 100 references and ten starts, gap alone would take longer than all the rest.
    gap = picks([("kmeans", {"n_init": 2})], [cv.index("gap", n_refs=10)]).assign(index="gap")
    return {
        "kmeans": pd.concat([hard[hard["algorithm"] == "kmeans"], gap]),
        "any": hard[hard["algorithm"] == POOLED],
        "fcm": picks("fcm", fuzzy),
    }


def shipped(contests):
    """Return JSON with a line for each index."""
    records = {}
    for contest, picks in contests.items():
        suffix = "any" if contest == "any" else "kmeans"
        for name, row in summarise(picks).iterrows():
            figures = {f"{each}_{suffix}": round(row[each], 3) for each in ("agreement", "finds_k")}
            records.setdefault(name, {}).update(figures)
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
