"""Tells identity columns from context columns: rows of one series and time that differ in a column are two series.

Only the series that need a column get it as a label, so the others keep their ids.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from zooaudit.results.measuring.arrays import Codes, Each, codes_of, first_rows, only, texts
from zooaudit.results.measuring.rows_of_table import Piece, variant_of

Mask = NDArray[np.bool_]
SERIES = ("model", "device", "runtime", "variant", "metric")
CONTEXT = ("runtime_version", "host")
"""These part a series only where they are run side by side, since an upgrade must not hide its own regression."""


def joined(pieces: Sequence[Piece]) -> Piece:
    names = dict.fromkeys(name for piece in pieces for name in piece.candidates)
    order = sorted(names, key=lambda name: {"heading": 0, "headings": 2, "table": 3}.get(name, 1))
    candidates = {
        name: pa.concat_arrays([piece.candidates.get(name, texts("", len(piece.batch))) for piece in pieces])
        for name in order
    }
    return Piece(pa.concat_batches([p.batch for p in pieces]), candidates, pa.concat_arrays([p.repeat for p in pieces]))


def split(piece: Piece) -> pa.RecordBatch:
    batch = piece.batch
    series = codes_of(*(batch[name] for name in SERIES))
    times = codes_of(series, batch["measured_at"])
    moments = codes_of(times, piece.repeat)
    labels = {}
    for name, column in [*piece.candidates.items(), *((name, batch[name]) for name in CONTEXT)]:
        if moments.max(initial=-1) + 1 == len(moments):
            break
        needs = _needs(series, times, moments, codes_of(column), side_by_side=name not in piece.candidates)[series]
        if needs.any():
            labels[name] = only(column, needs)
            moments = codes_of(moments, labels[name])
    if not labels:
        return batch

    def variant(old: str | None, *cells: str | None) -> str | None:
        pairs = dict(pair.partition("=")[::2] for pair in re.split(r",(?=[^,=]+=)", old or "") if pair)
        added = {f"{name}_" if name in pairs else name: cell for name, cell in zip(labels, cells, strict=True) if cell}
        return variant_of({**pairs, **added}) if added else old

    variants = Each(variant, batch["variant"], *labels.values()).arrow(pa.string())
    return batch.set_column(batch.schema.get_field_index("variant"), "variant", variants)


def _needs(series: Codes, times: Codes, moments: Codes, cells: Codes, *, side_by_side: bool) -> Mask:
    """For each series, whether the column is part of its identity."""
    count = series.max() + 1

    def per_series(groups: Codes, chosen: Mask | None = None) -> Codes:
        rows = first_rows(groups)
        return np.bincount(series[rows if chosen is None else rows[chosen]], minlength=count)

    def has_several(groups: Codes, inner: Codes) -> Mask:
        return np.bincount(groups[first_rows(codes_of(groups, inner))]) > 1

    clashes = per_series(moments, has_several(moments, cells))
    one_time = per_series(times) == 1
    if side_by_side:
        no_repeats = per_series(codes_of(moments, cells)) == np.bincount(series)
        return np.where(one_time, (clashes > 0) & no_repeats, 2 * clashes > per_series(moments))
    # A column whose values never come again, such as a job's name, only changes over time.
    named = codes_of(series, cells)
    comes_again = per_series(named, has_several(named, times)) > 0
    return np.asarray((clashes > 0) & (one_time | comes_again))
