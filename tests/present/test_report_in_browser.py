"""What the page shows, in Chromium and in Firefox, against what the library gives."""

import csv
from itertools import combinations
from urllib.parse import urlencode

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.model.explanation import RuleFacts
from basketry.wording.columns import format_cell
from basketry.wording.text import escape_controls, format_rules
from basketry.wording.verdicts import describe_rule
from tests import awkward
from tests.present.browsers import DESKTOP, PHONE

on_each_screen = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
RENAMED = {"cream": "crème fraîche", "salsa": "salsa, hot and spicy"}


@pytest.fixture(scope="module")
def baskets():
    lines = bk.datasets.shop(**bk.datasets.EVERYTHING).lines
    lines = lines.with_columns(pl.col("product").cast(pl.String).replace(RENAMED))
    lone = lines.head(1).with_columns(product=pl.lit("saffron"))
    options = {"basket": "order", "item": "product", "category": "category"}
    return bk.read(pl.concat([lines, lone]), revenue="line_total", **options)


@pytest.fixture(scope="module")
def rules(baskets):
    return bk.mine_rules(baskets, min_count=60, measures="conviction")


@pytest.fixture(scope="module")
def report(baskets, rules, tmp_path_factory):
    return bk.report(baskets, tmp_path_factory.mktemp("report") / "shop.html", rules=rules)


def holding(rules, item):
    return rules.table.filter(pl.concat_list("antecedent", "consequent").list.contains(item))


def address_of(rule):
    return "#" + urlencode({"if": rule["antecedent"], "then": rule["consequent"]}, doseq=True)


def saved_rows(page, downloads):
    page.click("#save")
    file = downloads / "rules.csv"
    page.until(lambda: file.exists() and file.stat().st_size and len([*downloads.iterdir()]) == 1)
    text = file.read_bytes().decode()
    file.unlink()
    assert text.startswith("\ufeff")
    return list(csv.DictReader(text[1:].splitlines()))


@on_each_screen
def test_sorting_and_filters_agree_with_the_library(page, report, rules, size):
    page.open(report, size=size)
    assert page.n_matches() == len(rules)
    for name in ("count", "confidence", "lift"):
        page.click(f"th[data-column={name}] button")
        best = rules.table.sort(name, descending=True, maintain_order=True).head(25)
        assert page.column("rule") == format_rules(best)
    for name in page.value("[...document.querySelectorAll('th')].map((th) => th.dataset.column)")[
        1:-1
    ]:
        assert page.column(name) == [
            format_cell(v, rules.view.formats.get(name)) for v in best[name]
        ]

    page.click("[data-verdict=season]")
    assert page.n_matches() == len(page.column("rule")) == rules.funnel["season"]
    assert page.is_in_sight("#status")
    for name, value in {"verdict": "unproven", "search": "bananas", "side": "right"}.items():
        page.fill(name, value)
    page.fill("confidence", "40")
    page.fill("count", "50")
    kept = rules.filter(
        "confidence >= 0.4", "count >= 50", verdict="unproven", consequent="bananas"
    )
    assert page.n_matches() == len(kept) > 0

    address = page.value("location.hash")
    assert page.open(report, address, size).n_matches() == len(kept)
    assert page.value("filters.elements.confidence.value") == "40"
    page.click("#clear")
    assert page.n_matches() == len(rules)
    assert not page.overflows()


def test_a_search_leads_to_the_rule_however_it_is_written(page, report):
    page.open(report)
    spicy = '"salsa, hot and spicy"'
    searches = {
        "whole milk, bananas": "whole milk → bananas",
        "Bananas and whole milk": "bananas → whole milk",
        "bananas whole milk": "bananas → whole milk",
        "whole milk -> bananas": "whole milk → bananas",
        "whole milk => bananas": "whole milk → bananas",
        "tomato sauce, spaghetti → parmesan": "tomato sauce, spaghetti → parmesan",
        "STRAWB creme": "strawberries → crème fraîche",
        f"{spicy} ↔ tortilla chips": f"{spicy} → tortilla chips",
        "diapers ↔ beer   518  124.7  48.9%  confirmed": "diapers → beer",
    }
    for search, first in searches.items():
        page.fill("search", search)
        assert page.column("rule")[0] == first, search
    for title, sentence in zip(page.texts("#links h3"), page.texts("#links h3 + p"), strict=True):
        for pasted in (title, sentence, f"{title} {sentence} 6.52× lift"):  # noqa: RUF001
            page.fill("search", pasted)
            assert page.column("rule")[0] == title.replace("↔", "→"), pasted


