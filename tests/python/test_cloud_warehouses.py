"""Snowflake, BigQuery and Databricks are not run. Their SQL is rendered and parsed, and their frames are imitated."""

import sys
import types

import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp
from support.project import ROOT
from support.samples import AWKWARD_TEXT, compile_every_feature

from ab_shrinkage.warehouse import frames


@pytest.mark.parametrize(
    ("dialect", "adapter"), [("snowflake", "snowflake"), ("bigquery", "bigquery"), ("databricks", "spark")]
)
def test_every_model_parses(project, dialect, adapter):
    compiled = compile_every_feature(project, f"{adapter}__shrinkage_dialect")
    assert {file.stem for file in ROOT.glob("models/**/*shrinkage__*.sql")} <= set(compiled)
    trees = {name: sqlglot.parse_one(sql, dialect) for name, sql in compiled.items()}
    assert AWKWARD_TEXT in {literal.name for literal in trees["stg_shrinkage__summaries"].find_all(exp.Literal)}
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
