"""What is particular to Postgres and Spark. The rest is in conformance/."""

import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from support import engines
from support.project import PROGRAMS, ROOT, public_data, raw
from support.samples import ARTICLE, HILLSTROM, add_article, generated_customers

pytestmark = pytest.mark.warehouse
TABLES = ["raw_effects", "segments", "pools", "experiments", "decisions", "impact", "priors", "tendencies", "checks"]
MODEL = """
import pathlib, time

def model(dbt, session):
    dbt.config(materialized="table")
    {}
    return dbt.ref("counts")
"""


def build_everything(project):
    """Build the article, generated customers and the demo programme, the last as a user's own models."""
    for model in (ROOT / "models" / "demo").glob("*.sql"):
        project.write(f"models/{model.name}", model.read_text().replace("project_name == 'ab_shrinkage'", "true"))
    (project.path / "models" / "demo_article.sql").unlink()
    add_article(project).load(customers=generated_customers())
    shutil.copy(ROOT / "seeds" / "demo_plan.csv", project.path / "seeds" / "test_plan.csv")
    orders = {"table": "demo_orders", "at": "ordered_at", "window_days": 7}
    events = {
        "kind": "exposures",
        "table": "demo_exposures",
        "experiment": "experiment_id",
        "unit": "user_id",
        "arm": "arm",
        "at": "exposed_at",
        "identity": {"table": "demo_customers", "other": "customer_id"},
        "dimensions": [
            "platform",
            {"name": "tenure", "table": "demo_customers", "column": "tenure_days", "edges": [30, 365]},
            {"name": "plan", "history": "demo_plan_history"},
            {"name": "country", "top": 5},
            {"name": "cell", "cross": ["platform", "country"]},
        ],
        "metrics": {
            "purchase": orders | {"type": "conversion", "scale": "relative"},
            "revenue": orders | {"type": "mean", "column": "amount", "covariate_days": 28, "cap": 0.99},
            "basket": orders | {"type": "ratio", "column": "amount"},
            "refund": {"type": "conversion", "table": "demo_refunds", "unit": "customer_id", "at": "refunded_on"},
        },
    }
    customers = HILLSTROM["hillstrom"] | {"table": raw("customers"), "dimensions": ["recency", "channel"]}
    households = customers | {"cluster": "household", "dimensions": [{"name": "recency", "top": 4}, "channel"]}
    inputs = ARTICLE | {"customers": customers, "households": households, "site": events}
    return project.build(inputs, plan="test_plan", method="portfolio")


def assert_same_tables(project, reference):
    for name in TABLES:
        ours, theirs = (built.table(name).drop(columns="build_id") for built in (project, reference))
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-8, atol=1e-13, check_dtype=False, obj=name)


@pytest.fixture(scope="module")
def on_duckdb(new_project):
    return build_everything(new_project())


@pytest.fixture
def spark_session():
    return engines.SparkSession()


@pytest.mark.parametrize("name", ["postgres", "spark_session"])
def test_the_same_results_as_duckdb(request, new_project, on_duckdb, name):
    assert_same_tables(build_everything(new_project(request.getfixturevalue(name))), on_duckdb)


@pytest.mark.parametrize("name", ["postgres", "spark"])
def test_the_same_results_as_duckdb_on_hillstrom(request, new_project, name):
    customers = public_data("hillstrom.csv.gz")
    engines_to_compare = request.getfixturevalue(name), engines.DuckDB()
    assert_same_tables(
        *(new_project(engine).load(hillstrom=customers).build(HILLSTROM) for engine in engines_to_compare)
    )


@pytest.mark.parametrize("name", ["postgres", "spark"])
def test_a_failed_or_killed_build_leaves_the_old_table(request, new_project, name):
    project = add_article(new_project(request.getfixturevalue(name)))
    project.write("models/shrinkage__copy.py", MODEL.format("pass"))
    project.dbt("build", "--select", "+shrinkage__copy")

    project.write("models/shrinkage__copy.py", MODEL.format("raise ValueError('broken')"))
    assert "ValueError: broken" in project.dbt("run", "--select", "shrinkage__copy", passes=False).output
    assert len(project.table("copy")) == 32

    project.write("models/shrinkage__copy.py", MODEL.format("pathlib.Path('started').touch(); time.sleep(100)"))
    command = [PROGRAMS / "dbt", "run", "--select", "shrinkage__copy"]
    with subprocess.Popen(
        command, cwd=project.path, env=os.environ | {"DO_NOT_TRACK": "1"}, stdout=subprocess.DEVNULL
    ) as build:
        while build.poll() is None and not (project.path / "started").exists():
            time.sleep(0.1)
        build.kill()
    assert build.returncode == -signal.SIGKILL
    assert len(project.table("copy")) == 32

    project.write("models/shrinkage__copy.py", MODEL.format("pass"))
    project.dbt("run", "--select", "shrinkage__copy")


def test_postgres_types_of_its_own(postgres, new_project):
    project = new_project(postgres)
    postgres.query(
        project,
        f"""create schema {project.schema}; create type {project.schema}.side as enum ('control', 'variant');
        create table {project.schema}.log as select md5(n::text)::uuid as id, now() - interval '1 day' as at,
            (array['control', 'variant'])[n % 2 + 1]::{project.schema}.side as arm from generate_series(1, 100) as n""",
    )
    metrics = {"seen": {"type": "mean", "table": ["raw", "log"], "at": "at"}}
    log = {"kind": "exposures", "table": ["raw", "log"], "unit": "id", "cluster": "id", "arm": "arm", "at": "at"}
    project.declare("log").configure({"log": log | {"metrics": metrics}}).dbt("--warn-error", "build")
    assert project.row("experiments")[["control_units", "variant_mean"]].tolist() == [50, 1]
