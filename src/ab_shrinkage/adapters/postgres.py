"""The `postgres_py` adapter. Tables move in bulk through COPY, inside the model's transaction."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from dbt.adapters.base.meta import available
from dbt.adapters.base.plugin import AdapterPlugin
from dbt.adapters.postgres.connections import PostgresConnectionManager, PostgresCredentials
from dbt.adapters.postgres.impl import PostgresAdapter
from dbt_common.exceptions import DbtRuntimeError
from psycopg2.extensions import quote_ident
from pyarrow import csv

from ab_shrinkage.adapters import run_model

# By type oid. Any other type is read as text.
_ARROW_TYPES = {
    16: pa.bool_(),
    **dict.fromkeys((20, 21, 23), pa.int64()),
    **dict.fromkeys((700, 701, 1700), pa.float64()),
    1082: pa.date32(),
    1114: pa.timestamp("us"),
    1184: pa.timestamp("us", "UTC"),
}
_POSTGRES_TYPES = (
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_integer, "bigint"),
    (pa.types.is_floating, "double precision"),
    (pa.types.is_decimal, "numeric"),
    (pa.types.is_date, "date"),
    (lambda kind: pa.types.is_timestamp(kind) and kind.tz, "timestamptz"),
    (pa.types.is_timestamp, "timestamp"),
)


@dataclass(frozen=True)
class Table:
    """What `dbt.ref()` gives. Nothing is read until it is asked for."""

    connection: Any
    relation: str

    def to_arrow_table(self) -> pa.Table:
        rows = io.BytesIO()
        with self.connection.cursor() as cursor:
            cursor.execute(f"set local extra_float_digits = 3; select * from {self.relation} limit 0")
            types = {column.name: _ARROW_TYPES.get(column.type_code, pa.string()) for column in cursor.description}
            cursor.copy_expert(
                f"copy (select * from {self.relation}) to stdout (format csv, header, encoding utf8)", rows
            )
        return csv.read_csv(
            pa.BufferReader(rows.getbuffer()),
            parse_options=csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            convert_options=csv.ConvertOptions(
                column_types=types,
                true_values=["t"],
                false_values=["f"],
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )


@dataclass
class Postgres_PyCredentials(PostgresCredentials):
    @property
    def type(self) -> str:
        return "postgres_py"


class Postgres_PyConnectionManager(PostgresConnectionManager):
    TYPE = "postgres_py"


# dbt finds an adapter's module from its class name, in lower case.
class Postgres_PyAdapter(PostgresAdapter):
    ConnectionManager = Postgres_PyConnectionManager

    @available
    def stage_python_model(self, compiled_code: str) -> str:
        """Run the model into a temporary table, and return the query that reads it."""
        self.execute("select 1", auto_begin=True)
        connection = self.connections.get_thread_connection().handle
        result = run_model(compiled_code, lambda relation: Table(connection, relation), connection)
        if isinstance(result, Table):
            return f"select * from {result.relation}"
        try:
            table = pa.table(result)
        except (TypeError, ValueError) as error:
            raise DbtRuntimeError(f"A Python model must return an Arrow table or a data frame: {error}") from error
        columns = ", ".join(
            f"{quote_ident(field.name, connection)} {_postgres_type(field.type)}" for field in table.schema
        )
        rows = io.BytesIO()
        csv.write_csv(table, rows)
        rows.seek(0)
        with connection.cursor() as cursor:
            cursor.execute(f"create temporary table dbt_python_result ({columns}) on commit drop")
            cursor.copy_expert("copy dbt_python_result from stdin (format csv, header, encoding utf8)", rows)
        return "select * from dbt_python_result"


def _postgres_type(kind: pa.DataType) -> str:
    return next((name for matches, name in _POSTGRES_TYPES if matches(kind)), "text")


Plugin = AdapterPlugin(
    adapter=Postgres_PyAdapter,  # type: ignore[arg-type]
    credentials=Postgres_PyCredentials,
    include_path=str(Path(__file__).with_name("dbt_postgres_py")),
    dependencies=["postgres"],
    project_name="dbt_postgres_py",
)
