import polars as pl
import pytest

import basketry as bk
from basketry.wording.text import escape_controls
from tests import awkward

ROWS = "#rule-table tbody tr"


@pytest.fixture(scope="module")
def rules(shop_baskets):
    return bk.mine_rules(shop_baskets, min_count=100)


@pytest.fixture(scope="module")
def report(shop_baskets, rules, tmp_path_factory):
    return bk.report(shop_baskets, tmp_path_factory.mktemp("report") / "shop.html", rules=rules)


def column(page, heading):
    position = page.locator("#rule-table th").all_inner_texts().index(heading)
    return page.locator(f"{ROWS} td:nth-child({position + 1})").all_inner_texts()


def n_matches(page):
    return int(page.inner_text("#status").split()[0].replace(",", "").replace("No", "0"))


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_filters_and_sorting_agree_with_the_library(open_page, report, rules):
    page = open_page(report)
    assert page.locator(".chart .main-svg:first-child").count() == 7
    assert n_matches(page) == len(rules)

    page.get_by_role("button", name="lift", exact=True).click()
    assert column(page, "lift")[0] == f"{rules.table['lift'].max():.2f}"
    page.get_by_role("button", name="lift", exact=False).first.click()
    assert column(page, "lift")[0] == f"{rules.table['lift'].min():.2f}"

    page.select_option("[name=product]", label="bananas")
    page.select_option("[name=side]", "right")
    kept = rules.filter(pl.col("consequent").list.contains("bananas"))
    assert n_matches(page) == len(kept)
    page.select_option("[name=verdict]", "unproven")
    page.fill("[name=confidence]", "45")
    page.fill("[name=count]", "110")
    kept = kept.filter(pl.col("confidence") >= 0.45, pl.col("count") >= 110, verdict="unproven")
    assert n_matches(page) == len(kept) > 0

    page.get_by_role("button", name="Clear").click()
    page.fill("[name=search]", "SALSA tortilla")
    assert column(page, "rule")[0] in ("salsa ↔ tortilla chips", "tortilla chips ↔ salsa")
    page.fill("[name=search]", "caviar")
    assert page.locator(ROWS).count() == n_matches(page) == 0


def test_a_rule_and_an_item_open_from_the_keyboard(open_page, report, shop_baskets, rules):
    page = open_page(report)
    while not page.evaluate("document.activeElement.matches('#links .rule')"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    best = rules.table.row(0, named=True)
    explanation = bk.explain(shop_baskets, best["antecedent"], best["consequent"])
    assert explanation.sentences[0] in page.inner_text("#detail")
    cells = page.locator("#detail td").all_inner_texts()
    assert [cells[n] for n in (0, 1, 3, 4)] == [f"{count:,}" for count in explanation.cells]
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.matches('#links .rule')")

    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#detail").is_hidden()
    assert page.inner_text("#impact > h3") == best["antecedent"][0]
    assert best["consequent"][0] in page.inner_text("#impact")


def test_the_page_fits_a_phone_and_paper(open_page, report):
    page = open_page(report, width=375)
    assert not overflows(page)
    assert page.locator("#links li").first.bounding_box()["y"] < 500
    page = open_page(report)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins
    page.emulate_media(media="print")
    assert page.locator("#filters").is_hidden()
    assert not overflows(page)


@pytest.mark.parametrize("width", [375, 1366])
def test_awkward_names_stay_text_and_keep_the_layout(open_page, tmp_path, width):
    page = open_page(bk.report(awkward.baskets(), tmp_path / "r.html", title="<i>"), width)
    shown = [escape_controls(name) for name in awkward.NAMES]
    assert set(shown) <= set(page.locator("[name=product] option").all_text_contents())
    assert all(name in page.inner_text("#links") for name in shown if "," not in name)
    assert "<!--" in page.locator("#chart-items .ytick").all_text_contents()

    page.evaluate("Plotly.Fx.hover('chart-items', [{curveNumber: 0, pointNumber: 0}])")
    assert "</script><script>alert(1)</script>" in page.text_content("#chart-items .hovertext")
    page.locator("#links .rule", has_text="WWW").click()
    assert page.evaluate("detail.scrollWidth <= detail.clientWidth")
    page.locator("#detail [data-item]", has_text="WWW").click()
    assert not overflows(page)
    assert page.locator("main img, main i, main script").count() == 0


@pytest.mark.parametrize("options", [{"min_count": 10**6}, {"min_count": 300, "evidence": False}])
def test_the_page_works_with_no_rules_or_no_verdicts(open_page, shop_baskets, tmp_path, options):
    rules = bk.mine_rules(shop_baskets, **options)
    page = open_page(bk.report(rules, tmp_path / "r.html"))
    assert bool(page.locator(ROWS).count()) == bool(len(rules))
