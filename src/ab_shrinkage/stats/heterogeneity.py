"""How much the segments of a pool differ. Arrays are batches of shape (segments, pools)."""

import numpy as np
from scipy import special

from ab_shrinkage.stats.arrays import Flags, Floats, dot, total
from ab_shrinkage.stats.roots import solve


def cochran(effect: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the precision-weighted mean, the total weight, and Cochran's Q."""
    weight = 1 / variance
    total_weight = total(weight)
    mean = dot(weight, effect) / total_weight
    # Centre first: expanding the square cancels digits.
    residual = effect - mean
    residual *= residual
    return mean, total_weight, dot(weight, residual)


def q_per_tau2(variance: Floats) -> Floats:
    """Return W - sum(w^2)/W, by which the expected Q grows with each unit of tau^2."""
    weight = 1 / variance
    total_weight = total(weight)
    growth = total_weight - dot(weight, weight) / total_weight
    # Where one segment holds nearly all the weight the difference cancels, so sum over pairs there.
    lopsided = growth < 1e-5 * total_weight
    if lopsided.any():
        weight = weight[:, lopsided]
        growth[lopsided] = 2 * dot(weight[1:], weight[:-1].cumsum(axis=0)) / total_weight[lopsided]
    return growth


def i_squared(variance: Floats, tau2: Floats) -> Floats:
    """Return the share of the spread that is real (Higgins and Thompson, 2002)."""
    return tau2 / (tau2 + (len(variance) - 1) / q_per_tau2(variance))


def restricted_log_likelihood(effect: Floats, variance: Floats) -> Floats:
    """Return the log likelihood with the mean integrated out. `variance` includes tau^2."""
    _, total_weight, q = cochran(effect, variance)
    return -(total(np.log(variance)) + np.log(total_weight) + q) / 2


def tau2_where_q_is(target: float, effect: Floats, variance: Floats) -> Floats:
    """Solve Q(tau^2) = target. The answer is zero where Q is at most the target to begin with."""

    def gap(tau2: Floats, effect: Floats, variance: Floats) -> tuple[Floats, Floats]:
        variance = variance + tau2
        mean, _, q = cochran(effect, variance)
        pull = (effect - mean) / variance
        # 1/Q is nearly straight in tau^2, which suits Newton's method.
        return 1 / target - 1 / q, -dot(pull, pull) / q**2

    tau2 = np.zeros(effect.shape[1])
    above = cochran(effect, variance)[2] > target
    effect, variance = effect.compress(above, axis=1), variance.compress(above, axis=1)
    ceiling = effect.var(axis=0) * len(effect) / target
    tau2[above] = solve(
        gap, (effect, variance), low=tau2[above], high=ceiling, start=tau2[above], scale=variance.min(axis=0)
    )
    return tau2


def tau_interval(effect: Floats, variance: Floats, confidence: float) -> tuple[Floats, Floats]:
    """Return the Q-profile interval of tau (Viechtbauer, 2007)."""
    low, high = (
        np.sqrt(tau2_where_q_is(float(special.chdtri(len(effect) - 1, tail)), effect, variance))
        for tail in ((1 - confidence) / 2, (1 + confidence) / 2)
    )
    return low, high


def outliers(effect: Floats, variance: Floats, confidence: float) -> Flags:
    """Flag segments that the rest of their pool does not predict, with a Bonferroni correction."""
    size = len(effect)
    flagged = np.zeros(effect.shape, bool)
    if size < 3:
        return flagged
    weight = 1 / variance
    residual = effect - np.median(effect, axis=0)
    others_weight = _sum_of_others(weight)
    others_mean = _sum_of_others(weight * residual) / others_weight
    others_q = _sum_of_others(weight * residual**2) - others_weight * others_mean**2
    concentration = _sum_of_others(weight**2) / others_weight**2
    # Tau comes from the others too, or a broken segment would hide itself.
    between_per_q = (1 + concentration) / (others_weight * np.maximum(1 - concentration, 1e-12))
    within = variance + 1 / others_weight
    between = np.maximum(others_q - (size - 2), 0) * between_per_q
    # Even an estimate of zero is uncertain, by about one SD of Q. Ignoring that raises false flags.
    doubt = np.sqrt(2 * (size - 2)) * between_per_q
    score = np.abs(residual - others_mean) / np.sqrt(within + between + doubt / 3)

    tail = (1 - confidence) / 2 / size
    suspect = score > -special.ndtri(tail)
    # Satterthwaite: only tau's share of the variance is estimated.
    df = (np.maximum(1 / concentration - 1, 1) * (1 + within / (between + doubt)) ** 2)[suspect]
    flagged[suspect] = special.stdtr(df, -score[suspect]) < tail
    return flagged


def _sum_of_others(values: Floats) -> Floats:
    # Not the total less the value: that cancels for the very segment that dominates.
    others = np.zeros_like(values)
    others[1:] = values[:-1].cumsum(axis=0)
    others[:-1] += values[:0:-1].cumsum(axis=0)[::-1]
    return others
