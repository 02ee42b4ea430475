"""A programme of experiments that a report could describe wrongly."""

import numpy as np
import pandas as pd

from support.project import raw
from support.samples import ARTICLE, add_article
from support.simulations import noisy

HTML = "<img src=x onerror=alert(1)></script>$x^2$"
LONG = [f"Customers who arrived from the spring newsletter campaign in {place}" for place in ("Austria", "Australia")]


def _counts(name, control, variant, units=50_000, metric="orders", segments=None, arms=("control", "variant")):
    columns = {"experiment_id": name, "metric": metric, "dimension": "place" if segments else None, "segment": segments}
    sizes = np.broadcast_to(units, (2, len(control)))
    return pd.concat(
        pd.DataFrame({"arm": arm, "units": size, "conversions": conversions} | columns)
        for arm, size, conversions in zip(arms, sizes, (control, variant), strict=True)
    )


def _summaries():
    places = [f"place {number:02}" for number in range(30)]
    # 25 segments are harmed, the last the worst. The leader is too small to be drawn for its precision.
    sizes = np.array([50_000] * 29 + [2000])
    harms = [4400 - 40 * rank for rank in range(25)] + [5000, 5000, 5000, 5600, 260]
    no_variance = pd.DataFrame({"arm": ["control", "variant"], "units": 1000, "mean": [16.8, 36.5]})
    return pd.concat(
        [
            _counts("many harms", sizes // 10, harms, sizes, segments=places),
            _counts("rare", [300], [420], 20_000_000, "fraud"),
            _counts("running", [5000], [5250]),
            _counts("mismatch", [5200], [4800], [[52_000], [48_000]], arms=("Old page", "New page")),
            _counts("lopsided", [6000, 4000], [4000, 7200], [[60_000, 40_000], [40_000, 60_000]], segments=["x", "y"]),
            _counts("impossible", [500], [5000], 1000),
            _counts("long", [5000, 5000], [5000, 5600], segments=LONG),
            _counts(
                "wild",
                [5000] * 5 + [6],
                [5200, 5400, 5000, 5100, 5300, 200],
                [50_000] * 5 + [400],
                "lift",
                list("abcdef"),
            ),
            no_variance.assign(experiment_id="no variance", metric="spend"),
        ]
    )


def _effects():
    random = np.random.default_rng(0)
    marked_up = noisy(random, HTML, np.zeros((1, 3)))
    marked_up = marked_up.assign(experiment_id=HTML, dimension=HTML, segment=[HTML, "</svg>", "007"])
    crowded = noisy(random, "m", np.zeros((1, 1000))).assign(experiment_id="crowded")
    history = noisy(random, "m", np.zeros((40, 1))).assign(
        dimension=None, experiment_id=[f"old {at}" for at in range(40)]
    )
    toplines = {"lucky": ("m", 2.1, 1), "tiny": ("drift", 3e-12, 1e-12), "tiny, no error": ("creep", 0.0004, None)}
    rows = [(name, *topline) for name, topline in toplines.items()]
    toplines = pd.DataFrame(rows, columns=["experiment_id", "metric", "effect", "standard_error"])
    return pd.concat([marked_up, crowded, history, toplines])


def _users():
    """Two flags, whose effects add up."""
    number = np.arange(8000)
    rows = pd.DataFrame(
        {"arm": np.where(number % 2, "variant", "control"), "is_new": number // 2 % 2, "is_paid": number // 4 % 2}
    )
    return rows.assign(spend=10 + number // 8 % 5 + number % 2 * (rows.is_new + 2 * rows.is_paid))


def build(project):
    plan = [
        {"experiment_id": "running", "arm": "control", "started_at": "2020-01-01"},
        {"experiment_id": "running", "arm": "variant"},
        {"experiment_id": "mismatch", "arm": "Old page", "is_control": "yes", "share": "50"},
        {"experiment_id": "mismatch", "arm": "New page", "share": "50"},
    ]
    metrics = {"fraud": {"better": "lower"}, "lift": {"scale": "relative"}}
    inputs = ARTICLE | {
        "summaries": {"kind": "summaries", "table": raw("summaries"), "metrics": metrics},
        "effects": {"kind": "effects", "table": raw("effects")},
        "cells": {
            "kind": "units",
            "table": raw("users"),
            "arm": "arm",
            "dimensions": [{"name": "cell", "cross": ["is_new", "is_paid"]}],
            "metrics": {"basket": {"type": "mean", "column": "spend"}},
        },
    }
    add_article(project).load(summaries=_summaries(), effects=_effects(), users=_users(), plan=pd.DataFrame(plan))
    return project.build(inputs, plan=raw("plan"), backtest=True, passes=False)
