"""Each engine's data frame, to and from Arrow."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pyarrow as pa


class Engine(NamedTuple):
    read: Callable[[Any], pa.Table]
    write: Callable[[Any, pa.Table], Any]
    prepare: Callable[[Any], object] = lambda session: None


def engine_of(frame: Any) -> Engine:
    """Choose by the library that the frame comes from."""
    return _ENGINES[type(frame).__module__.partition(".")[0].lstrip("_")]


def _from_pandas(frame: Any) -> pa.Table:
    # Snowflake's names are upper case.
    return pa.Table.from_pandas(frame.to_pandas().rename(columns=str.lower), preserve_index=False)


def _to_snowpark(session: Any, table: pa.Table) -> Any:
    from snowflake.snowpark import types

    by_arrow_type = {
        pa.string(): types.StringType,
        pa.float64(): types.DoubleType,
        pa.int64(): types.LongType,
        pa.bool_(): types.BooleanType,
    }
    schema = types.StructType([types.StructField(field.name, by_arrow_type[field.type]()) for field in table.schema])
    # From rows, because Snowpark ignores the schema of a pandas frame.
    return session.create_dataframe(list(zip(*table.to_pydict().values(), strict=True)), schema)


def _to_bigframes(session: Any, table: pa.Table) -> Any:
    import pandas as pd

    return session.read_pandas(table.to_pandas(types_mapper=pd.ArrowDtype))


def _to_spark(session: Any, table: pa.Table) -> Any:
    from pyspark.sql.pandas.types import from_arrow_schema

    return session.createDataFrame(table if table.num_rows else [], from_arrow_schema(table.schema))


def _finish_result(session: Any) -> None:
    # dbt leaves a pre-hook's result unread, and DuckDB 2 then reads no relation until some result is finished.
    session.execute("select 1").fetchall()


def _to_duckdb(session: Any, table: pa.Table) -> Any:
    # dbt stores anything but a relation through another connection, which a pre-hook's transaction cannot see.
    return session.from_arrow(table)


_ENGINES = {
    "duckdb": Engine(lambda frame: frame.to_arrow_table(), _to_duckdb, _finish_result),
    "ab_shrinkage": Engine(lambda frame: frame.to_arrow_table(), lambda _, table: table),  # The postgres_py adapter.
    "pyspark": Engine(lambda frame: frame.toArrow(), _to_spark),
    "snowflake": Engine(_from_pandas, _to_snowpark),
    "bigframes": Engine(_from_pandas, _to_bigframes),
}
