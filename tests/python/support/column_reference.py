"""docs/columns.md, from the YAML that also gives the contracts and the warehouse's comments. `make docs` writes it."""

from pathlib import Path

import yaml

ROOT = Path(__file__).parents[3]
PAGE = ROOT / "docs" / "columns.md"
OPENING = """# Columns

Every column of the [tables](tables.md). `make docs` makes this page from `models/marts/_marts.yml`.
"""
TYPES = {"string": "text", "bigint": "integer", "boolean": "boolean"}


def shown_type(data_type):
    return "time" if "timestamp" in data_type else TYPES.get(data_type, "number")


def column_reference():
    sections = [OPENING]
    for model in yaml.safe_load((ROOT / "models" / "marts" / "_marts.yml").read_text())["models"]:
        rows = [
            f"| `{column['name']}` | {shown_type(column['data_type'])} | {column['description']} |\n"
            for column in model["columns"]
        ]
        heading = f"## `{model['name']}`\n\n{model['description'].strip()}\n\n"
        sections.append(heading + "| Column | Type | Meaning |\n|---|---|---|\n" + "".join(rows))
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(column_reference())
