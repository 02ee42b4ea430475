"""A starter project, with its own copy of the dbt package so that `dbt deps` needs no network."""

import importlib.metadata
import shutil
from pathlib import Path


def create(directory: Path) -> None:
    package = Path(str(importlib.metadata.distribution("ab-shrinkage").locate_file("ab_shrinkage/dbt_package")))
    roots = {Path(__file__).with_name("starter"): directory, package: directory / "vendor" / "ab_shrinkage"}
    files = {
        destination / file.relative_to(root): file
        for root, destination in roots.items()
        for file in root.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    for path in files:
        if path.exists() or path.is_symlink():
            raise FileExistsError(f"{path} exists already, so nothing was written. Choose a new or empty folder.")
    for path, file in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, path)
