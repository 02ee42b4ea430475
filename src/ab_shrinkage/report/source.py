"""Read the built tables through the project's own dbt profile."""

import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
from dbt.cli.main import dbtRunner

Row = dict[str, Any]
Tables = dict[str, list[Row]]


def read_tables(experiment: str | None, dbt_options: Mapping[str, str | None]) -> Tables:
    errors: list[str] = []

    def keep_errors(event: Any) -> None:
        if event.info.level == "error":
            errors.append(event.info.msg)

    with tempfile.TemporaryDirectory() as folder:
        command = ["run-operation", "ab_shrinkage._export_report_tables", "--log-level", "none", "--no-write-json"]
        command += ["--args", json.dumps({"folder": folder, "experiment": experiment}, ensure_ascii=False)]
        for name, value in dbt_options.items():
            command += [] if value is None else [f"--{name.replace('_', '-')}", value]
        result = dbtRunner(callbacks=[keep_errors]).invoke(command)
        if not result.success:
            raise click.ClickException(_one_line(str(result.exception or "".join(errors[:1]))))
        # Snowflake's names are upper case.
        return {
            file.stem: [{name.lower(): value for name, value in row.items()} for row in json.loads(file.read_bytes())]
            for file in Path(folder).iterdir()
        }


def _one_line(message: str) -> str:
    if ours := re.search(r"ab_shrinkage: (.*)", message):
        return ours[1]
    if "Could not set lock" in message or "being used by another process" in message:
        return "Another program has the database file open. Close it, and run this again."
    if "export_report_tables" in message and "could not find" in message:
        return "This project does not have the ab_shrinkage package. Add it to packages.yml, and run `dbt deps`."
    cause = " ".join(re.sub(r"(Runtime|Database|Compilation) Error", "", message).split()).rstrip(".")
    return f"dbt could not read the tables: {cause}. `dbt debug` checks the project and its profile."
