import polars as pl
import pytest

import basketry as bk
from basketry.analysis import holdings
from basketry.analysis.findings import choose_findings
from basketry.wording.findings import tell_trap
from tests.present.pages import as_held, embedded, everything, held_rules, words

TEA = [["tea", "coffee"]] * 150 + [["tea"]] * 50 + [["coffee"]] * 650 + [["water"]] * 150


def test_the_links_are_planted_bundles_and_each_adds_an_item(shop_rules):
    bundles = [set(bundle) for bundle in bk.datasets.shop(1, n_products=60).bundles]
    links = [{*f.facts.antecedent, *f.facts.consequent} for f in choose_findings(shop_rules).links]
    assert len(links) >= len(bundles)
    assert all(any(link <= bundle for bundle in bundles) for link in links)
    assert all(link - set().union(*links[:n]) for n, link in enumerate(links))


def test_tea_to_coffee_is_called_misleading():
    first = tell_trap(choose_findings(bk.mine_rules(TEA)).misleading[0])
    assert first.title == "tea → coffee"
    assert first.text == "Right 75.0% of the time, but 80.0% of all baskets have coffee."


def test_the_page_opens_with_findings_and_ends_with_the_method(shop_baskets, tmp_path):
    text = words(bk.report(shop_baskets, tmp_path / "r.html", min_support=0.005, max_size=3))
    landmarks = ["8,000 baskets", "Try these", "Links to act on", "mislead", "Bought apart"]
    landmarks += ["Likely substitutes", "How far to believe", "Could be luck", "Look up a product"]
    landmarks += ["One confidence", "The verdicts", "To reproduce"]
    positions = [text.index(landmark) for landmark in landmarks]
    assert positions == sorted(positions)
    assert "bk.mine_rules(baskets, min_support=0.005, max_size=3)" in text


def test_a_large_search_keeps_its_findings_and_its_leaders(shop_baskets, tmp_path):
    rules = bk.mine_rules(shop_baskets, min_count=14)
    path, table = bk.report(shop_baskets, tmp_path / "r.html", rules=rules), rules.table
    held, data = held_rules(path), embedded(path)
    assert len(held) < len(rules)
    assert held <= as_held(table)
    wanted = [
        table.filter(pl.col("verdict").is_in(["confirmed", "likely"])),
        table.filter(pl.col("antecedent").list.len() == 1),
        table.filter(pl.col("count") >= data["wholeFromCount"]),
        *(table.sort(by, descending=True, maintain_order=True)[:100] for by in ("lift", "count")),
    ]
    assert all(len(some) and as_held(some) <= held for some in wanted)
    assert data["items"]["name"] == shop_baskets.items
    assert f"{len(rules) - len(held):,} are left out. To export them all: bk.write" in words(path)


def test_a_huge_catalogue_keeps_the_commonest_and_the_linked_items(monkeypatch, tmp_path):
    monkeypatch.setattr(holdings, "MOST_ITEMS", 30)
    baskets = [[f"common {n}"] for n in range(60)] * 50 + [["rare", "scarce"]] * 20
    path = bk.report(baskets, tmp_path / "r.html")
    names = embedded(path)["items"]["name"]
    assert (len(names), names[-2:]) == (32, ["rare", "scarce"])
    assert "has the 32 commonest or linked items, and leaves out 30" in words(path)


def test_many_rules_with_long_names_stay_under_ten_megabytes(tmp_path):
    names = [f"{n} " + "茶<" * 99 for n in range(150)]
    lines = bk.datasets.shop(3_000).lines
    lines = lines.select(
        "order", product=lines["product"].to_physical().replace_strict(range(150), names)
    )
    baskets = bk.read(lines, basket="order", item="product")
    rules = bk.mine_rules(baskets, min_count=3)
    path = bk.report(baskets, tmp_path / "r.html", rules=rules)
    assert path.stat().st_size < 10_000_000


def test_with_no_rules_the_page_says_why(tmp_path):
    text = words(bk.report(TEA, tmp_path / "r.html", min_count=151))
    assert "no rule meets its thresholds" in text
    assert "min_count=150" in text


def test_with_nothing_confirmed_the_page_shows_the_best_and_says_why(tmp_path):
    text = words(bk.report([["a", "b"]] * 3 + [["c"]], tmp_path / "r.html"))
    assert all(part in text for part in ("none is confirmed", "too few", "The best there is"))
    assert "Links to act on" not in text


