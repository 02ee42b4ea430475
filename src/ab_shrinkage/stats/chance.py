"""How often chance alone spreads a pool's segments as far as they are."""

import numpy as np
from scipy import special

from ab_shrinkage.stats.arrays import Codes, Floats, group_mean, group_sum
from ab_shrinkage.stats.segments import ChanceTerms


def q_p_value(effect: Floats, variance: Floats, pool: Codes, terms: ChanceTerms | None) -> Floats:
    """Give each segment its pool's p-value of Q. It is NaN for a pool of one.

    Q is compared with a scaled chi-square that has the mean and variance of its terms (Satterthwaite, 1946). With
    normal terms that is the usual test.
    """
    terms = terms or ChanceTerms.of_normal(effect.size)
    weight = 1 / variance
    q = group_sum(weight * (effect - group_mean(effect, weight, pool)) ** 2, pool)
    # Fitting the pool's mean uses up the rest of each term.
    kept = 1 - weight / group_sum(weight, pool)
    mean, spread = group_sum(kept * terms.mean, pool), group_sum(kept * terms.variance, pool)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value: Floats = special.chdtrc(2 * mean**2 / spread, 2 * q * mean / spread)
    return p_value
