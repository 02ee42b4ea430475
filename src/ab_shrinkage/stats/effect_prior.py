"""What a metric's tests say about how large its effects are, as weights on a fixed set of normal curves.

The prior is an average of accounts, each weighted by how well it explains the tests. Most accounts are symmetric:
one bell, and a rare wide tail. One is free to take any shape, such as "most do nothing, and some gain 3%".
Arrays here have the axes (curve or account, test).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ab_shrinkage.stats.arrays import Floats, dot, log_total, normalised, total
from ab_shrinkage.stats.mixture import Mixture

_BELLS, _CURVES_AT_ZERO, _CURVES_PER_SIDE = 20, 8, 16
_TAILS_IN_SES = (3.0, 6.0, 14.0)
# How many tests are in the tail, and how likely each of those shares is beforehand.
_TAIL_SHARES, _TAIL_SHARE_CHANCES = np.array([0.003, 0.015, 0.05, 0.15]), np.array([0.4, 0.3, 0.2, 0.1])
# A fixed count, so that the result is a smooth function of the data on every engine.
_STEPS = 100
_TINY = 1e-300


class _Curves(NamedTuple):
    """The bells come first, and then the tails."""

    mean: Floats
    variance: Floats
    # The doubt in a bell's centre, which was estimated.
    centre_variance: Floats
    # What the free account starts from. These add up to three tests.
    pseudo_tests: Floats

    def likelihood(self, effect: Floats, variance: Floats) -> Floats:
        """Return each curve's density, up to a factor for each test."""
        spread = variance + self.variance[:, None]
        return normalised(-0.5 * ((effect - self.mean[:, None]) ** 2 / spread + np.log(spread))) + _TINY


class _Fit(NamedTuple):
    curves: _Curves
    # The symmetric accounts, and the log of how well each explains the tests.
    accounts: Floats
    evidence: Floats
    # The free account's share of each test for each curve, and its odds against all the others.
    shares: Floats
    free_log_odds: float

    @classmethod
    def of(cls, effect: Floats, variance: Floats) -> "_Fit":
        curves = _lay_out_curves(effect, variance)
        likelihood = curves.likelihood(effect, variance)
        accounts, plausibility = _symmetric_accounts(curves, float(np.median(variance)))
        evidence = np.log(accounts @ likelihood).sum(axis=1) + np.log(plausibility)
        shares, free_evidence = _fit_free_account(likelihood, curves.pseudo_tests)
        return cls(curves, accounts, evidence, shares, free_evidence - float(log_total(evidence)))


class Posterior(NamedTuple):
    mixture: Mixture
    # How far each source of doubt in the prior moves each test. One source moves them all at once.
    prior_errors: Floats


@dataclass(frozen=True)
class EffectPrior:
    curves: _Curves
    symmetric_accounts: Floats
    symmetric_weight: Floats
    free_weight: float
    # The tests that each curve holds in the free account, and a square root of the doubt in the logs of those counts.
    counts: Floats
    count_errors: Floats

    @classmethod
    def learn(cls, effect: Floats, variance: Floats, cautious_variance: Floats) -> "EffectPrior":
        fit = _Fit.of(effect, variance)
        # At an uneven split, the noise of a skewed metric is lopsided too. With the cautious variances it is not.
        log_odds = min(fit.free_log_odds, _Fit.of(effect, cautious_variance).free_log_odds)
        free_weight = float(special.expit(log_odds))
        symmetric_weight = (1 - free_weight) * normalised(fit.evidence)
        information = fit.shares @ fit.shares.T + np.diag(fit.curves.pseudo_tests)
        count_errors = np.linalg.inv(np.linalg.cholesky(information))
        return cls(fit.curves, fit.accounts, symmetric_weight, free_weight, fit.shares.sum(axis=1), count_errors)

    def posterior(self, effect: Floats, variance: Floats) -> Posterior:
        curves = self.curves
        likelihood = curves.likelihood(effect, variance)
        factor = curves.variance[:, None] / (curves.variance[:, None] + variance)
        mean = curves.mean[:, None] + factor * (effect - curves.mean[:, None])

        density = self.symmetric_accounts @ likelihood
        free_share = _shares_without_own_count(likelihood, curves.pseudo_tests, self.counts)
        share = likelihood * (self.symmetric_accounts.T @ (self.symmetric_weight[:, None] / density))
        share += self.free_weight * free_share

        expected, free_expected = dot(share, mean), dot(free_share, mean)
        symmetric_expected = self.symmetric_accounts @ (likelihood * mean) / density
        prior_errors = np.vstack(
            [
                np.sqrt(self.symmetric_weight)[:, None] * (symmetric_expected - expected),
                np.sqrt(self.free_weight) * (free_expected - expected),
                np.sqrt(self.free_weight) * self.count_errors @ (free_share * (mean - free_expected)),
                np.sqrt(curves.centre_variance) @ (share * (1 - factor)),
            ]
        )
        # A Mixture has an axis for pools, and here nothing is compared with a pool's mean.
        parts = (share, mean, factor * variance, factor, np.zeros_like(mean))
        return Posterior(Mixture(*(part[:, :, None] for part in parts)), prior_errors)


