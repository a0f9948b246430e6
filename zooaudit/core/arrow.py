"""Rows as Arrow batches, typed by their annotations."""

import sys
import types
import typing
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal

import pyarrow as pa

UNSTORABLE = (OverflowError, UnicodeError, pa.ArrowInvalid)
"""What `to_batch` raises for a value that its column cannot hold."""

_PLAIN = {
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    bool: pa.bool_(),
    bytes: pa.binary(),
    datetime: pa.timestamp("us"),
}
_MARKED = {"json": pa.string(), "timestamp": pa.timestamp("us")}


def to_batch(row_type: type, rows: Sequence[tuple[Any, ...]]) -> pa.RecordBatch:
    if isinstance(rows, pa.RecordBatch):
        return rows
    schema = arrow_schema(row_type)
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    arrays = [pa.array(column, field.type) for column, field in zip(columns, schema, strict=True)]
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


@cache
def arrow_schema(row_type: type) -> pa.Schema:
    hints = typing.get_type_hints(row_type, include_extras=True)
    return pa.schema([(name, _arrow_type(hint)) for name, hint in hints.items()])


def _arrow_type(hint: Any) -> pa.DataType:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return _MARKED[arguments[1]]
    if origin in (typing.Union, types.UnionType):
        return _arrow_type(arguments[0])
    if origin is list:
        return pa.list_(_arrow_type(arguments[0]))
    return pa.string() if origin is Literal else _PLAIN[hint]


def spare_pandas() -> None:
    """pyarrow imports pandas, 0.4 s, just to ask whether a list is a Series. It asks once and remembers the answer.

    Only for processes that are ours alone, since pyarrow then no longer recognises pandas objects by itself.
    """

    class NoPandas:
        def find_spec(self, name: str, *_: object) -> None:
            if name == "pandas":
                raise ImportError(name)

    finder: Any = NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
