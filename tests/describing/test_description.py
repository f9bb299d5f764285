import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import clustval as cv
from clustval.describing.records import Description

TOPICS = ["my card was stolen", "the exchange rate is wrong", "how to top up by cheque"]


def summary_of(X, labels, **keywords):
    return cv.evaluate(X, labels, "cip", **keywords).display().cluster_summary


@pytest.fixture(scope="module")
def shop():
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [150, 100, 50])
    frame = pd.DataFrame(
        {
            "name": [
                f"Shop {'abcdefghij'[n // 30]}{'xyzuvwrstq'[n // 3 % 10]}{'lmn'[n % 3]}"
                for n in range(300)
            ],
            "spend": (np.array([40, 45, 900])[kind] * rng.lognormal(0, 0.3, 300)).round(2),
            "days": (np.array([200, 30, 35])[kind] + rng.normal(0, 9, 300)).round(),
            "plan": np.where((kind == 1) ^ (rng.random(300) < 0.05), "trial", "paid"),
        }
    )
    return frame, kind


@pytest.fixture(scope="module")
def verdict(shop):
    return cv.choose(shop[0], describe="plan")


@pytest.fixture(scope="module")
def questions():
    rng = np.random.default_rng(0)
    topic = np.arange(240) % 3
    vectors = rng.normal(size=(3, 40))[topic] + 0.5 * rng.normal(size=(240, 40))
    texts = [f"Hello, {TOPICS[each]}, <b>says</b> user{row}" for row, each in enumerate(topic)]
    return vectors, topic, texts


def test_each_cluster_has_a_name_and_a_sentence_in_the_users_units(shop, verdict):
    frame, clusters = shop[0], verdict.clusters
    rich = frame[verdict.labels == 2]
    assert clusters["name"].is_unique
    assert "high spend" in clusters["name"][2].lower()
    share = rich["spend"].sum() / frame["spend"].sum()
    assert clusters["sentence"][2].startswith(f"17% of rows, {share:.0%} of spend; ")
    assert f"spend {rich['spend'].median():.0f} (overall" in clusters["sentence"][2]
    assert set(clusters["members"][2]) < set(rich["name"])


def test_a_name_holds_what_parts_a_cluster_from_its_look_alike():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1, 2], [50, 50, 200])
    cash, shops = np.array([[9, 9, 0], [1, -1, 0]])[:, labels] + rng.normal(0, 0.5, (2, 300))
    frame = pd.DataFrame({"cash": cash, "atm": cash + rng.normal(0, 0.5, 300), "shops": shops})
    first, second, _ = summary_of(frame, labels).description.clusters
    assert first.name.endswith("high shops")
    assert second.name.endswith("low shops")


def test_a_described_column_leaves_the_distances_and_shows_its_surplus(verdict):
    assert verdict.data.points.names == ("spend", "days")
    (trait,) = verdict.description.clusters[1].other_traits
    assert (trait.column, trait.level) == ("plan", "trial")


def test_the_page_opens_in_plain_words_and_warns_beside_the_cluster(verdict, page_text):
    page = page_text(replace(verdict, _resample=lambda: np.array([0.9, 0.4, np.nan])))
    opening, *cards = page[page.index("<body") :].split("<article")
    assert [word for word in ("silhouette", "finalist", "harabasz") if word in opening] == []
    assert "Cluster 1 did not hold" in opening
    assert ["Do not rely on it" in card for card in cards] == [False, True, False]
    assert "Untested" in cards[2]


def test_one_option_leaves_out_names_and_texts(questions, verdict, page_text):
    vectors, topic, texts = questions
    for found, quoted in ((cv.evaluate(vectors, topic, describe=texts), "</b"), (verdict, "Shop ")):
        quoted = quoted.replace("<", "&lt;")
        page, bare = page_text(found), page_text(found, quote=False)
        assert [each in page for each in (quoted, "quotes single rows")] == [True, True]
        assert [each in bare for each in (quoted, "quotes single rows")] == [False, False]
    assert "Shop " not in json.dumps(verdict.to_dict())


def test_the_command_describes_and_leaves_quotes_out(shop, command, tmp_path):
    shop[0].to_csv(file := tmp_path / "shops.csv", index=False)
    out = command("choose", file, "--describe", "plan", "--no-quote").out
    assert "of spend; typically" in out
    assert "Shop " not in out
    assert "Did you mean 'plan'" in command("choose", file, "--describe", "plam").err


def test_an_ignored_column_is_never_quoted(shop):
    found = summary_of(*shop, ignore="name").description
    assert found.quoted == ()