def _lay_out_curves(effect: Floats, variance: Floats) -> _Curves:
    """Span the data, in the metric's own unit. One wild test gets a tail of its own, and coarsens nothing."""
    small_se, typical_se = np.quantile(np.sqrt(variance), [0.1, 0.5])
    middle = np.median(effect)
    distance = np.abs(effect - middle)

    widest = max(6 * typical_se, 3 * np.quantile(distance, 0.9))
    bell_sd = np.geomspace(0.3 * small_se / effect.size**0.25, widest, _BELLS)
    centre, centre_variance = _robust_centres(effect, variance + bell_sd[:, None] ** 2)
    tail_sd = np.append(np.array(_TAILS_IN_SES) * typical_se, max(distance.max(), 30 * typical_se))

    zero_sd = np.geomspace(0.15 * small_se, widest, _CURVES_AT_ZERO)
    # Half of the pseudo-tests at zero do next to nothing.
    at_zero = (_half_cauchy(zero_sd, typical_se) + (zero_sd == zero_sd.min())) / 2
    size = np.geomspace(small_se, max(8 * typical_se, 2 * np.quantile(np.abs(effect), 0.95)), _CURVES_PER_SIDE)
    size_sd = size * max(0.25, 0.6 * np.log(size[1] / size[0]))
    at_size = _half_cauchy(size, 3 * typical_se)

    families: list[tuple[ArrayLike, ...]] = [
        (centre, bell_sd**2 + centre_variance, centre_variance, 0.46 * _half_cauchy(bell_sd, typical_se)),
        (middle, tail_sd**2, 0, 0.04 / tail_sd.size),
        (0, zero_sd**2, 0, 1.5 * at_zero),
        (size, size_sd**2, 0, 0.5 * at_size),
        (-size, size_sd**2, 0, 0.5 * at_size),
    ]
    return _Curves(*np.hstack([np.broadcast_arrays(*family) for family in families]))


def _robust_centres(effect: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """Return each bell's centre and its variance. A test that is far out does not drag it away."""
    centre = np.full((len(spread), 1), np.median(effect))
    for _ in range(3):
        weight = 1 / (spread * (1 + ((effect - centre) ** 2 / (25 * spread)) ** 2))
        centre = (weight * effect).sum(axis=1, keepdims=True) / weight.sum(axis=1, keepdims=True)
    return centre.ravel(), np.minimum(1 / weight.sum(axis=1), spread.max(axis=1))


def _half_cauchy(sizes: Floats, scale: float) -> Floats:
    """Return the share of a half-Cauchy distribution that is nearest to each of some rising sizes."""
    edges = np.concatenate([[0], np.sqrt(sizes[1:] * sizes[:-1]), [np.inf]])
    return np.diff(np.arctan(edges / scale)) / (np.pi / 2) + 1e-12


def _symmetric_accounts(curves: _Curves, typical_variance: float) -> tuple[Floats, Floats]:
    """Return a row of weights for each bell, tail and share in the tail, and how plausible it is beforehand."""
    bell, tail, share_number = np.indices((_BELLS, len(_TAILS_IN_SES), _TAIL_SHARES.size)).reshape(3, -1)
    share, chance = _TAIL_SHARES[share_number], _TAIL_SHARE_CHANCES[share_number]
    only = np.eye(curves.mean.size)
    farthest = _BELLS + len(_TAILS_IN_SES)
    accounts = (1 - share[:, None]) * only[bell] + share[:, None] * (0.95 * only[_BELLS + tail] + 0.05 * only[farthest])
    # A bell pays for having had its centre fitted, by how closely the tests pin that down.
    cost_of_centre = np.sqrt(curves.centre_variance / (curves.variance + typical_variance))
    plausibility = chance * curves.pseudo_tests[bell]
    return accounts, plausibility / total(plausibility) * cost_of_centre[bell]


def _fit_free_account(likelihood: Floats, pseudo_tests: Floats) -> tuple[Floats, float]:
    """Share each test among the curves by what the other tests hold (CVB0: Asuncion and others, 2009)."""
    tests = likelihood.shape[1]
    shares = likelihood * pseudo_tests[:, None]
    for _ in range(_STEPS):
        shares /= total(shares)
        shares = likelihood * ((pseudo_tests + shares.sum(axis=1))[:, None] - shares)
    density = total(shares) / (total(pseudo_tests) + tests - 1)
    # Predicting each test from all the others flatters a flexible account. This is about what two parameters gain.
    return shares / total(shares), float(np.log(density).sum() - (np.log(tests) - 1))


def _shares_without_own_count(likelihood: Floats, pseudo_tests: Floats, counts: Floats) -> Floats:
    """A lone lucky test must not vouch for itself, so its own share is taken out of the counts."""
    shares = np.zeros_like(likelihood)
    for _ in range(8):
        others = likelihood * (pseudo_tests[:, None] + np.maximum(counts[:, None] - shares, 0))
        shares += 0.7 * (others / total(others) - shares)
    return shares / total(shares)
