"""Arrow columns to NumPy and back. Null is NaN on the NumPy side."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes


def numbers(table: pa.Table, name: str) -> Floats:
    values: Floats = table[name].cast(pa.float64()).to_numpy()
    return values


def equals(table: pa.Table, name: str, value: str | bool) -> Flags:
    wanted = pa.scalar(value)
    flags: Flags = pc.equal(table[name].cast(wanted.type), wanted).fill_null(False).to_numpy()
    return flags


def levels(table: pa.Table, name: str) -> Codes:
    """Number a text column's values in sorted order, so that no result depends on row order. Null is -1."""
    encoded = table[name].cast(pa.string()).combine_chunks().dictionary_encode()
    rank = pc.rank(encoded.dictionary).cast(pa.int64()).take(encoded.indices)
    codes: Codes = rank.fill_null(0).to_numpy() - 1
    return codes


def groups(table: pa.Table, names: Sequence[str]) -> Codes:
    return dense_codes(*(levels(table, name) for name in names))


def beside(keys: pa.Table, values: Mapping[str, Floats]) -> pa.Table:
    """Put results beside their keys. What is not finite becomes null."""
    types = {"q_df": np.int64, "is_outlier": np.bool_}
    columns = {name: keys[name].cast(pa.string()) for name in keys.column_names}
    for name, value in values.items():
        missing = ~np.isfinite(value)
        columns[name] = pa.array(
            np.where(missing, 0, value).astype(types[name]) if name in types else value, mask=missing
        )
    return pa.table(columns)


def with_constant(table: pa.Table, name: str, text: str) -> pa.Table:
    return table.append_column(name, pa.repeat(text, table.num_rows))
