"""Lint the SQL that the macros generate, which sqlfluff passes over when it lints the models that call them."""

import subprocess
import sys
import tempfile
from pathlib import Path

from support.project import PROGRAMS, ROOT, Project
from support.samples import compile_every_feature

with tempfile.TemporaryDirectory() as folder:
    # The default dialect has grouping sets, and sqlfluff can parse it.
    compiled = compile_every_feature(Project(Path(folder)), "default__shrinkage_dialect")
    # dbt pastes the ephemeral models into these without indenting them. They are linted on their own.
    compiled = {name: sql for name, sql in compiled.items() if "__dbt__cte__" not in sql}
    # Indenting the subquery would also indent any text of the user's that spans lines.
    compiled["unit_rows"] = compiled["unit_rows"].strip().removeprefix("select * from (").removesuffix(")")
    files = {Path(folder, f"{name}.sql"): sql for name, sql in compiled.items()}
    for file, sql in files.items():
        file.write_text(sql.strip() + "\n")
    command = [PROGRAMS / "sqlfluff", "lint", "--config", ROOT / "lint" / "compiled.cfg", "--processes", "0", *files]
    sys.exit(subprocess.run(command, cwd=folder).returncode)
