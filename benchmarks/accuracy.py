"""The figures of docs/accuracy.md, on other seeds than the tests use."""

from functools import partial

import numpy as np
from support import decisions, ramps, readings, rests, samples, simulations, targets, thin


def accuracy(new_project):
    designs = {
        "Intervals": simulations.coverage,
        "35 thin segments": partial(simulations.thin_segments, size=35),
        "100 thin segments": partial(simulations.thin_segments, size=100),
        "Baselines": targets.baselines,
        "Baselines, toward one mean": partial(targets.baselines, toward="mean"),
        "Baselines, portfolio": partial(targets.baselines, method="portfolio"),
        "Order": targets.order,
        "Order, portfolio": partial(targets.order, method="portfolio"),
        "History of 60 tests": targets.history,
        "History of 10 tests": partial(targets.history, tests=10, programmes=100),
        "Held-out halves": targets.held_out,
        "Held-out halves, toward one mean": partial(targets.held_out, toward="mean"),
        "Hard cases": targets.hard_cases,
        "A broken habit": targets.broken_habit,
        "Portfolio": simulations.portfolio,
        "Upworthy": simulations.upworthy,
        "Short history": simulations.short_history,
        "Crossed cells": simulations.crossed,
        "Across experiments": partial(simulations.programme, repeats=100),
        "Backtest": simulations.backtest,
        "Backtest with baselines": targets.backtest,
        "Daily looks": simulations.daily_looks,
        "A/A tests": simulations.a_a_tests,
        "Declared ramps": ramps.clean_tests,
        "Flat splits": partial(ramps.clean_tests, first_share=0.5),
        "Undeclared ramps": ramps.undeclared,
    }
    _print_figures(designs, new_project)
    impact = new_project().load(asos=samples.asos()[1]).build(samples.ASOS).table("impact")
    print(f"\nASOS\n{impact.round(4).to_string()}")


def verdicts(new_project):
    designs = {
        "Q in A/A tests": thin.all_q_rejections,
        "Inherited wins": readings.inherited_wins,
        "False alarms": readings.false_alarms,
        "False alarms in 28 looks": partial(readings.false_alarms, tests=250, looks=28, builds=6),
        "False alarms in 90 looks": partial(readings.false_alarms, tests=80, looks=90, builds=10),
        "Harm found": readings.harm_found,
        "Harm at an uneven split": readings.harm_at_an_uneven_split,
        "Tiny arms": readings.tiny_arms,
        "Large lifts": readings.large_lifts,
        "Baseline or real": readings.baseline_or_real,
        "Skewed revenue": readings.skewed_revenue,
        "Follow-ups": readings.follow_ups,
        "Broken segments": readings.broken_segments,
        "Lifts with CUPED": readings.cuped_lifts,
        "Small backtests": readings.small_backtests,
    }
    _print_figures(designs, new_project)


def shipping(new_project):
    designs = {
        "Null tests": decisions.null_tests,
        "Null tests of three variants": partial(decisions.null_tests, variants=3),
        "Null tests, read daily": decisions.null_tests_read_daily,
        "No effect in the rest": partial(rests.calibration, tests=1000),
        "Harmful winners": partial(decisions.harmful_winners, programmes=100),
        "Harmful winners of 3%": partial(decisions.harmful_winners, programmes=100, lift=0.03),
        "Harmful winners, a quarter of the units": partial(decisions.harmful_winners, programmes=100, per_arm=50_000),
        "Harmful winners, 30 tests each": partial(decisions.harmful_winners, programmes=600, size=30),
        **{
            f"Mostly null programmes of {size}": partial(decisions.mostly_null_programmes, size=size)
            for size in (12, 30, 100, 300)
        },
    }
    _print_figures(designs, new_project)


def _print_figures(designs, new_project):
    for title, simulation in designs.items():
        print(f"\n{title}\n{simulation(new_project(), np.random.default_rng(1)).round(4).to_string()}", flush=True)
