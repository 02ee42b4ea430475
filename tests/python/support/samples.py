"""Inputs that several tests share."""

import json

import numpy as np
import pandas as pd

from support.project import ROOT, public_data, raw

ARTICLE = {"article": {"kind": "summaries", "table": "counts"}}
HILLSTROM = {
    "hillstrom": {
        "kind": "units",
        "table": raw("hillstrom"),
        "unit": "customer_id",
        "arm": "arm",
        "control": "No E-Mail",
        "dimensions": ["recency", "history_segment", "mens", "zip_code", "newbie", "channel"],
        "metrics": {
            "visit": {"type": "conversion", "column": "visit"},
            "conversion": {"type": "conversion", "column": "conversion"},
            "spend": {"type": "mean", "column": "spend"},
        },
    }
}
ASOS = {"asos": {"kind": "summaries", "table": raw("asos")}}


def article_counts():
    wide = pd.read_csv(ROOT / "seeds" / "article_scenarios.csv")
    return pd.concat(
        pd.DataFrame(
            {
                "experiment_id": wide.scenario,
                "metric": "conversion",
                "dimension": "source",
                "segment": wide.segment,
                "arm": arm,
                "units": wide[f"{arm}_units"],
                "conversions": wide[f"{arm}_conversions"],
            }
        )
        for arm in ("control", "variant")
    )


def add_article(project):
    project.write("seeds/counts.csv", article_counts().to_csv(index=False))
    return project


def generated_customers(size=30_000):
    """An e-mail test with three arms, drawn by household. Conversions are rare enough to make some segments thin."""
    random = np.random.default_rng(4)
    household = random.integers(0, size // 2, size)
    arm = np.array(["No E-Mail", "Plain", "Fancy"])[household % 3]
    recency = np.minimum(random.geometric(0.25, size), 12)
    visit = random.random(size) < 0.1 + 0.12 * (arm != "No E-Mail") / recency
    conversion = visit & (random.random(size) < 0.08)
    columns = {"customer_id": np.arange(size), "household": household, "arm": arm, "recency": recency}
    outcomes = {"visit": visit, "conversion": conversion, "spend": conversion * random.lognormal(4, 0.8, size)}
    return pd.DataFrame(columns | outcomes | {"channel": random.choice(["Phone", "Web", "both"], size)})


def many_experiments(random, metrics, dimensions, variants=1, spread=0.0):
    """Summaries of 500 tests, with eight segments in each dimension. `spread` is the SD of the segments' lifts."""
    test, metric, dimension, segment, arm = np.indices((500, metrics, dimensions, 8, 1 + variants)).reshape(5, -1)
    lift = (arm > 0) * (random.normal(0, 0.04, 500)[test] + random.normal(0, spread, test.size))
    names = {"experiment_id": ("checkout test", test), "metric": ("metric", metric), "arm": ("variant", arm)}
    names |= {"dimension": ("dimension", dimension), "segment": ("segment", segment)}
    rows = pd.DataFrame(
        {column: f"{word} " + pd.Series(number).astype(str) for column, (word, number) in names.items()}
    )
    conversions = random.binomial(20_000, 0.05 * np.maximum(1 + lift, 0.1))
    return rows.assign(arm=rows.arm.where(arm > 0, "control"), units=20_000, conversions=conversions)


def asos():
    """Return the published rows, and the same as summaries with one control row for each experiment and metric."""
    wide = public_data("asos_final.csv", dtype={"experiment_id": str})
    control, variant = (
        pd.DataFrame(
            {
                "experiment_id": wide.experiment_id,
                "metric": wide.metric_id,
                "arm": arm,
                "units": wide[f"count_{side}"],
                "mean": wide[f"mean_{side}"],
                "variance": wide[f"variance_{side}"],
            }
        )
        for side, arm in (("c", "control"), ("t", wide.variant_id.astype(str)))
    )
    return wide, pd.concat([control.drop_duplicates(["experiment_id", "metric"]), variant])


# One row that can stand for any table, and inputs on it that use every feature.
EVERY_COLUMN = """select 1 as id, 'x' as country, true as is_new, 'x' as arm, 'x' as experiment_id, 'x' as metric,
    1 as units, 1e0 as mean, 1e0 as variance, 1e0 as effect, 1e0 as standard_error, now() as "at", current_date as day,
    1 as share, now() as dbt_valid_from, now() as dbt_valid_to, current_date as started_at"""
AWKWARD_TEXT = 'it\'s a \\ "name"\nof ${two} lines'
_EVENTS = {"table": "events", "at": "at", "window_days": 7}
_DIMENSIONS = ["is_new", {"name": "country", "top": 3}, {"name": "cell", "cross": ["is_new", "country"]}]
_BY_UNIT = {"table": "events", "unit": "id", "arm": "arm"}
EVERY_FEATURE = {
    "summaries": {
        "kind": "summaries",
        "table": "events",
        "metrics": {AWKWARD_TEXT: {"better": "lower", "margin": 0.05}},
    },
    "effects": {"kind": "effects", "table": "events"},
    "units": _BY_UNIT
    | {
        "kind": "units",
        "cluster": "country",
        "strata": "is_new",
        "dimensions": [*_DIMENSIONS, {"name": "share", "table": "events", "edges": [1, 2.5]}],
        "metrics": {"basket": {"type": "ratio", "column": "mean", "per": "units", "covariate": "mean", "cap": 0.9}},
    },
    "exposures": _BY_UNIT
    | {
        "kind": "exposures",
        "at": "at",
        "experiment": "experiment_id",
        "strata": "is_new",
        "identity": {"table": "events", "other": "metric"},
        "dimensions": [
            *_DIMENSIONS,
            "at",
            "mean",
            {"name": "day", "ordered": True},
            {"name": "units", "history": "events"},
            {"name": "share", "table": "events", "unit": "metric"},
        ],
        "metrics": {
            "basket": _EVENTS | {"type": "ratio", "column": "mean", "covariate_days": 7, "delay_days": 0.5},
            "sold": _EVENTS | {"type": "conversion", "unit": "country", "where": "is_new"},
            "linked": {"type": "mean", "table": "events", "at": "day", "unit": "metric"},
        },
    },
    "households": _BY_UNIT
    | {
        "kind": "exposures",
        "unit": "country",
        "at": "day",
        "cluster": "id",
        "strata": "is_new",
        "metrics": {"sold": _EVENTS | {"type": "conversion"}},
    },
}


def compile_every_feature(project, dialect_macro):
    """Return the compiled SQL of each model, and of `unit_rows`, by name. DuckDB renders it in the given dialect."""
    project.write("models/events.sql", EVERY_COLUMN)
    project.configure().dbt("run", "--select", "events")
    project.write("models/unit_rows.sql", "select * from {{ ab_shrinkage.unit_rows('exposures') }}\n")
    if dialect_macro:
        # The project's own macro wins the dispatch.
        override = "{% macro duckdb__shrinkage_dialect() %}{{ return(ab_shrinkage.NAME()) }}{% endmacro %}"
        project.write("macros/dialect.sql", override.replace("NAME", dialect_macro))
    project.settings = {"quoting": dict.fromkeys(("database", "schema", "identifier"), False)}
    project.configure(EVERY_FEATURE, plan="events", severity={"short_test": "error"}).dbt("compile")
    nodes = json.loads((project.path / "target" / "manifest.json").read_text())["nodes"].values()
    return {
        node["name"]: node["compiled_code"]
        for node in nodes
        if node.get("language") == "sql" and node["name"] != "events"
    }
