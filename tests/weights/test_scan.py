import hashlib
import io
import itertools
import random

import ml_dtypes
import numpy as np
import pytest

from zooaudit.reading.one_pass import BLOCK_BYTES, OnePass
from zooaudit.weights.dtypes import DTYPES
from zooaudit.weights.rows import Tensor
from zooaudit.weights.scan import Stored, scan, scan_bytes, scan_file

WHOLE_BYTES = [name for name, dtype in DTYPES.items() if dtype.kind in ("float", "integer") and dtype.bits >= 8]


def unscanned(dtype, elements, name="t"):
    return Tensor(name, dtype, [elements], elements, None)


@pytest.mark.parametrize("dtype", [*WHOLE_BYTES, "complex64"])
def test_counts_agree_with_numpy_wherever_the_pieces_are_cut(dtype):
    dice, kind = random.Random(dtype), np.dtype(getattr(ml_dtypes, dtype, dtype))
    values = np.frombuffer(dice.randbytes(4000 * kind.itemsize), kind).copy()
    with np.errstate(all="ignore"):
        values[:4] = np.array([0.0, -0.0, np.inf, -np.inf]).astype(kind)
        numbers = values.astype("complex128" if dtype == "complex64" else "float64")
    data = memoryview(values.tobytes())
    cuts = sorted([0, *dice.sample(range(len(data)), 9), len(data)])
    found = scan(unscanned(dtype, 4000), (data[start:end] for start, end in itertools.pairwise(cuts)))
    assert (found.nans, found.infinities) == ((~np.isfinite(numbers)).sum(), np.isinf(numbers).sum())
    assert found.zeros == (numbers == 0).sum()
    assert found.minus_infinities == (0 if dtype == "complex64" else (numbers == -np.inf).sum())
    assert found == scan_bytes(unscanned(dtype, 4000), bytes(data))


@pytest.mark.parametrize(("dtype", "zeros"), [("int4", 2), ("float4_e2m1fn", 3)])
def test_two_values_share_a_byte_and_padding_is_no_value(dtype, zeros):
    found = scan_bytes(unscanned(dtype, 5), bytes([0x10, 0x08, 0x03]))
    assert (found.nans, found.zeros) == (0, zeros)


def test_a_block_is_judged_by_its_scales():
    scales = np.float16([[1, 0], [0, 0], [0, 2], [1, np.inf]])
    found = scan_bytes(unscanned("Q4_1", 128), b"".join(pair.tobytes() + b"\x7f" * 16 for pair in scales))
    assert (found.nans, found.zeros) == (32, 32)


@pytest.mark.parametrize(("dtype", "size"), [("MXFP4", 17), ("made-up", 32), ("float32", 127)])
def test_what_cannot_be_counted_is_unknown_but_has_a_hash(dtype, size):
    found = scan_bytes(unscanned(dtype, 32), bytes(size))
    assert (found.nans, found.zeros) == (None, None)
    assert found.values_hash != scan_bytes(unscanned(dtype, 32), b"\1" * size).values_hash


def test_each_byte_is_read_once_and_the_hash_is_of_the_bytes_that_were_parsed():
    class Counted(io.BytesIO):
        count = 0

        def read(self, size):
            self.count += len(data := super().read(size))
            return data

    data = b"odd" + np.ones(BLOCK_BYTES, "float32").tobytes() + b"directory"
    raw = Counted(data)
    file = OnePass(raw, len(data), hashed=True)
    assert file.at(len(data) - 9, 9) == b"directory"
    raw.getbuffer()[-9:] = b"rewritten"
    half = BLOCK_BYTES // 2
    places = [Stored(unscanned("float32", half, str(start)), 3 + start * 4, half * 4) for start in (half, 0, 0)]
    assert [(each.name, each.zeros) for each in scan_file(file, places)] == [(str(half), 0), ("0", 0), ("0", 0)]
    assert (file.sha256(), raw.count) == (hashlib.sha256(data).hexdigest(), len(data))


def test_overlapping_tensors_are_not_scanned_without_end():
    places = [Stored(unscanned("int8", 1000 - start), start, 1000 - start) for start in range(100)]
    found = scan_file(OnePass(io.BytesIO(bytes(1000)), 1000), places)
    assert [each.zeros for each in found[:5]] == [1000, 999, 998, 997, None]
