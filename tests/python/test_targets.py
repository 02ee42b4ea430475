"""The sources of a target, against dense linear algebra and properties that must always hold."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate

import ab_shrinkage
from ab_shrinkage.stats import heterogeneity, methods, unknown_tau
from ab_shrinkage.stats.targets import shapes

every_method = pytest.mark.parametrize("method", methods.NAMES)
LOCATIONS = ["target_effect", "shrunk_effect", "shrunk_low", "shrunk_high"]
# An effect, its standard error, its pool, its baseline and its units.
segments = st.lists(
    st.tuples(
        st.integers(-5000, 5000).map(lambda value: value / 100),
        st.floats(0.01, 30),
        st.sampled_from("ab"),
        st.floats(1.5, 500),
        st.integers(1, 10**6),
    ),
    min_size=1,
    max_size=20,
).map(lambda rows: [np.array(column) for column in zip(*rows, strict=True)])


def with_everything(given, method, unit=1, rows=slice(None), direction=1):
    effect, se, pool, baseline, units = (column[rows] for column in given)
    position = np.where(given[-1] % 5, direction * np.arange(len(effect)), np.nan)[rows]
    known = {"baseline": abs(unit) * baseline, "position": position, "units": units}
    return ab_shrinkage.shrink(unit * effect, abs(unit) * se, pool, method=method, **known)


@every_method
@given(segments)
def test_results_are_in_range(method, given):
    rows, _ = with_everything(given, method)
    assert rows.drop(columns="prob_above_pool").notna().all(axis=None)
    assert rows.shrinkage_factor.between(0, 1).all()
    assert rows.shrunk_effect.between(rows.shrunk_low, rows.shrunk_high).all()


@every_method
@given(segments)
def test_with_baselines_the_shrunk_effects_add_up_to_about_the_topline(method, given):
    effect, se, _, _, units = given
    rows, pools = ab_shrinkage.shrink(effect, se, baseline=np.arange(len(effect)), units=units, method=method)
    topline = np.average(effect, weights=units)
    assert abs(np.average(rows.shrunk_effect, weights=units) - topline) <= 0.05 * abs(topline) + 1e-6
    assert pools.pooled_effect.item() == pytest.approx(topline, abs=1e-9)
    assert pools.pooled_se.item() == pytest.approx(np.linalg.norm(units * se) / units.sum())


def test_tied_positions_are_no_order():
    tied, _ = ab_shrinkage.shrink(np.arange(8), 1.5, position=np.ones(8))
    assert_allclose(tied[LOCATIONS], ab_shrinkage.shrink(np.arange(8), 1.5).segments[LOCATIONS])


def test_a_rate_near_one_has_little_to_gain():
    retention = np.array([0.6, 0.8, 0.9, 0.98, 0.99])
    effect = 0.2 * retention * (1 - retention)
    rows, _ = ab_shrinkage.shrink(effect, 0.001, baseline=retention, is_rate=True, units=np.ones(5))
    assert_allclose(rows.target_effect, effect, rtol=0.01)


@given(segments)
def test_a_segment_keeps_its_factor_of_the_distance_from_its_target(given):
    rows, _ = with_everything(given, "moments")
    kept = rows.shrinkage_factor * (rows.raw_effect - rows.target_effect)
    assert_allclose(rows.shrunk_effect, rows.target_effect + kept, atol=1e-7)


@every_method
@given(segments, st.sampled_from([3.0, 1e9]))
def test_results_follow_the_unit_and_ignore_the_order_of_rows_and_its_direction(method, given, unit):
    plain, _ = with_everything(given, method)
    moved, _ = with_everything(given, method, unit, rows=slice(None, None, -1), direction=-1)
    assert_allclose(moved[LOCATIONS][::-1] / unit, plain[LOCATIONS], atol=1e-3, rtol=1e-4)


@every_method
@given(segments)
def test_equal_baselines_change_nothing_and_q_ignores_every_target(method, given):
    effect, se, pool, _, units = given
    plain = ab_shrinkage.shrink(effect, se, pool, method=method)
    equal = ab_shrinkage.shrink(effect, se, pool, baseline=np.full(len(effect), 0.3), units=units, method=method)
    assert_allclose(equal.segments.astype(float), plain.segments.astype(float), atol=1e-5)
    assert_allclose(with_everything(given, method).pools.q, plain.pools.q)


@pytest.mark.parametrize("shape", ["line", "curve"])
def test_a_shape_predicts_each_segment_as_the_dense_normal_formulas_do(shape):
    random = np.random.default_rng(0)
    effect, variance = random.normal(0, 2, (2, 7)), random.lognormal(0, 1, (2, 7))
    is_placed, spreads, reach = np.arange(7) < np.array([[7], [5]]), np.array([0.5, 3]), np.array([2.0, 9])
    given = effect, variance, is_placed, spreads
    fit = shapes.line(*given) if shape == "line" else shapes.curve(*given, reach)
    for at, pool in np.ndindex(2, 2):
        place, correlation = np.flatnonzero(is_placed[pool]), np.eye(7)
        line = (place - place.mean()) / place.std()
        among = np.exp(-abs(place[:, None] - place) / reach[pool])
        if shape == "line":
            among = np.outer(line, line) + 0.05 * np.eye(place.size)
        correlation[np.ix_(place, place)] = among
        precision = np.linalg.inv(spreads[at] ** 2 * correlation + np.diag(variance[pool]))
        distance = effect[pool] - precision.sum(0) @ effect[pool] / precision.sum()
        misfit = distance @ precision @ distance + np.log(precision.sum()) - np.linalg.slogdet(precision)[1]
        assert fit.log_likelihood[at, pool] == pytest.approx(-misfit / 2)
        # A line's own constant is the weighted mean, so only its likelihood is comparable.
        if shape == "curve":
            assert_allclose(fit.prediction[at, pool], effect[pool] - precision @ distance / np.diag(precision))
            assert_allclose(fit.doubt[at, pool], 1 / np.diag(precision) - variance[pool])


@pytest.mark.parametrize("size", [2, 8, 400])
def test_the_evidence_for_an_account_equals_a_fine_integral(size):
    random = np.random.default_rng(size)
    variance = random.lognormal(0, 1, (size, 1))
    effect, tau = random.normal(1, np.sqrt(0.5 + variance)), np.append(0, np.geomspace(1e-3, 1e3, 5000))
    height = heterogeneity.restricted_log_likelihood(effect, variance + tau**2)
    exact = height.max() + np.log(integrate.trapezoid(np.exp(height - height.max()) / (1 + tau**2), tau))
    assert unknown_tau.log_evidence(effect, variance, np.ones(1)) == pytest.approx(exact, abs=0.02)


@every_method
def test_exact_percentages_are_their_own_targets(method):
    steps = np.arange(1.0, 9)
    rows, pools = ab_shrinkage.shrink(steps, 0.01, baseline=10 * steps, units=np.ones(8), method=method)
    assert_allclose(rows.target_effect, steps, atol=0.01)
    assert pools.pooled_effect.item() == pytest.approx(4.5)
    assert not rows.is_outlier.any()
    assert_allclose(rows.prob_above_pool, steps > 4.5, atol=0.01)


@every_method
def test_exact_effects_on_a_line_are_kept(method):
    steps = np.arange(1.0, 9)
    rows, pools = ab_shrinkage.shrink(steps, 0.01, position=steps, method=method)
    assert_allclose(rows.shrunk_effect, steps, atol=0.01)
    # A line allows for scatter, so its slope is shrunk a little.
    slope, _ = np.polyfit(steps, rows.target_effect, 1)
    assert 0.98 < slope < 1
    assert pools.pooled_effect.item() == pytest.approx(4.5)
    assert not rows.is_outlier.any()
    assert_allclose(rows.prob_above_pool, steps > 4.5, atol=0.01)


def test_a_break_is_an_outlier_and_a_high_baseline_is_not():
    place = np.arange(12)
    broken, _ = ab_shrinkage.shrink(0.3 * place - 9 * (place == 5), 1, position=place)
    assert list(np.flatnonzero(broken.is_outlier)) == [5]
    baseline = 1.8**place
    assert ab_shrinkage.shrink(0.1 * baseline, 1).segments.is_outlier.any()
    assert not ab_shrinkage.shrink(0.1 * baseline, 1, baseline=baseline).segments.is_outlier.any()


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"baseline": [1, -1]}, "baseline is -1.0 at position 1, and must lie between 0 and"),
        ({"baseline": [np.nan, 1]}, "baseline is nan at position 0"),
        ({"baseline": [0.5, 50], "is_rate": True}, "must lie between 0 and 1. Mend"),
        ({"units": [5, 0]}, "units is 0.0 at position 1"),
        ({"position": [1, 2, 3]}, "Give one value for each"),
        ({"position": ["low", "high"]}, "position holds something that is not a number"),
    ],
)
def test_bad_baselines_and_positions_name_their_cause(known, message):
    with pytest.raises(ValueError, match=message):
        ab_shrinkage.shrink([1, 2], [1, 1], **known)
