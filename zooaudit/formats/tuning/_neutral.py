"""The framework-neutral workload of an AutoTVM task, from its name and arguments in any release."""

from functools import lru_cache
from typing import Any

from zooaudit.formats.base import workloads
from zooaudit.records.graphs import Workload

Dims = tuple[int, ...]
LAYOUTS = ("NCHW", "NHWC", "HWCN")


def workload(name: str, args: list[Any], restated: Any = None) -> Workload | None:
    """None for packed tensors, other operators and users' own templates. `restated` is a 0.1 record's `workload`."""
    try:
        if "conv2d" in name:
            return _convolution(name, args, restated)
        if "dense" in name:
            (rows, inputs), (outputs, _) = _shape(args[0]), _shape(args[1])
            out_dtype = args[3] if len(args) > 3 and isinstance(args[3], str) else None
            return workloads.dense(rows, inputs, outputs, _text(args[0][2]), out_dtype or args[0][2])
    except (ValueError, TypeError, IndexError, KeyError):  # arguments are free-form, so any of them can be unlike ours
        pass
    return None


def _convolution(name: str, args: list[Any], restated: Any) -> Workload:
    data, kernel, dtype = _shape(args[0]), _shape(args[1]), _text(args[0][2])
    rest = args[2:]
    if restated and name.startswith(("topi_x86", "topi_intel_graphics")):  # their own order varies
        rest = restated[3:]
    numbers = [arg for arg in rest[2:] if type(arg) is not str and arg is not None]
    layout, out_dtype = _words(name, dtype, *[arg for arg in rest[2:] if type(arg) is str])
    depthwise, transposed = "depthwise" in name, "transpose" in name
    data, kernel = _channels_first(name, layout, data, kernel)
    dilation = _pair(numbers[0]) if numbers and not transposed else (1, 1)
    groups = _dims([numbers[1]])[0] if "group" in name and len(numbers) > 1 else 1
    if depthwise:
        kernel, groups = (kernel[0] * kernel[1], 1, *kernel[2:]), data[1]
    return workloads.convolution(
        data,
        kernel,
        _pair(rest[0]),
        _padding(rest[1], kernel[2:], dilation),
        dilation,
        groups,
        dtype,
        out_dtype,
        layout,
        (_pair(numbers[0]) if numbers else (0, 0)) if transposed else None,
    )


@lru_cache(maxsize=256)
def _words(name: str, dtype: str, *words: str) -> tuple[str, str]:
    """The layout and the output's type, from the arguments that are text."""
    usual = "NHWC" if "nhwc" in name.lower() else "NCHW"
    layout = next((word[:4] for word in words if word.startswith(LAYOUTS)), usual)
    return layout, next((word for word in words if word[:1].islower()), dtype)


def _channels_first(name: str, layout: str, data: Dims, kernel: Dims) -> tuple[Dims, Dims]:
    if len(data) != 4 or len(kernel) != 4:
        raise ValueError(data)
    if layout == "NCHW":
        return data, kernel
    height, width, third, fourth = kernel
    as_written = "depthwise" in name or "direct_simd" in name or "nhwc_dsp" in name
    channels = (third, fourth) if as_written else (fourth, third)
    return tuple(data[layout.index(axis)] for axis in "NCHW"), (*channels, height, width)


def _padding(written: Any, kernel: Dims, dilation: Dims) -> Dims:
    if written == "VALID":
        return (0, 0, 0, 0)
    if written == "SAME":
        height, width = ((size - 1) * step for size, step in zip(kernel, dilation, strict=True))
        return (height - height // 2, width - width // 2, height // 2, width // 2)
    return _dims(written) if isinstance(written, list) and len(written) == 4 else _pair(written) * 2


def _pair(written: Any) -> Dims:
    first, second = _dims(written if isinstance(written, list) else [written, written])
    return first, second


def _shape(tensor: Any) -> Dims:
    if tensor[0] != "TENSOR":
        raise ValueError(tensor)
    return _dims(tensor[1])


def _dims(written: Any) -> Dims:
    for size in written:
        if type(size) is not int or not 0 <= size < 2**31:
            raise ValueError(size)
    return tuple(written)


def _text(written: Any) -> str:
    if not isinstance(written, str):
        raise ValueError(written)
    return written
