"""Fitting the weights of the score, on baskets that its links were not counted in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basketry.analysis.recommending.holdout import Cases, fixed_order, hide_items
from basketry.analysis.recommending.links import STAGE, CountedLinks, LinkFinder
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats, Longs, Sets
from basketry.kernels.recommending.links import MAX_LINKS
from basketry.kernels.recommending.scoring import (
    N_FEATURES,
    N_SUMS,
    Limits,
    Links,
    ScoreSpace,
    describe_candidates,
)
from basketry.kernels.recommending.shortlist import Shortlist, Singles
from basketry.model.baskets import Baskets
from basketry.model.entries import slice_sets
from basketry.randomness import draw_below, stream

#: The items that are scored for a basket, unless more are asked for.
SHORTLIST = 40
#: So many held-out baskets are enough to fit the weights. Small data is held out in five folds.
_N_HELD_OUT, _N_FOLDS = 4000, 5
_CASES_PER_TASK = 512

#: The mean of the weights' prior. It scores an item by the strength of its links and its sales.
_PRIOR = np.zeros((2, N_FEATURES))
_PRIOR[0, 1], _PRIOR[0, N_SUMS] = 0.4, 0.3
_PRIOR_PRECISION = 3.0
_MOST_STEPS, _SHORTEST_STEP = 25, 1 / 64
#: A step that gains less log-likelihood than this is the last.
_NEGLIGIBLE = 1.0


class Examples(NamedTuple):
    """Held-out baskets whose hidden item was shortlisted."""

    #: By basket, feature and place on the shortlist: the feature minus that of the hidden item.
    features: Singles
    #: By basket and place: 0, or minus infinity where the shortlist was not full.
    padding: Singles
    log_sizes: Floats


def fit_score(baskets: Baskets, min_count: int, job: Job) -> tuple[CountedLinks, Floats]:
    """Return the links of all the baskets, and the weights that suited the held-out ones."""
    finder = job.run(lambda: LinkFinder(baskets, min_count, job), STAGE)
    copies, examples = baskets.copies, []
    for held, cases in _folds(baskets):
        links = finder.find(copies - held).for_scoring(baskets.provenance)
        examples += _examples(links, cases, job)
    return finder.find(copies), fit_weights(examples, job)


def score_space(
    n_items: int, baskets: Sets, n_listed: int, used: ScoreSpace | None = None
) -> ScoreSpace:
    """Return the memory that one thread needs to score `baskets`.

    The parts that are as long as the catalogue are taken from a `used` space, if there is one.
    """
    n_met = min(n_items, MAX_LINKS * int(baskets.sizes.max(initial=0)))
    return ScoreSpace(
        slots=used.slots if used else np.zeros(n_items, np.int32),
        is_group_held=used.is_group_held if used else np.zeros(n_items, np.bool_),
        met=np.empty(n_met, np.uint32),
        sums=np.empty((n_met, N_SUMS), np.float32),
        has_reason=np.empty(n_met, np.bool_),
        shortlist=Shortlist.of_length(n_listed),
        features=np.empty((n_listed, N_FEATURES), np.float32),
        weights=np.empty(N_FEATURES),
    )


def _folds(baskets: Baskets) -> Iterator[tuple[Longs, Cases]]:
    """Yield each fold: how many baskets of each row it holds out, and their hidden items."""
    random, order = stream(0, "folds"), fixed_order(baskets)
    ends = np.cumsum((baskets.copies * (baskets.rows.sizes > 1))[order])
    n_usable = int(ends[-1]) if len(ends) else 0
    fold_size = min(_N_HELD_OUT, n_usable // _N_FOLDS)
    n_folds = min(_N_FOLDS, round(_N_HELD_OUT / fold_size)) if fold_size else 0
    # A stratified sample: one basket from each of equal runs, so that none is drawn twice.
    n_drawn = n_folds * fold_size
    edges = np.arange(n_drawn + 1) * n_usable // max(1, n_drawn)
    drawn = edges[:-1] + draw_below(random, np.diff(edges), n_drawn)
    rows = order[np.searchsorted(ends, drawn, side="right")]
    for fold in range(n_folds):
        held = rows[fold::n_folds]
        yield np.bincount(held, minlength=len(order)), hide_items(baskets, held, random)


def _examples(links: Links, cases: Cases, job: Job) -> list[Examples]:
    n_items = len(links.traits)
    # Any item that a basket lacks may be a candidate.
    limits = Limits(np.ones(n_items, np.bool_), np.arange(n_items, dtype=np.uint32), False)

    def describe(part: slice) -> Examples:
        shown, hidden = slice_sets(cases.shown, part), cases.hidden[part]
        listed = np.full((len(hidden), SHORTLIST), -1, np.int32)
        features = np.zeros((len(hidden), N_FEATURES, SHORTLIST), np.float32)
        space = score_space(n_items, shown, SHORTLIST)
        describe_candidates(links, limits, shown, space, listed, features)
        rows, places = np.nonzero(listed == hidden[:, None])
        return Examples(
            features[rows] - features[rows, :, places][:, :, None],
            np.where(listed[rows] < 0, -np.inf, 0).astype(np.float32),
            np.log(shown.sizes[rows]),
        )

    return job.map(describe, spans(len(cases.hidden), _CASES_PER_TASK), STAGE)


def fit_weights(examples: list[Examples], job: Job) -> Floats:
    """Return the weights under which a softmax best picks the hidden items, by Newton's method."""

    def assess(weights: Floats) -> tuple[float, Floats, Floats]:
        gap = (weights - _PRIOR).ravel()
        prior = (gap @ gap / 2, gap, np.eye(gap.size))
        terms = job.map(lambda some: _derivatives(some, weights), examples, STAGE)
        loss, slope, curvature = (
            sum(parts, _PRIOR_PRECISION * first)
            for first, *parts in zip(prior, *terms, strict=True)
        )
        return loss, slope, curvature

    weights = _PRIOR.copy()
    loss, slope, curvature = assess(weights)
    for _ in range(_MOST_STEPS):
        step, length = np.linalg.solve(curvature, slope).reshape(weights.shape), 1.0
        if slope @ step.ravel() / 2 < _NEGLIGIBLE:
            return weights - step
        while (tried := assess(weights - length * step))[0] > loss:
            length /= 2
            if length < _SHORTEST_STEP:
                return weights
        weights, (loss, slope, curvature) = weights - length * step, tried
    return weights


def _derivatives(examples: Examples, weights: Floats) -> tuple[float, Floats, Floats]:
    """Return the negative log-likelihood, with its gradient and its Hessian."""
    features, padding, log_sizes = examples
    basis = np.stack([np.ones_like(log_sizes), log_sizes], axis=1)
    scores = ((basis @ weights).astype(np.float32)[:, None, :] @ features)[:, 0] + padding
    best = scores.max(axis=1, keepdims=True)
    chances = np.exp(scores - best)
    totals = chances.sum(axis=1, keepdims=True)
    weighted = features * (chances / totals)[:, None, :]
    means = (features @ (chances / totals)[:, :, None])[:, :, 0]
    covariances = weighted @ features.transpose(0, 2, 1) - means[:, :, None] * means[:, None, :]
    pairs = (basis[:, :, None] * basis[:, None, :]).reshape(-1, 4)
    blocks = (pairs.T @ covariances.reshape(-1, N_FEATURES**2)).reshape(2, 2, N_FEATURES, -1)
    hessian = blocks.transpose(0, 2, 1, 3).reshape(weights.size, weights.size)
    return float((best + np.log(totals)).sum(dtype=np.float64)), (basis.T @ means).ravel(), hessian
