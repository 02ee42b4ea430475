"""The accuracy that the docs promise, against simulated truth."""

import numpy as np
import pytest
from support import decisions, ramps, readings, rests, simulations, targets, thin

pytestmark = pytest.mark.accuracy


@pytest.fixture
def simulate(project):
    return lambda simulation, **options: simulation(project, np.random.default_rng(0), **options)


def test_default_intervals_cover_and_are_no_wider_than_raw(simulate):
    figures = simulate(simulations.coverage)
    assert figures.coverage.min() >= 0.93, figures
    assert figures.width_over_raw.max() <= 1, figures


@pytest.mark.parametrize("size", [35, 100])
def test_thin_segments_give_the_right_mean_and_no_false_differences(simulate, size):
    figures = simulate(simulations.thin_segments, size=size)
    assert figures.pooled_over_truth.between(0.9, 1.1).all(), figures
    assert figures.q_rejects.max() <= 0.1, figures


@pytest.mark.parametrize("method", ["moments", "portfolio"])
def test_effects_scale_with_baselines_as_far_as_the_data_say(simulate, method):
    figures = simulate(targets.baselines, method=method)
    required = {
        "conversion": 0.4,
        "conversion, 1 million": 0.35,
        "revenue, 1 million": 0.35,
        "lifecycle": 0.75,
        "lifts vary": 0.85,
        "constant points": 0.28,
        "retention": 0.75,
    }
    assert (figures.error <= figures.index.map(required)).all(), figures
    assert figures.sum_over_topline.between(0.94, 1.06).all(), figures
    assert figures.coverage.min() >= 0.93, figures
    assert figures.highest_coverage.min() >= 0.91, figures


@pytest.mark.parametrize("method", ["moments", "portfolio"])
def test_neighbours_help_along_a_trend_and_cost_little_without_one(simulate, method):
    figures = simulate(targets.order, method=method)
    assert figures.error_over_without.trend <= 0.75, figures
    assert figures.error_over_without.max() <= 1.12, figures
    assert figures.coverage.min() >= 0.93, figures


def test_history_helps_where_segments_keep_a_tendency_and_costs_little_elsewhere(simulate):
    figures = simulate(targets.history)
    assert figures.error_over_without[["multiplier", "offset"]].max() <= 0.6, figures
    assert figures.error_over_without.max() <= 1.06, figures
    assert figures.coverage.min() >= 0.93, figures


def test_a_test_that_breaks_with_a_habit_is_not_held_to_it(simulate):
    figures = simulate(targets.broken_habit)
    assert figures.coverage >= 0.8, figures
    assert figures.error <= 1.1, figures


def test_shrinking_more_than_halves_the_error_on_held_out_real_data(simulate):
    figures = simulate(targets.held_out)
    assert figures.loc["all"].max() <= 0.45, figures


def test_portfolio_beats_reml(simulate):
    figures = simulate(simulations.portfolio)
    for design, required in {"none": 1.5, "normal": 1.1, "in 30% of pools": 1.02, "5% break": 2.5}.items():
        assert figures.reml_error_over_ours[design] >= required, figures
    assert figures.coverage.min() >= 0.93, figures


def test_portfolio_beats_reml_on_upworthy(simulate):
    assert simulate(simulations.upworthy).reml_error_over_ours >= 1.12


def test_portfolio_is_safe_with_little_history(simulate):
    figures = simulate(simulations.short_history)
    assert figures.error_over_moments.max() <= 1.05, figures
    assert figures.coverage.min() >= 0.93, figures


def test_crossed_cells_gain_from_their_margins(simulate):
    [figures] = simulate(simulations.crossed).itertuples()
    assert figures.reml_error_over_ours >= 2.5
    assert figures.coverage >= 0.93


def test_shrinking_across_experiments_lifts_the_winners_curse(simulate):
    figures = simulate(simulations.programme)
    assert figures.reml_error_over_ours >= 2.2, figures
    assert figures.coverage >= 0.93, figures
    assert 0.9 <= figures.shrunk_total_over_truth <= 1.1 < figures.raw_total_over_truth, figures


def test_the_backtest_finds_the_true_error(simulate):
    figures = simulate(simulations.backtest)
    assert (figures.true - figures.estimated).abs().max() <= 0.08, figures


def test_the_backtest_scores_the_targets_that_the_build_uses(simulate):
    figures = simulate(targets.backtest)
    assert figures.estimated.auto < 1 < 2 < figures.estimated["mean"], figures
    assert (figures.estimated / figures.true).between(0.8, 1.2).all(), figures


def test_the_sequential_interval_survives_daily_looks(simulate):
    figures = simulate(simulations.daily_looks)
    assert figures.sequential <= 0.05 < 0.2 < figures.raw


def test_a_a_tests_reject_at_their_level(simulate):
    figures = simulate(simulations.a_a_tests)
    assert figures.drop("mismatch alarm").stack().between(0.04, 0.06).all(), figures
    assert figures.loc["mismatch alarm"].max() < 0.005, figures


