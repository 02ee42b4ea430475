"""dbt's own Postgres and Spark adapters, with Python models that run in the dbt process."""

from collections.abc import Callable
from typing import Any

from dbt_common.exceptions import DbtRuntimeError


def run_model(compiled_code: str, load: Callable[[str], Any], session: Any) -> Any:
    """Run a compiled Python model, whose `dbt.ref()` gives `load(relation)`."""
    module: dict[str, Any] = {"__name__": "dbt_python_model"}
    try:
        exec(compile(compiled_code.lstrip(), "<dbt Python model>", "exec"), module)
        return module["model"](module["dbtObj"](load), session)
    except Exception as error:
        raise DbtRuntimeError(f"Python model failed: {type(error).__name__}: {error}") from error
