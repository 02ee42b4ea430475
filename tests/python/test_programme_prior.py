"""Properties of shrinking across experiments."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ab_shrinkage.stats.programme import Launches, shrink_experiments

SHRUNK = ("shrunk_low", "shrunk_effect", "shrunk_high")


@st.composite
def programmes(draw):
    random, size = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(8, 60))
    se = random.lognormal(0, draw(st.sampled_from([0, 0.5, 3])), size)
    truth = (random.random(size) < draw(st.sampled_from([0, 0.3, 1]))) * draw(st.sampled_from([-3, 3, 1e6]))
    return random.normal(truth, se), se


def shrunk(effect, se, metric=None, toplines=None):
    tests = Launches(effect, se**2, se**2, np.ones_like(se), np.arange(se.size) < (toplines or se.size))
    return shrink_experiments(tests, np.zeros(se.size, int) if metric is None else metric, 0.95)


@given(programmes())
def test_every_result_is_finite_and_in_order(programme):
    columns = shrunk(*programme)
    assert all(np.isfinite(values).all() for values in columns.values())
    assert (columns["shrunk_low"] < columns["shrunk_high"]).all()


@given(programmes(), programmes())
def test_part_of_an_audience_teaches_nothing(toplines, parts):
    alone, together = shrunk(*toplines), shrunk(*np.hstack([toplines, parts]), toplines=toplines[0].size)
    for name in SHRUNK:
        assert_allclose(together[name][: toplines[0].size], alone[name])


@given(programmes(), st.sampled_from([-1, 1e-30, 1e25]))
def test_the_unit_the_sign_and_the_order_do_not_matter(programme, unit):
    effect, se = programme
    expected, actual = shrunk(effect, se), shrunk(np.flip(effect) * unit, np.flip(se) * abs(unit))
    assert_allclose((np.flip(actual["shrunk_effect"]) / unit - expected["shrunk_effect"]) / se, 0, atol=1e-4)


@given(programmes(), programmes())
def test_metrics_do_not_affect_each_other(one, another):
    metric = np.repeat([0, 1], [one[0].size, another[0].size])
    together = shrunk(*np.hstack([one, another]), metric)
    assert_allclose(together["shrunk_effect"][metric == 1], shrunk(*another)["shrunk_effect"])


def test_a_decisive_test_keeps_its_effect_and_a_lucky_one_does_not():
    noise = np.random.default_rng(0).normal(0, 1, 100)
    *_, lucky, decisive, wild = shrunk(np.append(noise, [2.5, 15, 1e9]), np.ones(103))["shrunk_effect"]
    assert abs(lucky) < 1
    assert_allclose([decisive, wild], [15, 1e9], rtol=0.03)


def test_identical_tests_keep_their_effect():
    assert_allclose(shrunk(np.full(10, 5.0), np.ones(10))["shrunk_effect"], 5, rtol=0.01)