def test_texts_give_keywords_and_examples(questions):
    vectors, topic, texts = questions
    frame = pd.DataFrame({"text": texts, "embedding": list(vectors)})
    for found in (summary_of(frame, topic), summary_of(vectors, topic, describe=texts)):
        clusters = found.description.clusters
        assert clusters[1].name.startswith("exchange rate")
        assert "top up" in clusters[2].keywords
        assert all(TOPICS[0] in each for each in clusters[0].examples)
        assert not any("hello" in word for each in clusters for word in each.keywords)
    with pytest.raises(cv.InputError, match="describe has 239 rows, and X has 240"):
        summary_of(vectors, topic, describe=texts[1:])


def test_a_bare_embedding_is_not_described_by_its_entries(questions):
    vectors, topic, _ = questions
    clusters = summary_of(pd.DataFrame({"embedding": list(vectors)}), topic).description.clusters
    assert len({each.name for each in clusters}) == 3
    assert not any("embedding" in each.name + each.sentence for each in clusters)


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_the_sql_gives_the_stated_accuracy_whatever_the_names(offset):
    rng = np.random.default_rng(1)
    odd, level = 'it\'s "x"; --', "O'Neil'); DROP TABLE t; --"
    frame = pd.DataFrame(
        {odd: rng.normal(offset, 5, 600), "order": rng.choice([level, "b", "c"], 600)}
    )
    labels = np.where(frame["order"] == level, "o'", np.where(frame[odd] > offset + 1, "hi", "lo"))
    labels[:30], frame.loc[30:60, odd] = "lo", np.nan
    found = summary_of(frame, labels, numeric=[odd]).description
    database = sqlite3.connect(":memory:")
    frame.to_sql("t", database)
    given = np.array(database.execute(f"SELECT {found.sql} FROM t").fetchall())[:, 0]
    assert 0.9 < found.rule_accuracy < 1
    assert found.rule_accuracy == pytest.approx((given == labels).mean())
    for each in found.clusters:
        meets = np.array(database.execute(f"SELECT {each.rule.sql} FROM t").fetchall())[:, 0] == 1
        assert each.rule.precision == pytest.approx((labels[meets] == each.label).mean())
        assert each.rule.recall == pytest.approx(meets[labels == each.label].mean())
    database.close()


def test_a_rule_on_a_flag_holds_in_a_database():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"member": rng.random(100) < 0.4, "size": rng.normal(size=100)})
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database)
        sql = summary_of(frame, frame["member"].to_numpy() * 1).description.sql
        assert [row[0] for row in database.execute(f"SELECT {sql} FROM t")] == list(frame["member"])


def test_a_description_survives_json(verdict):
    text = json.dumps(verdict.description.to_dict(), allow_nan=False)
    assert Description.from_dict(json.loads(text)) == verdict.description


def test_150_clusters_are_all_named_under_their_groups_on_a_map_that_parts_them(page_text):
    rng, labels = np.random.default_rng(0), np.arange(900) % 150
    centers = np.repeat(rng.normal(size=(15, 30)), 10, axis=0) + 0.4 * rng.normal(size=(150, 30))
    found = cv.evaluate(centers[labels] + 0.2 * rng.normal(size=(900, 30)), labels, "cip")
    page = page_text(found)
    assert page.count("<article") == 150
    assert page.count("<h2>Group ") == 15
    assert "t-SNE" in page
    summary = replace(found.display().cluster_summary, coarser=cv.Partition(labels // 25))
    assert summary.grouping.parents.tolist() == (np.arange(150) // 25).tolist()
    places, own = summary.map.places, labels[summary.map.rows]
    assert KNeighborsClassifier(3).fit(places[:600], own[:600]).score(places[600:], own[600:]) > 0.9


def test_a_map_of_two_columns_has_each_row_in_its_own_place(shop):
    X = shop[0][["spend", "days"]]
    found = cv.choose(X).display().cluster_summary.map
    assert np.array_equal(found.places, X.to_numpy()[found.rows])


def test_the_users_own_coordinates_are_the_map(questions):
    vectors, topic, _ = questions
    places = np.random.default_rng(0).random((240, 2))
    for given in (places, pd.DataFrame(places, columns=["UMAP_1", "UMAP_2"])):
        assert summary_of(vectors, topic, describe=given).view.places == pytest.approx(places)


def test_the_page_names_the_cluster_that_holds_most_of_a_total():
    rng, is_big = np.random.default_rng(0), np.arange(200) < 40
    table = pd.DataFrame({"age": rng.normal(30 + 30 * is_big, 2), "spend": 100 + 1500.0 * is_big})
    found = cv.choose(table, describe="spend").description
    assert found.weightiest.endswith("its 20% of the rows make 80% of spend.")
