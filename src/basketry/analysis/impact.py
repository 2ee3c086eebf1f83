"""What delisting one item would touch: its own sales, its buyers' other choices, and its links."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.analysis.impact_tables import VERDICT, weigh_items
from basketry.evidence.subrules import only_items
from basketry.jobs import Job, start_job
from basketry.kernels.tree import RuleNodes
from basketry.kernels.verdicts import CONFIRMED
from basketry.measures.catalogue import MEASURES
from basketry.mining.backend import Backend, LocalBackend
from basketry.mining.frequent import plan_search
from basketry.mining.rules.apart import find_apart
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.selection import select_rules
from basketry.mining.rules.table import rule_table
from basketry.mining.rules.value import expected_counts, value_notes, with_value
from basketry.model.impact import Impact
from basketry.model.results import Rules
from basketry.options.analysis import ImpactOptions
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.mining import APART, BELIEVED, VALUE, RuleOptions
from basketry.reading import as_baskets
from basketry.wording.money import no_amounts


@takes(ImpactOptions)
def impact(baskets: BasketsLike, options: ImpactOptions) -> Impact:
    """Report an item's sales, where its buyers would switch, and which other sales it exposes.

    The table lists the items that its buyers would switch to, every item that has a lift above 1
    with it, the confirmed rules that lead to it from up to `max_antecedent` items, and the items
    that are bought apart from it.

    >>> baskets = [["gin", "tonic"]] * 30 + [["tonic"]] * 10 + [["map"]] * 60
    >>> impact(baskets, "gin").exposed.select("consequent", "excess", "verdict").rows()
    [(['tonic'], 18.0, 'confirmed')]
    """
    with start_job(options.threads, options.progress) as job:
        backend = LocalBackend(as_baskets(baskets, job))
        labels = backend.provenance.labels
        item_id = int(labels.index.find([options.of], patterns=False)[0])
        rules, item = _find_links(backend, item_id, options, job), labels.names[item_id]
        tables = weigh_items(backend.baskets, rules, job, items=[item], top=options.top)
    return tables.of(item)


def _find_links(backend: Backend, item_id: int, options: ImpactOptions, job: Job) -> Rules:
    """Return the rules that lead to the item, those from it, and those of its pairs apart."""
    if options.sort == VALUE and not backend.has_revenue:
        raise no_amounts()
    labels, judge = backend.provenance.labels, backend.judge(options.alpha, job)
    mining = RuleOptions.sharing(options, top=None, sort=None, consequent=labels.names[item_id])
    found, settings, _, notes = select_rules(backend, mining, job)
    assert found.judgement is not None
    is_pair = np.diff(found.lattice.offsets).take(found.nodes.antecedent) == 1
    inward = found.take(np.flatnonzero(is_pair | (found.judgement.codes == CONFIRMED)), job)
    outward = _from_item(found.take(np.flatnonzero(is_pair), job), item_id)
    search = plan_search(backend, mining, job)[0]._replace(min_count=0)
    apart = _from_item(find_apart(backend, judge, search, target=item_id)[0], item_id)

    def tabulate(rules: CountedRules, *, are_apart: bool) -> pl.DataFrame:
        rules = rules.ranked(options.sort, None, job, worst_first=are_apart)
        table = rule_table(rules, labels, job, [options.sort] if options.sort in MEASURES else [])
        excess = (table["count"] - expected_counts(rules, judge, job)).alias("excess")
        verdict = pl.lit(APART) if are_apart else pl.col("verdict").cast(pl.String)
        table.insert_column(table.get_column_index("expected") + 1, excess)
        return table.with_columns(verdict=verdict.cast(VERDICT))

    parts = [with_value(rules, backend, options.alpha, job) for rules in (inward, outward, apart)]
    tables = [tabulate(rules, are_apart=rules is parts[-1]) for rules in parts]
    table = pl.concat(tables, how="diagonal")
    believed = table.filter(pl.col("verdict").is_in(BELIEVED))
    return Rules(
        table=table,
        settings=replace(settings, consequent=(), sort=options.sort, top=options.top),
        provenance=backend.provenance,
        notes=(*notes, *value_notes(believed, parts, backend)),
    )


def _from_item(pairs: CountedRules, item_id: int) -> CountedRules:
    """Write each pair as the rule from this item to the other."""
    whole, left, right = pairs.nodes
    first = np.where(only_items(pairs.lattice, left) == item_id, left, right)
    return replace(pairs, nodes=RuleNodes(whole, first, left + right - first))
