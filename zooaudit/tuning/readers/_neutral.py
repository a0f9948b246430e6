"""The framework-neutral workload of an AutoTVM task, from its name and arguments in any release."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from zooaudit.operators import workloads
from zooaudit.operators.rows import Workload

Dims = tuple[int, ...]
KERNEL_LAYOUTS = {"NCHW": "OIHW", "NHWC": "HWIO", "HWCN": "HWIO", "HWNC": "HWOI"}
"""The usual layout of the kernel, for each layout of the data."""
OTHER_OPERATORS = re.compile("bitserial|deformable|sparse|backward|without_weight_transform|without_transform")
"""Tasks with these words in their name compute something else, or log a kernel that is already transformed."""


class Options(NamedTuple):
    """What a convolution's name and its arguments after the two tensors say. Few are distinct, so they are cached."""

    strides: Dims
    padding: Dims | None
    """None for "SAME", which depends on the kernel."""
    dilation: Dims
    groups: int | None
    """None for depthwise."""
    out_dtype: str | None
    layout: str
    output_padding: Dims | None
    kernel_layout: str
    """For a depthwise kernel, O is the channels and I their multiplier. A transposed kernel has O and I swapped."""


def workload(name: str, args: list[Any], restated: Any = None) -> Workload | None:
    """None for packed tensors, other operators and users' own templates. `restated` is a 0.1 record's `workload`."""
    if OTHER_OPERATORS.search(name):
        return None
    try:
        (first, data, dtype, *_), (second, kernel, *_) = args[:2]
        if first != "TENSOR" or second != "TENSOR" or type(dtype) is not str:
            return None
        if "conv2d" in name:
            own_order = restated and name.startswith(("topi_x86", "topi_intel_graphics"))
            options = _options(name, orjson.dumps(restated[3:] if own_order else args[2:]).decode())
            return _convolution(_dims(data, 4), _dims(kernel, 4), dtype, options)
        if "dense" in name:
            out_dtype = args[3] if len(args) > 3 and isinstance(args[3], str) else None
            (rows, inputs), (outputs, width) = _dims(data, 2), _dims(kernel, 2)
            return workloads.dense(rows, inputs, outputs, dtype, out_dtype or dtype) if width == inputs else None
    except (ValueError, TypeError, IndexError, KeyError):  # a task's arguments can have any form
        pass
    return None


def _convolution(data: Dims, kernel: Dims, dtype: str, options: Options) -> Workload | None:
    strides, padding, dilation, groups, out_dtype, layout, output_padding, kernel_layout = options
    if layout != "NCHW":
        data = tuple(data[layout.index(axis)] for axis in "NCHW")
        kernel = tuple(kernel[kernel_layout.index(axis)] for axis in "OIHW")
    if groups is None:
        kernel, groups = (kernel[0] * kernel[1], 1, *kernel[2:]), data[1]
    if data[1] != (kernel[1] * groups if output_padding is None else kernel[0]):
        return None  # the task has a layout that we do not know, and a wrong workload is worse than none
    if padding is None:
        height, width = ((size - 1) * step for size, step in zip(kernel[2:], dilation, strict=True))
        padding = (height - height // 2, width - width // 2, height // 2, width // 2)
    return workloads.convolution(
        data, kernel, strides, padding, dilation, groups, dtype, out_dtype or dtype, layout, output_padding
    )


@lru_cache(maxsize=2**12)
def _options(name: str, written: str) -> Options:
    strides, padding, *rest = orjson.loads(written)
    numbers = [arg for arg in rest if not isinstance(arg, str | None)]
    words = [arg for arg in rest if isinstance(arg, str)]
    depthwise, transposed = "depthwise" in name, "transpose" in name
    # In every task that has groups, they follow the dilation (if transposed, the output padding).
    groups = numbers[1] if len(numbers) > 1 and type(numbers[1]) is int else 1
    stated = (word[:4] for word in words if word[:4] in KERNEL_LAYOUTS)
    usual = "NHWC" if "direct_simd" in name else "NCHW"
    layout = next(stated, None) or next((each for each in KERNEL_LAYOUTS if each in name.upper()), usual)
    return Options(
        _pair(strides),
        _padding(padding),
        _pair(numbers[0]) if numbers and not transposed else (1, 1),
        None if depthwise else groups,
        next((word for word in words if word[:1].islower()), None),
        layout,
        (_pair(numbers[0]) if numbers else (0, 0)) if transposed else None,
        _kernel_layout(name, layout),
    )


def _kernel_layout(name: str, layout: str) -> str:
    if layout == "NHWC" and ("cudnn" in name or "ohwi" in name):
        return "OHWI"
    if layout == "NHWC" and any(word in name for word in ("depthwise", "direct_simd", "nhwc_dsp")):
        return "HWOI"
    return KERNEL_LAYOUTS[layout]


def _padding(written: Any) -> Dims | None:
    if written in ("SAME", "VALID"):
        return None if written == "SAME" else (0, 0, 0, 0)
    return _dims(written, 4) if isinstance(written, list) and len(written) == 4 else _pair(written) * 2


def _pair(written: Any) -> Dims:
    return _dims(written if isinstance(written, list) else [written, written], 2)


def _dims(written: Any, rank: int) -> Dims:
    for size in written:
        if type(size) is not int or not 0 <= size < 2**31:
            raise ValueError(size)
    if len(written) != rank:
        raise ValueError(written)
    return tuple(written)
