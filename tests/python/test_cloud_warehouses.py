"""Snowflake, BigQuery and Databricks are not run. Their SQL is rendered and parsed, and their frames are imitated."""

import json
import sys
import types

import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp
from support.project import ROOT

from ab_shrinkage.warehouse import frames

TEXT = 'it\'s a \\ "name"\nof ${two} lines'
EVENTS = {"table": "events", "at": "at", "window_days": 7}
DIMENSIONS = ["a", {"name": "b", "top": 3}, {"name": "ab", "cross": ["a", "b"]}]
INPUTS = {
    "summaries": {"kind": "summaries", "table": "events", "metrics": {TEXT: {"better": "lower"}}},
    "effects": {"kind": "effects", "table": "events"},
    "units": {"kind": "units", "table": "events", "unit": "id", "arm": "arm", "cluster": "a", "dimensions": DIMENSIONS}
    | {"metrics": {"m": {"type": "ratio", "column": "mean", "per": "units", "covariate": "mean", "cap": 0.9}}},
    "exposures": {"kind": "exposures", "table": "events", "unit": "id", "arm": "arm", "at": "at"}
    | {"dimensions": [*DIMENSIONS, "at", "mean", "day", {"name": "units", "history": "events"}]}
    | {
        "metrics": {
            "m": EVENTS | {"type": "ratio", "column": "mean", "covariate_days": 7},
            "n": EVENTS | {"type": "conversion", "unit": "a"},
        }
    },
}
OVERRIDE = """{% macro duckdb__shrinkage_dialect() %}
{{ return(ab_shrinkage.ADAPTER__shrinkage_dialect()) }}{% endmacro %}"""
COLUMNS = """select 1 as id, 'x' as a, true as b, 'x' as arm, 'x' as experiment_id, 'x' as metric,
    1 as units, 1e0 as mean,
    1e0 as variance, 1e0 as effect, 1e0 as standard_error, now() as "at", current_date as day, 1 as share,
    now() as dbt_valid_from, now() as dbt_valid_to, current_date as started_at"""


@pytest.mark.parametrize(
    ("dialect", "adapter"), [("snowflake", "snowflake"), ("bigquery", "bigquery"), ("databricks", "spark")]
)
def test_every_model_parses(project, dialect, adapter):
    project.write("models/events.sql", COLUMNS)
    project.configure().dbt("run", "--select", "events")
    # The project's own macro wins the dispatch, so DuckDB renders the other engine's SQL.
    project.write(
        "macros/dialect.sql",
        OVERRIDE.replace("ADAPTER", adapter),
    )
    project.settings = {"quoting": dict.fromkeys(("database", "schema", "identifier"), False)}
    project.configure(INPUTS, plan="events", severity={"short_test": "error"}).dbt("compile")

    nodes = json.loads((project.path / "target" / "manifest.json").read_text())["nodes"].values()
    compiled = {
        node["name"]: node["compiled_code"]
        for node in nodes
        if node["package_name"] == "ab_shrinkage" and node["language"] == "sql"
    }
    assert {file.stem for file in ROOT.glob("models/*/*shrinkage__*.sql")} <= set(compiled)
    trees = {name: sqlglot.parse_one(sql, dialect) for name, sql in compiled.items()}
    assert TEXT.lower() in {literal.name for literal in trees["stg_shrinkage__summaries"].find_all(exp.Literal)}
    unknown = {function.name.lower() for tree in trees.values() for function in tree.find_all(exp.Anonymous)}
    assert unknown <= ({"btrim", "format_number"} if adapter == "spark" else set())


TABLE = pa.table(
    {"segment": ["a", None], "q": pa.array([None, None], pa.float64()), "q_df": [1, None], "is_outlier": [True, None]}
)


def frame_of(module, pandas_frame):
    return type("Frame", (), {"__module__": module, "to_pandas": lambda _: pandas_frame})()


def test_snowpark_frames(monkeypatch):
    names = {name: lambda name=name: name for name in ("StringType", "DoubleType", "LongType", "BooleanType")}
    imitation = types.SimpleNamespace(**names, StructType=list, StructField=lambda *field: field)
    monkeypatch.setitem(sys.modules, "snowflake", types.ModuleType("snowflake"))
    monkeypatch.setitem(sys.modules, "snowflake.snowpark", types.SimpleNamespace(types=imitation))
    frame = frame_of("snowflake.snowpark.table", TABLE.to_pandas().rename(columns=str.upper))
    engine = frames.engine_of(frame)
    assert engine.read(frame).to_pylist() == TABLE.to_pylist()
    rows, schema = engine.write(types.SimpleNamespace(create_dataframe=lambda *given: given), TABLE)
    assert rows == [("a", None, 1, True), (None, None, None, None)]
    assert schema == list(zip(TABLE.column_names, names, strict=True))


def test_bigframes_keep_the_types_of_empty_columns():
    engine = frames.engine_of(frame_of("bigframes.dataframe", None))
    written = engine.write(types.SimpleNamespace(read_pandas=lambda frame: frame), TABLE)
    assert engine.read(frame_of("bigframes.dataframe", written)).equals(TABLE)
