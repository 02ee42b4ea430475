"""What the dbt Python models call: each engine's frames in and out, and the tables in between."""

from typing import Any

import pyarrow as pa

import ab_shrinkage
from ab_shrinkage.stats import methods
from ab_shrinkage.warehouse import frames, tables

__all__ = ["Warehouse", "tables"]


class Warehouse:
    """A Python model's session, and the settings of the build."""

    def __init__(self, session: Any, settings: Any) -> None:
        self._session = session
        self._engine = frames.engine_of(settings)
        [row] = self.read(settings).to_pylist()
        if row["package_version"] != ab_shrinkage.__version__:
            raise RuntimeError(
                f"The ab_shrinkage dbt package is version {row['package_version']}, and its library is "
                f"{ab_shrinkage.__version__}. Run: pip install ./dbt_packages/ab_shrinkage"
            )
        self.settings = tables.Settings(methods.named(row["method"]), row["confidence"], row["backtest"])

    def read(self, frame: Any, *, needed: bool = True) -> pa.Table:
        """Fetch a `dbt.ref()`. One that is not needed costs nothing, and is empty."""
        return self._engine.read(frame) if needed else pa.table({})

    def write(self, table: pa.Table) -> Any:
        """Return what this engine's Python models must return, with explicit types."""
        return self._engine.write(self._session, table)
