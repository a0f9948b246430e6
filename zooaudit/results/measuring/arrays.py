"""Work on columns, done once for each different cell."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Column = Any
"""An Arrow array or a NumPy array of integers."""


def codes_of(*columns: Column) -> Codes:
    """A number from 0 up for each row. Rows that are equal in all the columns have the same."""
    codes = None
    for column in columns:
        encoded = pc.dictionary_encode(pa.array(column) if isinstance(column, np.ndarray) else column, "encode")
        own: Codes = encoded.indices.to_numpy().astype(np.int64)
        if codes is None:
            codes = own
        elif len(encoded.dictionary) > 1:
            codes = codes_of(codes * len(encoded.dictionary) + own)
    assert codes is not None
    return codes


def first_rows(codes: Codes) -> Codes:
    """For each code, the first row that has it."""
    rows = np.zeros(codes.max(initial=-1) + 1, np.int64)
    rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return rows


class Each:
    """The results of a function for each row of some columns."""

    def __init__(self, function: Callable[..., Any], *columns: pa.Array) -> None:
        self.codes = codes_of(*columns)
        rows = first_rows(self.codes)
        self.results = [function(*cells) for cells in zip(*(c.take(rows).to_pylist() for c in columns), strict=True)]

    def arrow(self, kind: pa.DataType, part: Callable[[Any], Any] | None = None) -> pa.Array:
        return pa.array(self._parts(part), kind).take(self.codes)

    def numpy(self, kind: type, part: Callable[[Any], Any] | None = None) -> NDArray[Any]:
        return np.array(self._parts(part), kind)[self.codes]

    def at(self, row: int) -> Any:
        return self.results[self.codes[row]]

    def _parts(self, part: Callable[[Any], Any] | None) -> Sequence[Any]:
        return self.results if part is None else [part(result) for result in self.results]


def texts(text: str | None, rows: int) -> pa.Array:
    return pa.repeat(pa.scalar(text, pa.string()), rows)


def mask(array: pa.Array) -> NDArray[np.bool_]:
    result: NDArray[np.bool_] = array.to_numpy(zero_copy_only=False)
    return result


def only(array: pa.Array, keep: NDArray[np.bool_]) -> pa.Array:
    """Null in the other rows."""
    return pc.if_else(pa.array(keep), array, pa.scalar(None, array.type))
