"""What the dbt Python models call: each engine's frames in and out, and the tables in between."""

from typing import Any

import pyarrow as pa

import ab_shrinkage
from ab_shrinkage.warehouse import frames, tables
from ab_shrinkage.warehouse.columns import with_constant

__all__ = ["Warehouse", "tables"]


class Warehouse:
    """A Python model's session, and the settings of the build."""

    def __init__(self, session: Any, build: Any) -> None:
        self._session = session
        self._engine = frames.engine_of(build)
        self._engine.prepare(session)
        [row] = self.read(build).to_pylist()
        if row["package_version"] != ab_shrinkage.__version__:
            raise RuntimeError(
                f"The ab_shrinkage dbt package is version {row['package_version']}, and its library is "
                f"{ab_shrinkage.__version__}. Run: pip install ./dbt_packages/ab_shrinkage"
            )
        self.settings = tables.Settings(row["method"], row["toward"], row["confidence"], row["has_backtest"])
        self._build_id = row["build_id"]

    def read(self, frame: Any, *, needed: bool = True) -> pa.Table:
        """Fetch a `dbt.ref()`. One that is not needed costs nothing, and is empty."""
        return self._engine.read(frame) if needed else pa.table({})

    def write(self, table: pa.Table) -> Any:
        """Return what this engine's Python models must return, with explicit types and the build's id."""
        return self._engine.write(self._session, with_constant(table, "build_id", self._build_id))