def test_the_same_data_give_the_same_bytes(shop_baskets, tmp_path):
    pages = [
        bk.report(shop_baskets, tmp_path / f"{n}.html", min_count=50, threads=n) for n in (1, 3)
    ]
    assert pages[0].read_bytes() == pages[1].read_bytes()


def test_mistakes_are_refused(shop_rules, tmp_path):
    path = tmp_path / "r.html"
    with pytest.raises(bk.BasketryError, match=r"\.html"):
        bk.report(TEA, tmp_path / "r.csv")
    with pytest.raises(bk.BasketryError, match="already mined"):
        bk.report(shop_rules, path, min_count=3)
    with pytest.raises(bk.BasketryError, match="other baskets"):
        bk.report(TEA, path, rules=shop_rules)
    assert not path.exists()


def test_the_panels_hold_the_same_links_whatever_the_filters(shop_baskets, shop_rules, tmp_path):
    is_short = pl.col("antecedent").list.len() <= 2
    expected = as_held(shop_rules.filter(is_short, "verdict in ('confirmed', 'likely')").table)
    for filters in ({}, {"min_confidence": 0.8}, {"top": 3}, {"verdict": "no_lift"}):
        path = bk.report(shop_baskets, tmp_path / "r.html", min_count=20, **filters)
        assert {link for link in held_rules(path, links=True) if link[3] != "apart"} == expected


def test_the_page_holds_no_path_and_no_customer(cli, tmp_path):
    shop, folder = bk.datasets.shop(2_000, n_products=40, tastes=5), tmp_path / "private-folder"
    folder.mkdir()
    lines = shop.lines.with_columns(customer=pl.format("ann{}@example.org", "customer"))
    lines.drop("category").write_csv(folder / "sales.csv")
    shop.catalog.write_csv(folder / "products.csv")
    options = ["--catalog", folder / "products.csv", "--where", "customer != 'ann1@example.org'"]
    done = cli("report", folder / "sales.csv", *options, "-o", folder / "r.html")
    assert done.status == 0, done.err
    text = everything(folder / "r.html")
    assert "basketry report sales.csv --where WHERE --catalog products.csv" in text
    assert not any(secret in text for secret in ("private-folder", tmp_path.name, "@example.org"))


def test_the_demo_shows_all_that_was_planted(cli, tmp_path):
    shop, path = bk.datasets.shop(**bk.datasets.EVERYTHING), tmp_path / "demo.html"
    assert cli("demo", "-o", path).status == 0
    text = words(path)
    headings = [
        "customers",
        "in value",
        "Just a few customers",
        "Just the season",
        "Just the store",
    ]
    assert all(part in text for part in [*headings, "Worth the most", "likely Probably real"])
    assert all(f"{first} ⇒ {second}" in text for first, second in shop.follow_ups)
    assert "espresso pods gives way to house pods" in text
    items = embedded(path)["items"]
    theme_of = dict(zip(items["name"], items["theme"], strict=True))
    for members in shop.themes.values():
        assert {*members} == {name for name in theme_of if theme_of[name] == theme_of[members[0]]}


def test_saved_rules_give_the_same_page_as_fresh_ones(shop_baskets, shop_rules, tmp_path):
    bk.write(shop_rules, tmp_path / "rules.parquet")
    fresh, saved = (
        bk.report(shop_baskets, tmp_path / f"{n}.html", rules=rules)
        for n, rules in enumerate([shop_rules, tmp_path / "rules.parquet"])
    )
    assert embedded(fresh) == embedded(saved)
    assert held_rules(bk.report(tmp_path / "rules.parquet", fresh)) == held_rules(saved)


def test_a_table_is_spoken_of_in_rows(tmp_path):
    table = bk.read(bk.datasets.attribute_table(500, n_columns=4), layout="table")
    path = bk.report(table, tmp_path / "r.html")
    data = embedded(path)
    script, lists = data["words"], data["words"]["lists"]
    used = [text for field, text in script["item_facts"] if field in data["items"]]
    used += [lists["sells_it"], lists["it_sells"], lists["apart"], script["no_cause"]]
    said = " ".join([words(path).partition("The verdicts")[0], *used, *data["sentences"]])
    said = said.replace("The basket-size test", "").lower()
    assert not [word for word in ("basket", "delist", "bought", "sell", "shelf") if word in said]


def test_values_of_one_column_are_not_reported_as_apart(data, tmp_path):
    text = words(bk.report(data / "files" / "titanic.csv", tmp_path / "r.html"))
    assert "Sex=Female · Survived=No Together in 126 rows" in text
    assert "Sex=Female · Sex=Male" not in text
