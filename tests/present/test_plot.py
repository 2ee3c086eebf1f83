from itertools import combinations

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.present.charts.arrangement import spread_nodes
from basketry.present.charts.style import distinct_labels
from tests import awkward

RULE_CHARTS = ["confidence_baseline", "support_confidence", "observed_expected", "lift_curve"]
TEA = [["tea", "coffee"]] * 150 + [["tea"]] * 50 + [["coffee"]] * 650 + [["water"]] * 150


def marks(figure):
    traces = [trace for trace in figure.data if trace.mode == "markers"]
    return [(trace.name, x, y) for trace in traces for x, y in zip(trace.x, trace.y, strict=True)]


def test_a_misleading_rule_falls_below_the_diagonal():
    figure = bk.plot.confidence_baseline(bk.mine_rules(TEA, consequent="coffee"))
    assert marks(figure) == [("with no lift", 0.8, 0.75)]
    assert (figure.data[-1].x, figure.data[-1].y) == ((0, 1), (0, 1))


def test_support_and_confidence_are_coloured_by_lift():
    [trace] = bk.plot.support_confidence(bk.mine_rules(TEA, consequent="coffee")).data
    assert (trace.x, trace.y) == ((0.15,), (0.75,))
    assert np.exp(trace.marker.color) == pytest.approx([0.9375], rel=1e-3)


def test_observed_stands_beside_expected_with_mirrors_folded():
    observed, expected = bk.plot.observed_expected(bk.mine_rules(TEA)).data
    assert (observed.x, expected.x) == ((150,), (160,))


def test_the_lift_curve_is_confidence_over_baseline():
    figure = bk.plot.lift_curve(bk.mine_rules(TEA, consequent="coffee"), confidence=0.5)
    assert np.multiply(figure.data[0].x, figure.data[0].y) == pytest.approx(0.5)
    assert marks(figure) == [("with no lift", 0.8, 0.9375)]


def test_of_many_rules_some_of_each_verdict_are_drawn_and_the_cut_is_told(shop_rules):
    figure = bk.plot.confidence_baseline(shop_rules, top=200)
    assert len(marks(figure)) == 200
    assert len({name for name, *_ in marks(figure)}) == sum(map(bool, shop_rules.funnel.values()))
    assert f"200 of {len(shop_rules):,}" in figure.layout.title.subtitle.text.replace("<br>", " ")


def test_the_network_holds_the_confirmed_pairs_from_any_source(shop_baskets, shop_rules):
    pairs = bk.mine_pairs(shop_baskets, verdict="confirmed")
    for source in (shop_baskets, shop_rules, pairs):
        figure = bk.plot.network(source)
        *lines, _ = figure.data
        assert len(lines) == len(pairs) > 3
        assert {node.text for node in figure.layout.annotations} == {
            *pairs.table["a"],
            *pairs.table["b"],
        }


def test_nodes_leave_room_for_their_labels():
    star_and_pairs = np.zeros((44, 44))
    star_and_pairs[0, 1:20] = star_and_pairs[range(20, 44, 2), range(21, 44, 2)] = 1
    points = spread_nodes(star_and_pairs + star_and_pairs.T)
    assert min(np.hypot(*(a - b)) for a, b in combinations(points, 2)) > 0.09


def test_the_heat_map_diverges_at_lift_one_and_keeps_clusters_together():
    baskets = [list("ace")] * 30 + [list("bdf")] * 20 + [list("ab")] * 10
    for source in (baskets, bk.mine_pairs(baskets), bk.mine_rules(baskets)):
        figure = bk.plot.heatmap(source)
        names = figure.layout.xaxis.ticktext
        assert {*names[:3]} in ({*"ace"}, {*"bdf"})
        assert figure.layout.coloraxis.cmin == -figure.layout.coloraxis.cmax
        cell = figure.data[0].z[names.index("a")][names.index("b")]
        assert np.exp(cell) == pytest.approx(10 * 60 / (40 * 30), rel=1e-3)


@pytest.mark.parametrize(
    "pattern",
    ["set of 3 regency cake tins, {}", "{0} " + "x" * 50 + " {0}", "x" * 90 + "{}" + "y" * 90],
)
def test_labels_that_are_cut_stay_distinct(pattern):
    names = [pattern.format(end) for end in ("red", "green", "red and green", "red and blue")]
    for width, n_lines in ((12, 1), (18, 3), (36, 1)):
        assert len(set(distinct_labels(names, width, n_lines))) == len(names)


def test_two_values_of_one_column_are_blank_and_take_none_of_the_colours():
    rows = {
        "sex": ["f"] * 500 + ["m"] * 500,
        "saved": (["yes"] * 7 + ["no"] * 3) * 50 + ["no"] * 500,
    }
    rows["saved"][-100:] = ["yes"] * 100
    figure = bk.plot.heatmap(bk.read(pl.DataFrame(rows), layout="table"))
    names, cells = figure.layout.xaxis.ticktext, figure.data[0].z
    assert cells[names.index("sex=f")][names.index("sex=m")] is None
    assert np.exp(cells[names.index("sex=f")][names.index("saved=yes")]) == pytest.approx(
        0.7 / 0.45, rel=1e-3
    )
    assert np.exp(figure.layout.coloraxis.cmax) < 2.5


def test_the_heat_map_takes_chosen_items(shop_baskets):
    figure = bk.plot.heatmap(shop_baskets, items=["cola", "diet cola", "beer"])
    assert sorted(figure.layout.xaxis.ticktext) == ["beer", "cola", "diet cola"]


def test_item_frequencies_come_commonest_first():
    figure = bk.plot.item_frequency(TEA, top=2)
    assert (figure.layout.yaxis.ticktext, figure.data[0].x) == (("coffee", "tea"), (0.8, 0.2))


@pytest.mark.parametrize("name", bk.plot.__all__)
def test_names_are_never_markup(name):
    figure = getattr(bk.plot, name)(awkward.baskets())
    text = str(figure.to_dict())
    assert "&lt;/script&gt;" in text
    assert not any(markup in text for markup in ("<script", "<img", "$", "W" * 50))


@pytest.mark.parametrize("name", [*RULE_CHARTS, "network", "heatmap"])
@pytest.mark.parametrize("options", [{"min_count": 900}, {"evidence": False}])
def test_charts_take_no_rules_and_rules_without_verdicts(name, options):
    figure = getattr(bk.plot, name)(bk.mine_rules(TEA, **options))
    assert figure.data or figure.layout.annotations


def test_what_cannot_be_drawn_is_refused(shop_rules):
    with pytest.raises(bk.BasketryError, match="Pass the baskets"):
        bk.plot.item_frequency(shop_rules)
    with pytest.raises(bk.BasketryError, match=r"write 0\.5"):
        bk.plot.lift_curve(shop_rules, confidence=50)
    with pytest.raises(bk.BasketryError, match="from 1 to 200"):
        bk.plot.heatmap(shop_rules, top=5_000)