def test_a_search_leads_to_any_product(page, report, rules):
    page.open(report)
    for search, item in {"ice cream": "ice cream", "creme": "crème fraîche"}.items():
        page.fill("search", search)
        assert page.text("#product h3") == item
        assert page.column("rule") == format_rules(holding(rules, item).head(25))
        assert page.n_matches() == len(holding(rules, item))
    links = rules.filter("verdict = 'confirmed'", consequent="crème fraîche").table
    assert page.texts("[data-list=sells_it] li h4") == links["antecedent"].list.first().to_list()

    page.fill("search", "saffron")
    assert "In 1 basket" in page.text("#product")
    assert "too few for this search" in page.text("#product")
    page.fill("search", "milk")
    assert {"whole milk", "oat milk"} <= {*page.texts("#found button")}
    page.click("#found button", "oat milk")
    assert page.texts("[data-list=substitutes] li h4") == ["whole milk"]
    assert page.open(report, page.value("location.hash")).text("#product h3") == "oat milk"
    page.fill("search", "caviar")
    assert (page.n_matches(), page.column("rule")) == (0, [])
    assert "No item" in page.text("#found")


def test_a_panel_agrees_with_impact_and_with_what_is_bought_later(page, report, baskets):
    for item in ("house pods", "diapers"):
        impact = bk.impact(baskets, item, min_count=60)
        panel = page.open(report, "#" + urlencode({"product": item})).text("#product")
        assert f"Bought by {impact.customers:,} customers. It took {impact.revenue:,.2f} " in panel
        assert f"At risk if it goes: {impact.at_risk:.1%}" in panel
        assert not impact.n_exposed or f"worth {impact.exposed_value:,.2f}" in panel
        switches = impact.switches.head(3)
        assert page.texts("[data-list=switches] li h4") == switches["item"].to_list()
        for line, share in zip(
            page.texts("[data-list=switches] li p"), switches["share"], strict=True
        ):
            assert f"{share:.1%}" in line
    assert impact.n_exposed
    first = bk.mine_later(baskets).table.row(0, named=True)
    page.click("#later button")
    assert page.texts("[data-list=bought_after] li h4") == first["consequent"]
    assert page.text("[data-list=bought_after] li p") == page.text("#later li p")
    assert page.text("#later li p").startswith(f"Of {first['eligible']} customers")


def test_a_rule_of_each_verdict_is_told_in_the_words_of_the_library(page, report, rules, baskets):
    page.open(report)
    some = rules.table.group_by("verdict", pl.col("antecedent").list.len().alias("k")).head(2)
    for rule in some.iter_rows(named=True):
        explained = bk.explain(baskets, rule["antecedent"], rule["consequent"])
        facts = RuleFacts.from_row(
            rule, n_baskets=len(baskets), shorter_rule=explained.shorter_rule
        )
        page.value("location.hash = arguments[0]", address_of(rule))
        assert page.text("#detail-words") == " ".join(describe_rule(facts))
        cells = page.texts("#detail tbody td")
        assert [cells[n] for n in (0, 1, 3, 4)] == [f"{count:,}" for count in explained.cells]


@on_each_screen
def test_back_closes_a_rule_and_next_shows_the_top(page, report, rules, size):
    page.open(report, size=size)
    page.click("#next")
    assert page.is_in_sight("#status")
    assert page.column("rule") == format_rules(rules.table[25:50])
    page.click("#rule-table td button")
    assert page.text("#detail-title") == format_rules(rules.table[25])[0]
    assert page.value("detail.scrollWidth <= detail.clientWidth")
    heights = {round(box["height"]) for box in page.boxes("#detail tbody tr:not(:first-child)")}
    assert len(heights) == 1, "'without' is broken over two lines"
    address = page.value("location.hash")
    page.browser.back()
    page.wait("!detail.open")
    assert page.text("#page").startswith("Page 2")
    assert (
        page.open(report, address, size).text("#detail-title") == format_rules(rules.table[25])[0]
    )


def test_a_finding_opens_and_is_copied_from_the_keyboard(page, report):
    page.open(report)
    while not page.value("document.activeElement.matches('#links button')"):
        page.press("TAB")
    page.press("ENTER")
    title, told = page.text("#detail-title"), page.text("#detail-words")
    page.value("navigator.clipboard.writeText = async (text) => (window.copied = text)")
    page.click("#detail button", "Copy as text")
    assert page.value("copied") == f"{title} (confirmed)\n{told}"
    page.click("#detail button", "Copy a link")
    assert page.value("copied") == page.value("location.href")
    page.press("ESCAPE")
    page.wait("location.hash === '' && document.activeElement.matches('#links button')")
    page.press("ENTER")
    page.click("#detail [data-item]")
    assert not page.value("detail.open")
    assert title.startswith(page.text("#product h3"))


def test_the_csv_holds_the_filtered_rules(page, report, rules, downloads):
    rows = saved_rows(page.open(report, "#product=beer"), downloads)
    expected = holding(rules, "beer")
    assert [f"{row['antecedent']} → {row['consequent']}" for row in rows] == format_rules(expected)
    assert [row["verdict"] for row in rows] == expected["verdict"].to_list()
    for name in expected.select(pl.selectors.numeric()).columns:
        saved = [float(row[name] or "nan") for row in rows]
        np.testing.assert_allclose(saved, expected[name].to_numpy(), rtol=1e-10)


