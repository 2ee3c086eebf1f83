"""Scoring an item by all the links that lead to it, with fitted weights."""

from typing import Self

import numpy as np
import polars as pl

from basketry.analysis.recommending.fitting import SHORTLIST, fit_score, score_space
from basketry.analysis.recommending.index import (
    OfferIndex,
    Ranking,
    exclusive_groups,
    with_best_sellers,
)
from basketry.analysis.recommending.links import CountedLinks
from basketry.analysis.recommending.pair_rules import (
    cells_of,
    judge_pairs,
    measures_of,
)
from basketry.evidence.pairs import pairs_of
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Ids, Sets
from basketry.kernels.recommending.scoring import Limits, ScoreSpace, score_baskets
from basketry.mining.census import census_of
from basketry.mining.thresholds import least_count
from basketry.model.baskets import Baskets
from basketry.model.entries import singletons
from basketry.model.provenance import Provenance
from basketry.model.settings import Settings
from basketry.options.recommending import FITTED, Offering

#: A link on one basket is no evidence, and saving it would reveal what that basket held.
_LEAST_COUNT = 2


class FittedIndex(OfferIndex):
    """Each item's links, and the weights. The offers are the links, then each item by itself."""

    def __init__(
        self,
        links: CountedLinks,
        weights: Floats,
        provenance: Provenance,
        settings: Settings,
        *,
        fallback: bool,
    ) -> None:
        self.links, self.weights, self.fallback = links, weights, fallback
        self.provenance, self.settings, self.labels = provenance, settings, provenance.labels
        self.score, self.n_rules = FITTED, len(links.counts)
        #: The `verdict` of each link, and its `customers`, as far as they have been worked out.
        self.verdicts = pl.DataFrame()
        item_ids = np.arange(len(self.labels), dtype=np.uint32)
        self.offered = np.append(links.targets.item_ids, item_ids)
        self._idle_spaces: list[ScoreSpace] = []
        self._scored = links.for_scoring(provenance)
        self._limits = Limits(
            is_allowed=self.labels.index.flag(settings.consequent),
            groups=exclusive_groups(self.labels, provenance, settings.across),
            needs_reason=not fallback,
        )

    @classmethod
    def fit(cls, baskets: Baskets, options: Offering, job: Job) -> Self:
        """Fit the score to `baskets`. The links have no verdicts until `judge` is called."""
        min_count = least_count(options, n_baskets=len(baskets), default=_LEAST_COUNT)
        settings = Settings.applying(
            options, min_count=min_count, max_size=2, top=None, sort=None, algorithm="links"
        )
        links, weights = fit_score(baskets, min_count, job)
        fallback = options.fallback is not False
        return cls(links, weights, baskets.provenance, settings, fallback=fallback)

    def judge(self, baskets: Baskets, job: Job, antecedents: Ids | None = None) -> None:
        """Give a verdict to each link that can be a reason, or only to those of `antecedents`."""
        links, sources = self.links, self.links.sources
        is_wanted = self._scored.is_reason
        if antecedents is not None:
            is_wanted = is_wanted & np.isin(sources, antecedents)
        pairs = pairs_of(
            sources[is_wanted], links.targets.item_ids[is_wanted], links.counts[is_wanted]
        )
        judged = judge_pairs(Judge(census_of(baskets, job), self.settings.alpha), pairs, job)
        # The links that were not judged all point to one extra row of nulls.
        rows = np.where(is_wanted, np.cumsum(is_wanted) - 1, judged.height)
        self.verdicts = pl.concat([judged, judged.clear(1)]).drop("adjusted_lift")[rows]

    def describe_offers(self) -> pl.DataFrame:
        """Return a row for each offer."""
        links, sources, provenance = self.links, self.links.sources, self.provenance
        antecedents = self.labels.lists(singletons(sources))
        measures = measures_of(cells_of(provenance, sources, links.targets.item_ids, links.counts))
        rules = pl.DataFrame({"antecedent": antecedents, "count": links.counts})
        reasons = with_best_sellers(
            rules.hstack([*measures, *self.verdicts]), provenance.item_counts / provenance.n_baskets
        )
        return reasons.insert_column(0, self.labels.column(self.offered).alias("item"))

    def _search(self, baskets: Sets, places: int) -> Ranking:
        ranking = Ranking.blank(baskets.n_sets, places)
        try:
            used = self._idle_spaces.pop()
        except IndexError:
            used = None
        space = score_space(len(self.labels), baskets, max(SHORTLIST, places), used)
        score_baskets(self._scored, self._limits, self.weights, baskets, space, (*ranking,))
        self._idle_spaces.append(space)
        return ranking
