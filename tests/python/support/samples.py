"""Inputs that several tests share."""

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