def test_the_csv_keeps_names_as_text(page, tmp_path, downloads):
    risky = ["=1+1", "@home", "+44", "-5", "007", "1-2", "1E5", "5012345678900", "MAR-1", "TRUE"]
    plain = ["22697", "7up", "10 eggs", "marmite", "crème"]
    page.open(bk.report([[name, "tea"] for name in risky + plain] * 3, tmp_path / "r.html"))
    cells = {row["antecedent"] for row in saved_rows(page, downloads)}
    assert cells == {"tea", *plain, *(f'"{name}"' for name in risky)}


def test_the_marks_open_their_rules_and_items(page, report, baskets):
    page.open(report, charts=True)
    assert len(page.texts(".chart .main-svg:first-child")) == 7
    page.click_at(page.find("#chart-items .point path"))
    assert page.text("#product h3") == baskets.items[0]
    page.click_at(page.find("#chart-network .annotation rect"))
    assert page.text("#product h3") == page.text("#chart-network .annotation")

    def opened_by(mark, *offset):
        page.click_at(page.find(mark), *offset)
        page.wait("detail.open")
        title = page.text("#detail-title")
        page.press("ESCAPE")
        page.wait("!location.hash.includes('if=')")
        return title.split(" → ")

    assert {*opened_by("#chart-network .point")} == {*page.texts("#chart-network .annotation")[:2]}
    box, names = page.boxes("#chart-heatmap image")[0], page.texts("#chart-heatmap .ytick text")
    corner = int(box["width"] / 2) - 5, 5 - int(box["height"] / 2)
    assert {*opened_by("#chart-heatmap image", *corner)} == {names[0], names[-1]}
    assert opened_by("#chart-observed .point path") == page.text("#links h3").split(" ↔ ")


@on_each_screen
def test_long_names_that_begin_alike_get_labels_that_stand_apart(page, tmp_path, size):
    names = [f"SET OF 3 WOODEN HANGING DECORATIONS WITH RIBBON, No {n}" for n in range(40)]
    stars = [[names[n // 8 * 8], names[n]] for n in range(40) if n % 8]
    page.open(bk.report(stars * 40, tmp_path / "r.html"), size=size, charts=True)
    for selector in (
        "#chart-network .annotation",
        "#chart-heatmap .xtick text",
        "#chart-items .ytick text",
    ):
        labels = page.texts(selector)
        assert len({*labels}) == len(labels) > 20
        for a, b in combinations(page.boxes(selector), 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) <= 0.5
    assert not page.overflows()


@on_each_screen
def test_awkward_names_stay_text_and_keep_the_layout(page, tmp_path, size):
    path = bk.report(awkward.baskets(), tmp_path / "r.html", title="<i>")
    page.open(path, size=size, charts=size == DESKTOP)
    if size == DESKTOP:
        assert "<!--" in page.texts("#chart-items .ytick text")
        page.value("Plotly.Fx.hover('chart-items', [{curveNumber: 0, pointNumber: 0}])")
        assert "</script><script>alert(1)</script>" in page.text("#chart-items .hovertext")
    for name in awkward.NAMES:
        page.fill("search", name)
        assert page.text("#product h3") == escape_controls(name)
        assert not page.overflows()
    page.click("#links button", "WWW")
    assert page.value("detail.scrollWidth <= detail.clientWidth")
    assert not page.texts("body img, body i, main script")


@pytest.mark.parametrize("options", [{"min_count": 10**6}, {"min_count": 300, "evidence": False}])
def test_the_page_works_with_no_rules_or_no_verdicts(page, shop_baskets, tmp_path, options):
    rules = bk.mine_rules(shop_baskets, **options)
    page.open(bk.report(rules, tmp_path / "r.html"), "#sort=nonsense&page=99&verdict=&count=x")
    assert page.n_matches() == len(rules)
    page.fill("search", "bananas")
    assert page.text("#product h3") == "bananas"


def test_the_count_says_how_many_rules_are_left_out(page, shop_baskets, tmp_path):
    rules = bk.mine_rules(shop_baskets, min_count=14)
    page.open(bk.report(rules, tmp_path / "r.html"), "#verdict=unproven")
    assert f"of {rules.funnel['unproven']:,} rules are on this page" in page.text("#status")
    page.fill("verdict", "")
    page.fill("search", "bananas")
    assert f"of {len(holding(rules, 'bananas')):,} rules are on" in page.text("#status")
    page.fill("lift", "2")
    assert "may match too" in page.text("#status")
    page.fill("verdict", "confirmed")
    assert "page" not in page.text("#status")
