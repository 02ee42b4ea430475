"""The engines that a scratch project can build on. Servers are throw-away, and listen on loopback."""

import contextlib
import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import duckdb
import pyarrow.parquet as pq
from pyarrow import csv


class DuckDB:
    name = "duckdb"

    def __init__(self, **settings):
        self.settings = settings

    def profile(self, project):
        return {"type": "duckdb", "path": str(project.path / "db.duckdb"), "settings": self.settings}

    def query(self, project, sql):
        with duckdb.connect(project.path / "db.duckdb") as connection:
            result = connection.sql(sql)
            return None if result is None else result.to_arrow_table()

    def load(self, project, name, table):
        with duckdb.connect(project.path / "db.duckdb") as connection:
            connection.register("given", table)
            connection.execute(f"create schema if not exists {project.schema}")
            connection.execute(f"create or replace table {project.schema}.{name} as select * from given")


class Postgres:
    name = "postgres"

    def __init__(self, port):
        self.login = {"host": "127.0.0.1", "port": port, "user": "analyst", "password": "", "dbname": "analytics"}

    def profile(self, project):
        return {"type": "postgres_py", **self.login}

    @contextlib.contextmanager
    def cursor(self):
        import psycopg2

        with contextlib.closing(psycopg2.connect(**self.login)) as connection, connection:
            yield connection.cursor()

    def query(self, project, sql):
        from ab_shrinkage.adapters.postgres import Table

        with self.cursor() as cursor:
            if sql.lstrip().startswith("select"):
                return Table(cursor.connection, f"({sql}) as query").to_arrow_table()
            return cursor.execute(sql)

    def load(self, project, name, table):
        from ab_shrinkage.adapters.postgres import _postgres_type

        columns = ", ".join(
            f'"{field.name.replace(chr(34), chr(34) * 2)}" {_postgres_type(field.type)}' for field in table.schema
        )
        rows = io.BytesIO()
        csv.write_csv(table, rows)
        rows.seek(0)
        target = f"{project.schema}.{name}"
        with self.cursor() as cursor:
            cursor.execute(f"create schema if not exists {project.schema}; drop table if exists {target} cascade")
            cursor.execute(f"create table {target} ({columns})")
            cursor.copy_expert(f"copy {target} from stdin (format csv, header, freeze)", rows)
            cursor.execute(f"analyze {target}")


class SparkConnect:
    name = "spark"

    def __init__(self, port):
        self.address = f"sc://127.0.0.1:{port}"

    @contextlib.contextmanager
    def session(self):
        """A new one each time: a session caches the files of tables that dbt then replaces."""
        from pyspark.sql import SparkSession

        # PySpark sets variables that would put every later subprocess in Connect mode.
        with mock.patch.dict(os.environ), SparkSession.builder.remote(self.address).create() as session:
            yield session

    def profile(self, project):
        # A zone far from UTC, on which no result may depend.
        parameters = {"spark.remote": self.address, "spark.sql.session.timeZone": "Pacific/Auckland"}
        return {"type": "spark_py", "method": "session", "host": "unused", "server_side_parameters": parameters}

    def query(self, project, sql):
        with self.session() as session:
            return session.sql(sql).toArrow()

    def load(self, project, name, table):
        file = project.path / f"{name}.parquet"
        pq.write_table(table, file, coerce_timestamps="us")
        with self.session() as session:
            session.sql(f"create schema if not exists {project.schema}")
            session.read.parquet(str(file)).write.mode("overwrite").saveAsTable(f"{project.schema}.{name}")


_SMALL_SPARK = {
    "spark.master": "local[2]",
    "spark.driver.memory": "2g",
    "spark.buffer.pageSize": "1m",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
}


class SparkSession:
    """Spark inside the dbt process. Its catalog admits one process at a time, so results are read as files."""

    name = "spark_session"

    def __init__(self, **parameters):
        self.parameters = _SMALL_SPARK | parameters

    def profile(self, project):
        parameters = self.parameters | {"spark.sql.warehouse.dir": str(project.path / "warehouse")}
        return {"type": "spark_py", "method": "session", "host": "unused", "server_side_parameters": parameters}

    def query(self, project, sql):
        name = sql.rpartition(".")[2]
        return pq.read_table(project.path / "warehouse" / f"{project.schema}.db" / name)

    def load(self, project, name, table):
        file = project.path / f"{name}.parquet"
        pq.write_table(table, file, coerce_timestamps="us")
        program = (
            "from pyspark.sql import SparkSession; "
            f"settings = {self.profile(project)['server_side_parameters']!r}; "
            "spark = SparkSession.builder.enableHiveSupport().config(map=settings).getOrCreate(); "
            f"spark.sql('create schema if not exists {project.schema}'); "
            f"spark.catalog.createTable('{project.schema}.{name}', {str(file)!r}, 'parquet')"
        )
        subprocess.run([sys.executable, "-c", program], cwd=project.path, check=True, capture_output=True)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def postgres_server():
    """Yield a server whose one ordinary user owns a database, with a collation and a zone that are not C and UTC."""
    on_path = shutil.which("initdb")
    programs = Path(on_path).resolve().parent if on_path else max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, *arguments], check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL
            )

        run("initdb", "-D", "data", "-U", "postgres", "-E", "utf8", "--locale=C.UTF-8", "-A", "trust",
            "--locale-provider=icu", "--icu-locale=en-US")  # fmt: skip
        options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off -c timezone=America/Denver -c shared_buffers=1GB"
        run("pg_ctl", "-D", "data", "-o", options, "-l", "log", "-w", "start")
        try:
            setup = ["-c", "create user analyst", "-c", "create database analytics owner analyst"]
            run("psql", "-h", "127.0.0.1", "-p", str(port), "-U", "postgres", *setup)
            yield Postgres(port)
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


@contextlib.contextmanager
def spark_connect_server():
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        settings = _SMALL_SPARK | {
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": str(port),
            "spark.sql.warehouse.dir": folder,
        }
        program = (
            "import sys; from pyspark.sql import SparkSession; "
            f"spark = SparkSession.builder.config(map={settings!r}).getOrCreate(); "
            "print('up', flush=True); sys.stdin.read(); spark.stop()"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        # The server stops when its standard input closes.
        with subprocess.Popen([sys.executable, "-c", program], cwd=folder, text=True, **pipes) as server:
            assert server.stdout.readline() == "up\n", "Spark did not start. It needs Java 17 or later."
            yield SparkConnect(port)
