import html
import json
import re

import pytest

import basketry as bk
from basketry.present.findings import Findings

TEA = [["tea", "coffee"]] * 150 + [["tea"]] * 50 + [["coffee"]] * 650 + [["water"]] * 150


def words(path):
    body = path.read_text(encoding="utf-8").partition("<body>")[2].partition("<script")[0]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", body)).split())


def embedded(path):
    return json.loads(re.search('id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def test_the_links_are_planted_bundles_and_each_adds_an_item(shop_rules):
    bundles = [set(bundle) for bundle in bk.datasets.shop(1, n_products=60).bundles]
    links = [{*f.facts.antecedent, *f.facts.consequent} for f in Findings(shop_rules).links()]
    assert len(links) >= len(bundles)
    assert all(any(link <= bundle for bundle in bundles) for link in links)
    assert all(link - set().union(*links[:n]) for n, link in enumerate(links))


def test_tea_to_coffee_is_called_misleading():
    first = Findings(bk.mine_rules(TEA)).misleading()[0]
    assert first.title == "tea → coffee"
    assert first.text == "Right 75.0% of the time, but 80.0% of all baskets have coffee."


def test_the_page_opens_with_findings_and_ends_with_the_method(shop_baskets, tmp_path):
    text = words(bk.report(shop_baskets, tmp_path / "r.html", min_support=0.005, max_size=3))
    landmarks = ["8,000 baskets", "are confirmed", "Links to act on", "mislead", "Bought apart"]
    landmarks += ["Likely substitutes", "One confidence", "Search", "The verdicts", "To reproduce"]
    positions = [text.index(landmark) for landmark in landmarks]
    assert positions == sorted(positions)
    assert "bk.mine_rules(baskets, min_support=0.005, max_size=3)" in text


def test_a_rule_is_told_in_the_words_of_explain(shop_baskets, shop_rules, tmp_path):
    rules = embedded(bk.report(shop_baskets, tmp_path / "r.html", rules=shop_rules))["rules"]
    for verdict in ("confirmed", "unproven", "no_lift"):
        rule = next(rule for rule in rules if rule["verdict"] == verdict)
        explanation = bk.explain(shop_baskets, rule["left"], rule["right"])
        assert rule["words"] == " ".join(explanation.sentences)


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
    n_left_out = len(rules) - len(embedded(path)["rules"])
    assert f"{n_left_out:,} are left out. To export them all: bk.write" in words(path)


def test_with_no_rules_the_page_says_why(tmp_path):
    text = words(bk.report(TEA, tmp_path / "r.html", min_count=151))
    assert "No rule meets the thresholds" in text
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


def test_an_item_is_told_in_the_words_of_impact_whatever_the_filters(shop_baskets, tmp_path):
    expected = bk.impact(shop_baskets, "spaghetti", min_count=20).sentences
    for filters in ({}, {"min_confidence": 0.8}, {"top": 3}):
        page = embedded(bk.report(shop_baskets, tmp_path / "r.html", min_count=20, **filters))
        assert next(i for i in page["items"] if i["item"] == "spaghetti")["words"] == expected


def test_values_of_one_column_are_not_reported_as_apart(data, tmp_path):
    text = words(bk.report(data / "files" / "titanic.csv", tmp_path / "r.html"))
    assert "Sex=Female · Survived=No Together in 126 rows" in text
    assert "Sex=Female · Sex=Male" not in text
