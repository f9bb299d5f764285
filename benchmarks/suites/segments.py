"""Segments to order, saved models and new rows."""

import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import clustval as cv
from benchmarks.harness import Row, blobs, data_folder, memory_row, ratio_row, timed

TABLES = (
    *("mall.csv", "credit-cards.csv", "marketing.tsv"),
    *("countries.csv", "wholesale.csv", "rfm.csv"),
)
BRIEF = {"k": range(3, 7), "min_size": 0.05}
SEEDS, SPLITS = 4, 4
NEW_SHARE, NEW_SHIFT = 0.1, 4  # of the rows, and standard deviations in each of two columns


def rows():
    with tempfile.TemporaryDirectory() as name:
        if folder := data_folder():
            tables = {name: cv.read_table(folder / "jobs" / name).features for name in TABLES}
            yield from whole_tables(tables, Path(name))
            yield from halves(tables)
        yield from million_rows(Path(name))


def whole_tables(tables, folder):
    met, seeds, kept, identical = [], {}, [], []
    for name, table in tables.items():
        verdicts = [cv.choose(table, **BRIEF, random_state=seed) for seed in range(SEEDS)]
        met.append(
            all(3 <= v.k <= 6 and v.partition.sizes.min() >= 0.05 * len(table) for v in verdicts)
        )
        pairs = combinations((each.labels for each in verdicts), 2)
        seeds[name] = np.mean([adjusted_rand_score(*pair) for pair in pairs])
        first, loaded = verdicts[0], cv.load(verdicts[0].save(folder / "model"))
        kept.append(np.mean(first.predict(table) == first.labels))
        identical.append(np.array_equal(loaded.predict(table), first.predict(table)))
    yield Row("3 to 6 segments of at least 5%", f"{sum(met)} of 6 tables", "", "", "all", all(met))
    for name, value in seeds.items():
        work = f"agreement between {SEEDS} seeds, {name}"
        yield Row(work, f"{value:.2f}", "", "", "0.85", value >= 0.85)
    yield Row(
        "fitted rows that `predict` gives their label",
        f"{min(kept):.1%} or more",
        "",
        f"identical after loading on {sum(identical)} of 6",
        "98%, and identical",
        min(kept) >= 0.98 and all(identical),
    )


def halves(tables):
    ours, at_one_k, peers = [], [], []
    alarms = {"fresh": [], "unit": [], "group": []}
    for table in tables.values():
        for rng in map(np.random.default_rng, range(SPLITS)):
            parts = [table.iloc[rows] for rows in np.array_split(rng.permutation(len(table)), 2)]
            fits = [cv.choose(part, **BRIEF) for part in parts]
            ours.append(adjusted_rand_score(*(fit.predict(table) for fit in fits)))
            twin = fits[1] if fits[1].k == fits[0].k else fits[1].at(fits[0].k)
            at_one_k.append(adjusted_rand_score(fits[0].predict(table), twin.predict(table)))
            same_k = (logged_kmeans(part, fits[0].k, table) for part in parts)
            peers.append(adjusted_rand_score(*same_k))
            for fit, other in zip(fits, parts[::-1]):
                for change, changed in changes(other, rng):
                    alarms[change].append(not fit.assign(changed).holds)
    for how, agreements in {"each with its own k": ours, "at the first's k": at_one_k}.items():
        mean, peer = np.mean(agreements), np.mean(peers)
        yield Row(
            f"agreement between models of two disjoint halves, {how}",
            f"{mean:.2f}",
            f"logarithms, standardising and k-means at the first's k, {peer:.2f}",
            f"{len(ours)} splits",
            "ahead",
            mean > peer,
        )
    works = {
        "fresh": "false alarms of `holds` on the other half",
        "unit": "caught: one column times 100",
        "group": f"caught: a new group of {NEW_SHARE:.0%}",
    }
    for change, work in works.items():
        rate, counts = np.mean(alarms[change]), f"{sum(alarms[change])} of {len(alarms[change])}"
        target, met = ("at most 5%", rate <= 0.05) if change == "fresh" else ("95%", rate >= 0.95)
        yield Row(work, f"{rate:.0%}", "", counts, target, met)


def changes(table, rng):
    """Yield the rows as they are, with another unit, and with moved copies of some."""
    measures = [name for name in table.select_dtypes("number") if table[name].nunique() > 10]
    yield "fresh", table
    for name in rng.choice(measures, 2, replace=False):
        yield "unit", table.assign(**{name: table[name] * 100})
    group = table.sample(round(len(table) * NEW_SHARE / (1 - NEW_SHARE)), random_state=rng)
    moved = rng.choice(measures, 2, replace=False)
    group = group.assign(**{name: group[name] + NEW_SHIFT * table[name].std() for name in moved})
    yield "group", pd.concat([table, group])


def logged_kmeans(fitted, k, table):
    numbers = pd.get_dummies(table).astype(float)
    numbers = numbers.fillna(numbers.loc[fitted.index].median())
    is_amount = (numbers.min() >= 0) & (numbers.nunique() > 2)
    numbers.loc[:, is_amount] = np.log1p(numbers.loc[:, is_amount])
    own = numbers.loc[fitted.index]
    scaled = (numbers - own.mean()) / own.std().replace(0, 1)
    return KMeans(k, n_init=10, random_state=0).fit(scaled.loc[fitted.index]).predict(scaled)


def million_rows(folder):
    import pyarrow.parquet

    path, saved = folder / "rows.parquet", folder / "model"
    rng = np.random.default_rng(0)
    amounts = rng.normal(size=(1_000_000, 4)) @ rng.normal(0, 0.4, (4, 20))
    amounts = np.exp(amounts + rng.normal(0, 0.4, amounts.shape))
    sets = {"8 clusters": (blobs(1_000_000, 20, 8)[0], {}), "skewed segments": (amounts, BRIEF)}
    for name, (values, brief) in sets.items():
        frame = pd.DataFrame(values, columns=[f"x{place}" for place in range(20)])
        frame.to_parquet(path, row_group_size=100_000)
        size = cv.choose(frame, **brief).save(saved).stat().st_size
        work = f"the saved model of 1,000,000 x 20, {name}"
        yield Row(work, f"{size / 1000:,.0f} kB", "", "", "under 2 MB", size < 2e6)
        model = cv.load(saved)
        kmeans = KMeans(model.k, n_init=1, random_state=0).fit(frame[:10_000])
        ours, _ = timed(
            lambda m=model: m.assign(pyarrow.parquet.ParquetFile(path)).holds, patience=3
        )
        peer, _ = timed(lambda m=kmeans: m.predict(pd.read_parquet(path)), patience=3)
        work = f"`assign` of those rows from Parquet, {name}"
        yield ratio_row(work, ours, "read_parquet and KMeans.predict", peer, 0.5)
    command = f"run(['assign', {str(saved)!r}, {str(path)!r}, '--json'])"
    frame[:100].to_parquet(few := folder / "few.parquet")
    setup = "from clustval.cli import run\n" + command.replace(repr(str(path)), repr(str(few)))
    yield memory_row("`clustval assign` of that file (160 MB of numbers)", setup, command, 160)
