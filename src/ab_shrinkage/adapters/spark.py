"""The `spark_py` adapter, for a Spark session in the dbt process or over Spark Connect."""

import datetime
import uuid
import warnings
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from dbt.adapters.base.meta import available
from dbt.adapters.base.plugin import AdapterPlugin
from dbt.adapters.base.relation import BaseRelation
from dbt.adapters.contracts.connection import Connection
from dbt.adapters.spark.connections import SparkConnectionManager, SparkConnectionMethod, SparkCredentials
from dbt.adapters.spark.impl import SparkAdapter
from dbt.adapters.spark.session import SessionConnectionWrapper
from dbt_common.exceptions import DbtRuntimeError
from pyspark.sql import DataFrame, SparkSession

from ab_shrinkage.adapters import run_model

# dbt-spark asks for Hive support before every statement, and Spark Connect warns each time.
warnings.filterwarnings("ignore", "Failed to set spark.sql.catalogImplementation")


@dataclass
class Spark_PyCredentials(SparkCredentials):
    def __post_init__(self) -> None:
        if self.method != SparkConnectionMethod.SESSION:
            raise DbtRuntimeError(
                "The spark_py adapter needs `method: session`. To reach a cluster, set spark.remote to its "
                "Spark Connect address under server_side_parameters."
            )
        super().__post_init__()

    @property
    def type(self) -> str:
        return "spark_py"


class _Session(SessionConnectionWrapper):
    @classmethod
    def _fix_binding(cls, value: Any) -> str | float:
        """Write a seed's value as SQL. dbt-spark turns a blank into 'None', and lets a quote end the text."""
        if value is None:
            return "null"
        if isinstance(value, bool):
            return str(value)
        if isinstance(value, datetime.datetime) and value.tzinfo is None:
            value = value.replace(tzinfo=datetime.UTC)
        text = f"{value:f}" if isinstance(value, Decimal) else str(value)
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"


class Spark_PyConnectionManager(SparkConnectionManager):
    TYPE = "spark_py"

    @classmethod
    def open(cls, connection: Connection) -> Connection:
        connection = super().open(connection)
        connection.handle = _Session(connection.handle.handle)
        return connection


# dbt finds an adapter's module from its class name, in lower case.
class Spark_PyAdapter(SparkAdapter):
    ConnectionManager = Spark_PyConnectionManager

    @available
    def stage_python_model(self, compiled_code: str) -> str:
        """Run the model into a temporary view, and return the query that reads it."""
        # The same settings give the same session as dbt's connection has.
        settings = self.connections.get_thread_connection().credentials.server_side_parameters
        session = SparkSession.builder.enableHiveSupport().config(map=settings).getOrCreate()
        result = run_model(compiled_code, session.table, session)
        frame = result if isinstance(result, DataFrame) else session.createDataFrame(result)
        view = f"dbt_python_{uuid.uuid4().hex}"
        frame.createTempView(view)
        return f"select * from {view}"

    @available
    def relations_beside(self, relation: BaseRelation) -> list[BaseRelation]:
        return self.list_relations(relation.database, relation.schema or "")


Plugin = AdapterPlugin(
    adapter=Spark_PyAdapter,  # type: ignore[arg-type]
    credentials=Spark_PyCredentials,
    include_path=str(Path(__file__).with_name("dbt_spark_py")),
    dependencies=["spark"],
    project_name="dbt_spark_py",
)