def test_declared_ramps_reject_at_their_level_and_clean_tests_raise_no_alarm(simulate):
    figures = simulate(ramps.clean_tests)
    assert figures.drop("alarm").between(0.04, 0.06).all(), figures
    assert figures.alarm < 0.01, figures


def test_an_undeclared_ramp_is_always_caught_and_its_day_named(simulate):
    figures = simulate(ramps.undeclared)
    assert (figures == 1).all(), figures


def test_a_small_segment_does_not_inherit_a_win_and_a_large_one_keeps_its_own(simulate):
    figures = simulate(readings.inherited_wins, tests=1000)
    assert figures.loc[["null", "harmed"]].max(axis=None) <= 0.08, figures
    assert figures.loc[["helped beside null", "helped beside harmed"]].min(axis=None) >= 0.85, figures


def test_a_a_tests_of_twenty_pools_seldom_have_a_difference_or_a_harm(simulate):
    figures = simulate(readings.false_alarms)
    assert figures.real <= 0.07, figures
    assert figures.harmed <= 0.06, figures


def test_daily_looks_seldom_find_a_difference_or_a_harm(simulate):
    figures = simulate(readings.false_alarms, tests=200, looks=28, builds=2)
    assert figures[["real", "harmed"]].max() <= 0.1, figures


def test_a_real_harm_is_found(simulate):
    figures = simulate(readings.harm_found, tests=2000)
    assert figures.min() >= 0.8, figures


def test_one_lift_is_told_from_lifts_that_differ(simulate):
    figures = simulate(readings.baseline_or_real)
    assert figures.real["one lift"] <= 0.05 < 0.5 < figures.baseline["one lift"], figures
    assert figures.real.drop("one lift").item() >= 0.9, figures


@pytest.mark.parametrize("design", thin.DESIGNS)
@pytest.mark.parametrize(("shape", "tests"), list(zip(thin.SHAPES, (400, 150, 30), strict=True)))
def test_q_seldom_rejects_a_a_tests_at_an_uneven_split(simulate, shape, tests, design):
    figures = simulate(thin.q_rejections, shape=shape, design=design, control_share=0.9, tests=tests)
    assert figures.max() <= 0.1, figures


def test_skewed_revenue_at_an_uneven_split_is_not_called_or_biased(simulate):
    figures = simulate(readings.skewed_revenue, spreads=(1, 1.5), programmes=24)
    assert figures[["worse", "better", "bonferroni"]].max(axis=None) <= 0.04, figures
    assert figures[["worse by p_value", "better by p_value"]].max(axis=1).min() > 0.05, figures
    assert figures["shrunk lift"].abs().max() <= 0.02, figures


def test_a_follow_up_has_its_power_and_wrong_signs_their_rate(simulate):
    figures = simulate(readings.follow_ups)
    assert figures.power.between(0.75, 0.85).all(), figures
    # With one pool at a time, the smallest tau is a stated limit.
    figures = figures.drop(("moments", "tau 0.2%"))
    assert (figures["stated wrong"] - figures.wrong).abs().max() <= 0.015, figures


def test_a_lift_with_a_strong_covariate_covers(simulate):
    assert simulate(readings.cuped_lifts).between(0.935, 0.965).all()


def test_the_backtest_gives_no_ratio_for_a_few_pools(simulate):
    figures = simulate(readings.small_backtests)
    assert list(figures.given) == [0, 0, 1], figures


def test_large_lifts_at_an_uneven_split_are_shrunk_to_their_size(simulate):
    figures = simulate(readings.large_lifts)
    assert (figures.shrunk_effect - figures.truth).abs().max() <= 0.03, figures


def test_arms_of_one_or_two_units_are_not_called_harmed(simulate):
    assert simulate(readings.tiny_arms, tests=300).is_harmed <= 0.06


@pytest.mark.parametrize("variants", [1, 3])
def test_few_null_tests_ship(simulate, variants):
    assert simulate(decisions.null_tests, variants=variants, tests=10_000).ships <= 0.03


def test_few_null_tests_ship_under_daily_looks(simulate):
    assert simulate(decisions.null_tests_read_daily, tests=2500).ever_ships <= 0.05


def test_following_the_decisions_gains_most_and_is_valued_right(simulate):
    figures = simulate(decisions.harmful_winners)
    assert min(figures.gain_over_toplines, figures.gain_over_segments) > 1, figures
    assert 0.9 <= figures.claimed_over_truth <= 1.1, figures
    assert figures.coverage >= 0.92, figures


def test_a_mostly_null_programme_gets_its_true_total(simulate):
    figures = simulate(decisions.mostly_null_programmes)
    assert 0.95 <= figures.shrunk_total_over_truth <= 1.05, figures
    assert figures.total_coverage >= 0.9, figures
    assert figures.coverage >= 0.93, figures


def test_the_rest_of_an_audience_has_the_right_standard_error(simulate):
    figures = simulate(rests.calibration)
    # In 400 tests, chance moves the mean by 0.05 and the spread by 0.035.
    assert figures.mean_z.abs().max() <= 0.17, figures
    assert figures.spread_over_se.between(0.75, 1.12).all(), figures
