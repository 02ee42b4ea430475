"""Arrow columns to NumPy and back. Null is NaN on the NumPy side.

Arrow's own conversions import pandas, which adds a twentieth to a small build. So these share buffers instead.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ab_shrinkage.stats.arrays import Codes, Flags, Floats, dense_codes


def numbers(table: pa.Table, name: str) -> Floats:
    return _to_numpy(_one_array(table, name, pa.float64()), null=np.nan)


def flags(table: pa.Table, name: str) -> Flags:
    is_true: Flags = numbers(table, name) == 1
    return is_true


def equals(table: pa.Table, name: str, text: str) -> Flags:
    encoded = _one_array(table, name, pa.string()).dictionary_encode()
    is_wanted = np.array([value == text for value in encoded.dictionary.to_pylist()] + [False])
    rows: Flags = is_wanted[_to_numpy(encoded.indices, null=-1)]
    return rows


def levels(table: pa.Table, name: str) -> Codes:
    """Number a text column's values in sorted order, so that no result depends on row order. Null is -1."""
    encoded = _one_array(table, name, pa.string()).dictionary_encode()
    return _to_numpy(pc.rank(encoded.dictionary).cast(pa.int64()).take(encoded.indices), null=0) - 1


def groups(table: pa.Table, names: Sequence[str]) -> Codes:
    return dense_codes(*(levels(table, name) for name in names))


def beside(table: pa.Table, keys: Sequence[str], rows: Codes, values: Mapping[str, Floats]) -> pa.Table:
    """Put results beside the keys of the rows that they are for. What is not finite becomes null."""
    types = {"q_df": pa.int64(), "is_outlier": pa.bool_()}
    positions = _to_arrow(rows)
    columns = {name: table[name].cast(pa.string()).take(positions) for name in keys}
    columns |= {name: _to_arrow(value).cast(types.get(name, pa.float64())) for name, value in values.items()}
    return pa.table(columns)


def with_constant(table: pa.Table, name: str, text: str) -> pa.Table:
    letters = text.encode()
    [value] = pa.StringArray.from_buffers(1, pa.py_buffer(np.array([0, len(letters)], np.int32)), pa.py_buffer(letters))
    return table.append_column(name, pa.repeat(value, table.num_rows))


def _one_array(table: pa.Table, name: str, kind: pa.DataType) -> pa.Array:
    # An empty table has no chunks.
    return pa.concat_arrays(table[name].cast(kind).chunks or [pa.nulls(0, kind)])


def _to_numpy(array: pa.Array, null: float) -> NDArray[Any]:
    dtype = array.type.to_pandas_dtype()
    [filler] = _to_arrow(np.array([null], dtype), nan_is_null=False)
    return np.from_dlpack(pc.coalesce(array, filler))


def _to_arrow(values: NDArray[Any], nan_is_null: bool = True) -> pa.Array:
    validity = pa.py_buffer(np.packbits(np.isfinite(values), bitorder="little")) if nan_is_null else None
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), values.size, [validity, data])
