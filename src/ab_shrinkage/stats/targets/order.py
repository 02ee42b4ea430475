"""What its neighbours predict for each segment of an ordered dimension.

A pool's true effects may be equal, be unrelated, or take a shape along the order. The data weigh these accounts, each
over a few sizes of spread. Equal and unrelated effects are the method's job, so they shift nothing.
"""

from typing import NamedTuple

import numpy as np

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes, group_sum, log_total
from ab_shrinkage.stats.heterogeneity import cochran, restricted_log_likelihood
from ab_shrinkage.stats.methods.moments import between_variance
from ab_shrinkage.stats.segments import Segments, batches, in_threads
from ab_shrinkage.stats.targets import choice, shapes
from ab_shrinkage.stats.targets.target import Target

_FEWEST_POSITIONS = 3
# Of equal effects, unrelated ones, and then the shapes: a line, a curve that wanders fast, and one that wanders slowly.
_PRIOR = np.array([0.7, 0.12, 0.07, 0.04, 0.07])[:, None]
_SHAPES = 3
# As multiples of the spread that the pool shows.
_SPREADS = np.geomspace(0.35, 2.8, 4)
# No segment's variance counts as less than this part of that spread's, or its neighbours' weight would round away.
_LEAST_VARIANCE = 1e-6


class _Accounts(NamedTuple):
    """`log_evidence` is by account and pool. The others are by shape and segment."""

    log_evidence: Floats
    shift: Floats
    # The doubt plus the squared shift, which can be averaged over accounts.
    square: Floats


def with_neighbours(target: Target, segments: Segments, *, learns: bool) -> Target:
    if segments.position is None:
        return target
    position = _without_ties(segments.position, segments.pool)
    is_placed = ~np.isnan(position)
    rows = np.flatnonzero(group_sum(is_placed.astype(float), segments.pool) >= _FEWEST_POSITIONS)
    if not rows.size:
        return target
    # Segments with no position sort last.
    rows = rows[np.lexsort((position[rows], segments.pool[rows]))]
    left = target.residuals(segments)
    pool = dense_codes(segments.pool[rows])
    accounts = _all_accounts(left.effect[rows], left.variance[rows], is_placed[rows], pool)

    family, teaches = segments.family()[rows], segments.trusted[rows] & learns
    _equal, _unrelated, *of_shapes = choice.probabilities(accounts.log_evidence, _PRIOR, pool, family, teaches)
    by_shape = np.array(of_shapes)
    shift, square = (by_shape * accounts.shift).sum(axis=0), (by_shape * accounts.square).sum(axis=0)
    return target.shifted(rows, shift, doubt=np.maximum(square - shift**2, 0))


def _without_ties(position: Floats, pool: Codes) -> Floats:
    """Segments that share a position have no order among them, and so no place."""
    rows = np.flatnonzero(~np.isnan(position))
    place = dense_codes(pool[rows], np.unique(position[rows], return_inverse=True)[1])
    untied = position.copy()
    untied[rows[np.bincount(place)[place] > 1]] = np.nan
    return untied


def _all_accounts(effect: Floats, variance: Floats, is_placed: Flags, pool: Codes) -> _Accounts:
    def of_batch(rows: Codes) -> tuple[Codes, _Accounts]:
        return rows, _accounts(effect[rows], variance[rows], is_placed[rows])

    found = _Accounts(np.zeros((len(_PRIOR), pool.max() + 1)), *np.zeros((2, _SHAPES, pool.size)))
    for rows, batch in in_threads(of_batch, batches(pool)):
        found.log_evidence[:, pool[rows[0]]] = batch.log_evidence
        found.shift[:, rows.T], found.square[:, rows.T] = batch.shift, batch.square
    return found


def _accounts(effect: Floats, variance: Floats, is_placed: Flags) -> _Accounts:
    """Weigh every account of a batch, which has the shape (segments, pools)."""
    tau2, typical_variance = between_variance(effect, variance), np.median(variance, axis=0)
    mean, _, _ = cochran(effect, variance + tau2)
    # Even a pool that shows no spread may hide about this much.
    unit = np.sqrt(tau2 + typical_variance / np.sqrt(len(effect)))
    effect, variance = (effect - mean) / unit, np.maximum(variance / unit**2, _LEAST_VARIANCE)
    # Half-Cauchy, on a grid that is even in the log.
    spread_prior = _SPREADS[:, None] / (1 + np.outer(_SPREADS, unit) ** 2 / typical_variance)
    log_prior = np.log(spread_prior / spread_prior.sum(axis=0))

    equal = restricted_log_likelihood(effect, variance)
    unrelated = restricted_log_likelihood(effect[:, None], variance[:, None] + _SPREADS[:, None] ** 2)
    log_evidence, shift, square = [equal, log_total(unrelated + log_prior)], [], []
    for fit in _fits(effect.T.copy(), variance.T.copy(), is_placed.T.copy()):
        evidence = log_total(fit.log_likelihood + log_prior)
        weight = np.exp(fit.log_likelihood + log_prior - evidence)
        log_evidence.append(evidence)
        shift.append(np.einsum("sp,spk->pk", weight * unit, fit.prediction))
        square.append(np.einsum("sp,spk->pk", weight * unit**2, fit.doubt + fit.prediction**2))
    return _Accounts(np.array(log_evidence), np.array(shift), np.array(square))


def _fits(effect: Floats, variance: Floats, is_placed: Flags) -> list[shapes.Fit]:
    length = is_placed.sum(axis=1)
    return [
        shapes.line(effect, variance, is_placed, _SPREADS),
        shapes.curve(effect, variance, is_placed, _SPREADS, reach=np.sqrt(length)),
        shapes.curve(effect, variance, is_placed, _SPREADS, reach=2.0 * length),
    ]
