"""The statistics, against published figures, brute force, and properties that must always hold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from support.project import public_data

import ab_shrinkage
from ab_shrinkage.stats import design_errors, methods, thin
from ab_shrinkage.stats.arms import Arms

every_method = pytest.mark.parametrize("method", methods.NAMES)
segments = st.lists(
    st.tuples(st.integers(-5000, 5000).map(lambda value: value / 100), st.floats(0.01, 30), st.sampled_from("abc")),
    min_size=1,
    max_size=25,
).map(lambda rows: [np.array(column) for column in zip(*rows, strict=True)])
LOCATIONS = ["shrunk_effect", "shrunk_low", "shrunk_high"]


@every_method
@given(segments)
def test_results_are_in_range(method, given):
    rows = ab_shrinkage.shrink(*given, method=method).segments
    assert rows.shrinkage_factor.between(0, 1).all()
    assert rows.prob_positive.between(0, 1).all()
    assert rows.shrunk_effect.between(rows.shrunk_low, rows.shrunk_high).all()
    assert rows.shrunk_effect.between(
        given[0].min() - 0.1 * given[1].max(), given[0].max() + 0.1 * given[1].max()
    ).all()


@every_method
@given(segments, st.sampled_from([1e-9, 3.0, 1e9]))
def test_results_follow_the_unit_and_ignore_the_order(method, given, unit):
    effect, se, pool = given
    plain = ab_shrinkage.shrink(effect, se, pool, method=method).segments
    moved = ab_shrinkage.shrink(unit * (7 + effect[::-1]), unit * se[::-1], pool[::-1], method=method).segments
    assert_allclose(moved[LOCATIONS][::-1] / unit - 7, plain[LOCATIONS], atol=1e-5)


@given(segments.filter(lambda given: len(given[0]) > 1))
def test_reml_finds_the_global_maximum(given):
    effect, se, _ = given
    [ours] = ab_shrinkage.fit_pools([effect], [se], method="reml").tau2
    weight = 1 / (se**2 + np.r_[ours, 0, np.geomspace(1e-6, 1e5, 3000)][:, None])
    mean = (weight @ effect / weight.sum(1))[:, None]
    height = np.log(weight).sum(1) - np.log(weight.sum(1)) - (weight * (effect - mean) ** 2).sum(1)
    assert height[0] >= height.max() - 1e-7


@every_method
def test_fit_pools_agrees_with_shrink(method):
    random = np.random.default_rng(0)
    effect, se = random.normal(0, 2, (4000, 10)), random.lognormal(0, 0.5, (4000, 10))
    pools = ab_shrinkage.shrink(effect.ravel(), se.ravel(), np.arange(4000).repeat(10), method=method).pools
    assert_allclose(
        ab_shrinkage.fit_pools(effect, se, method=method), pools[["pooled_effect", "pooled_se", "tau2"]].T, atol=1e-9
    )


@pytest.mark.parametrize("size", [3, 8, 300])
def test_intervals_and_probabilities_match_a_fine_grid(size):
    random = np.random.default_rng(size)
    se = random.lognormal(0, 0.5, size)
    effect = random.normal(0.5, np.hypot(1, se))
    tau = np.geomspace(1e-3, 600, 4000)[:, None] * np.median(se)
    weight = 1 / (se**2 + tau**2)
    total = weight.sum(1, keepdims=True)
    mean = (weight @ effect)[:, None] / total
    height = (np.log(weight) - weight * (effect - mean) ** 2).sum(1, keepdims=True) / 2 - np.log(total) / 2
    mass = np.exp(height - height.max()) * tau * tau / np.hypot(tau, 0.3 * np.median(se))
    factor = tau**2 * weight
    posterior = stats.norm(mean + factor * (effect - mean), np.sqrt(factor * se**2 + (1 - factor) ** 2 / total))
    above = stats.norm.sf(0, factor * (effect - mean), np.sqrt(factor * se**2 + factor**2 / total))
    rows = ab_shrinkage.shrink(effect, se).segments
    for ours, exact in [
        (0.025, posterior.cdf(rows.shrunk_low)),
        (0.025, posterior.sf(rows.shrunk_high)),
        (rows.prob_positive, posterior.sf(0)),
        (rows.prob_above_pool, above),
    ]:
        assert_allclose((mass * exact).sum(0) / mass.sum(), ours, atol=1e-3)


@pytest.mark.parametrize(("size", "tau"), [(3, 0), (8, 1), (30, 0), (30, 3)])
def test_outliers_are_rare_where_nothing_is_broken(size, tau):
    random = np.random.default_rng(1)
    se, pool = random.lognormal(0, 0.5, 2000 * size), np.arange(2000).repeat(size)
    rows = ab_shrinkage.shrink(random.normal(0, np.hypot(tau, se)), se, pool).segments
    assert rows.is_outlier.groupby(pool).any().mean() <= 0.07


def test_one_broken_segment_is_an_outlier():
    effect = np.append(np.random.default_rng(2).normal(0, 1, 30), -7)
    assert list(np.flatnonzero(ab_shrinkage.shrink(effect, 1).segments.is_outlier)) == [30]


def test_james_stein_on_efron_and_morris():
    batters = public_data("efron_morris.csv")
    seen, truth = (
        45**0.5 * np.arcsin(2 * hits / tries - 1)
        for hits, tries in [(batters.hits, 45), (batters.remainder_hits, batters.remainder_at_bats)]
    )
    shrunk = ab_shrinkage.james_stein(seen, 1)
    assert np.ptp(shrunk) / np.ptp(seen) == pytest.approx(0.209, abs=5e-4)
    assert_allclose([((seen - truth) ** 2).sum(), ((shrunk - truth) ** 2).sum()], [17.56, 5.01], atol=5e-3)
    assert (abs(shrunk - truth) < abs(seen - truth)).sum() == 15
    assert (np.sin(shrunk[0] / 45**0.5) + 1) / 2 == pytest.approx(0.290, abs=5e-4)


def test_type_m_on_gelman_and_carlins_example():
    draws = np.random.default_rng(3).normal(2, 8.1, 2_000_000)
    type_m = design_errors.type_m_ratio(np.array([2.0]), np.array([8.1]), 0.95)
    assert type_m == pytest.approx(abs(draws[abs(draws) > 1.96 * 8.1]).mean() / 2, rel=0.005)


def model_of(size, mean, variance, relative=False):
    size, mean, variance = (np.array(values, float).T for values in (size, mean, variance))
    effect = np.log(mean[1] / mean[0]) if relative else mean[1] - mean[0]
    se = np.sqrt((variance / size / (mean**2 if relative else 1)).sum(0))
    pool = np.zeros(se.size, int)
    arms, is_relative = Arms.of(size, mean, variance), np.full(se.size, relative)
    modelled = thin.model_estimates(effect, se, arms, pool, is_relative, is_rate=np.zeros(se.size, bool))
    return effect, se, modelled.effect, modelled.se


def test_a_small_segment_of_big_spenders_does_not_borrow_a_small_variance():
    _, se, _, model_se = model_of([[1e6, 1e6], [40, 40]], [[1, 1], [500, 600]], [[100, 100], [1e6, 1e6]])
    assert model_se[0] == se[0]
    assert model_se[1] > se[1] / 2


def test_large_segments_of_a_signed_metric_keep_their_own_variance():
    _, se, _, model_se = model_of([[5000, 5000]] * 3, [[0.01, -0.02], [0, 0.01], [0.02, 0]], [[1, 4], [9, 9], [1, 1]])
    assert_allclose(model_se, se)


def test_one_surge_does_not_turn_the_other_thin_segments_into_collapses():
    rates = np.array([[3, 2], [2, 3], [1, 150], [4, 3], [1, 2]]) / 20_000
    effect, se, model_effect, _ = model_of([[2e4, 2e4]] * 5, rates, rates * (1 - rates), relative=True)
    assert (np.abs(model_effect - effect) <= se).all()


def test_a_collapse_keeps_its_raw_ratio():
    rates = np.array([[0.1, 0.1], [0.1, 0.1], [0.1, 0.001]])
    effect, _, model_effect, _ = model_of([[1e4, 1e4]] * 3, rates, rates * (1 - rates), relative=True)
    assert_allclose(model_effect, effect)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ab_shrinkage.shrink([1, np.nan], [1, 1]), "effect is nan at position 1"),
        (lambda: ab_shrinkage.shrink([1, 2], [1, 0]), "standard_error is 0.0 at position 1"),
        (lambda: ab_shrinkage.shrink([1, 2], [1, 1, 1]), "one shape"),
        (lambda: ab_shrinkage.shrink([1, 2], [1, 1], ["a", None]), "pool is missing at position 1"),
        (lambda: ab_shrinkage.shrink([1, 2], [1, 1], method="dl"), "Choose one of: moments"),
        (lambda: ab_shrinkage.shrink([1, 2], [1, 1], confidence=95), "such as 0.95"),
        (lambda: ab_shrinkage.shrink(np.zeros(10_001), 1), "the limit is 10,000"),
        (lambda: ab_shrinkage.shrink(np.ma.array([1, 99], mask=[0, 1]), 1), "effect has masked values"),
        (lambda: ab_shrinkage.shrink([1, 2], 1, np.ma.array([0, 0], mask=[0, 1])), "pool has masked values"),
        (lambda: ab_shrinkage.fit_pools([np.ma.array([1, 99], mask=[0, 1])], 1), "effect has masked values"),
        (lambda: ab_shrinkage.shrink(pd.Series([1, 2]), pd.Series([1, 1], [1, 2])), "different indexes"),
        (lambda: ab_shrinkage.shrink(pd.Series(1, [0, 0, 1]), pd.Series(1, [1, 0, 0])), "different indexes"),
        (lambda: ab_shrinkage.shrink([1, 2], pd.Series([1, 2]), pd.Series([0, 0], [1, 0])), "different indexes"),
        (lambda: ab_shrinkage.shrink(pd.Series([1, None], dtype="Int64"), 1), "effect is nan at position 1"),
        (lambda: ab_shrinkage.fit_pools([[1]], [[1]]), "two or more segments"),
        (lambda: ab_shrinkage.james_stein([1, 2, 3], 1), "4 or more"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@given(st.lists(st.permutations(range(6)), min_size=5, max_size=5))
def test_series_are_matched_by_index(orders):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        random.uniform(0.5, 9, (6, 5)), list("uvwxyz"), ["effect", "standard_error", "baseline", "position", "units"]
    )
    frame["pool"] = list("aaabbb")
    shuffled = {name: frame[name].iloc[order] for name, order in zip(frame.columns.drop("effect"), orders, strict=True)}
    expected = ab_shrinkage.shrink(**frame).segments
    pd.testing.assert_frame_equal(ab_shrinkage.shrink(frame.effect, **shuffled).segments, expected)
    assert_allclose(
        ab_shrinkage.james_stein(frame.effect, shuffled["standard_error"]),
        ab_shrinkage.james_stein(frame.effect, frame.standard_error),
    )


def test_frames_are_matched_by_both_axes():
    effect, se = (pd.DataFrame(values) for values in np.random.default_rng(0).uniform(0.5, 9, (2, 3, 4)))
    assert_allclose(ab_shrinkage.fit_pools(effect, se.iloc[::-1, ::-1]), ab_shrinkage.fit_pools(effect, se))
    pools, reversed_pools = ([row for _, row in frame.iterrows()] for frame in (effect, se.iloc[:, ::-1]))
    assert_allclose(ab_shrinkage.fit_pools(pools, reversed_pools), ab_shrinkage.fit_pools(effect, se))


def test_an_index_with_its_levels_swapped_is_refused():
    effect = pd.Series([1, 2, 3, 4], pd.MultiIndex.from_product([[0, 1], [0, 1]], names=["test", "segment"]))
    with pytest.raises(ValueError, match="different indexes"):
        ab_shrinkage.shrink(effect, effect.swaplevel().sort_index())


def test_no_segments_give_empty_frames():
    assert [len(frame) for frame in ab_shrinkage.shrink([], [])] == [0, 0]
