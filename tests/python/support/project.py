"""A user's dbt project, which installs the package and runs the `dbt` command."""

import contextlib
import io
import os
import subprocess
import sys
import uuid
from pathlib import Path
from unittest import mock

import pandas as pd
import pyarrow as pa
import pytest
import yaml
from click.testing import CliRunner
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt.deprecations import reset_deprecations
from dbt_common.tests import enable_test_caching

from ab_shrinkage import cli
from support.engines import DuckDB

ROOT = Path(__file__).parents[3]
PROGRAMS = Path(sys.executable).parent
SEGMENT_KEYS = ["experiment_id", "metric", "arm", "dimension", "segment"]
QUIET = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_USE_COLORS": "false"}


def public_data(name, **options):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not in ../shared/data")
    return pd.read_csv(path, **options)


def raw(table):
    """Name a loaded table in the configuration."""
    return ["raw", table]


def run(*command, cwd, **environment):
    return subprocess.run(command, cwd=cwd, env=os.environ | QUIET | environment, text=True, capture_output=True)


@contextlib.contextmanager
def _dbt_in_this_process(folder):
    """This process has dbt's imports and its parsed Jinja already, which halves a small build."""
    enable_test_caching()
    reset_deprecations()
    with contextlib.chdir(folder), mock.patch.dict(os.environ, QUIET | {"DBT_LOG_LEVEL_FILE": "none"}):
        yield
    DuckDBConnectionManager.close_all_connections()


def run_dbt_here(*arguments, cwd):
    with _dbt_in_this_process(cwd), contextlib.redirect_stdout(io.StringIO()) as output:
        result = dbtRunner().invoke([str(argument) for argument in arguments])
    return subprocess.CompletedProcess(arguments, int(not result.success), output.getvalue(), "")


class Project:
    def __init__(self, path, engine=None):
        self.path, self.engine = path, engine or DuckDB()
        self.schema = f"s{uuid.uuid4().hex[:8]}"
        self.sources, self.settings, self.output = [], {}, ""
        (path / "dbt_packages").mkdir(parents=True)
        # What `dbt deps` makes of a local package.
        (path / "dbt_packages" / "ab_shrinkage").symlink_to(ROOT)
        self.write("packages.yml", {"packages": [{"local": str(ROOT)}]})
        self.use(self.engine)
        self.configure()

    def use(self, engine):
        self.engine = engine
        output = {"schema": self.schema, "threads": 2, **engine.profile(self)}
        self.write("profiles.yml", {"shop": {"target": "dev", "outputs": {"dev": output}}})

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(exist_ok=True, parents=True)
        file.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False), "utf-8")

    def load(self, **tables):
        for name, table in tables.items():
            arrow = pa.Table.from_pandas(table, preserve_index=False) if isinstance(table, pd.DataFrame) else table
            self.engine.load(self, name, arrow)
        return self.declare(*tables)

    def declare(self, *names):
        self.sources = sorted({*self.sources, *names})
        tables = [{"name": name} for name in self.sources]
        self.write("models/sources.yml", {"sources": [{"name": "raw", "schema": self.schema, "tables": tables}]})
        return self

    def configure(self, inputs=None, **settings):
        variables = {f"shrinkage__{name}": value for name, value in {"inputs": inputs, **settings}.items()}
        self.write("dbt_project.yml", {"name": "shop", "profile": "shop", "vars": variables, **self.settings})
        return self

    def dbt(self, *arguments, passes=True, **environment):
        # A process reads its environment once, and holds one Spark session.
        if environment or self.engine.name != "duckdb":
            result = run(PROGRAMS / "dbt", *arguments, cwd=self.path, **environment)
        else:
            result = run_dbt_here(*arguments, cwd=self.path)
        self.output = result.stdout + result.stderr
        lines = [
            line for line in self.output.splitlines() if not any(word in line for word in (" START ", " SKIP ", " OK "))
        ]
        assert (result.returncode == 0) == passes, "\n".join(lines)[-6000:]
        return self

    def build(self, inputs, *, passes=True, **settings):
        return self.configure(inputs, **settings).dbt("build", passes=passes)

    def report(self, *options):
        """Run `ab-shrinkage report` in this process."""
        with _dbt_in_this_process(self.path):
            return CliRunner().invoke(cli.main, ["report", *options], catch_exceptions=False)

    def arrow(self, name):
        return self.engine.query(self, f"select * from {self.schema}.shrinkage__{name}")

    def table(self, name, **where):
        frame = self.arrow(name).to_pandas()
        for column, value in where.items():
            frame = frame[frame[column].isna() if value is None else frame[column] == value]
        keys = [key for key in ["check_name", *SEGMENT_KEYS, "method", "part", "sd", "message"] if key in frame]
        return frame.sort_values(keys, ignore_index=True)

    def row(self, name, **where):
        rows = self.table(name, **where)
        assert len(rows) == 1, rows.to_string()
        return rows.iloc[0]
