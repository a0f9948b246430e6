"""The framework-neutral workload of an AutoTVM task, from its name and arguments in any release."""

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
    numbers = [arg for arg in rest[2:] if not isinstance(arg, str | None)]
    words = [arg for arg in rest[2:] if isinstance(arg, str) and arg]
    layout = next(
        (word[:4] for word in words if word.startswith(LAYOUTS)), "NHWC" if "nhwc" in name.lower() else "NCHW"
    )
    out_dtype = next((word for word in words if not word.startswith(LAYOUTS) and word[0].islower()), dtype)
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


def _channels_first(name: str, layout: str, data: Dims, kernel: Dims) -> tuple[Dims, Dims]:
    (n, c, h, w), (a, b, third, fourth) = (data[layout.index(axis)] for axis in "NCHW"), kernel
    if len(data) != 4:
        raise ValueError(data)
    if layout != "NCHW":
        as_written = "depthwise" in name or "direct_simd" in name or "nhwc_dsp" in name
        kernel = (third, fourth, a, b) if as_written else (fourth, third, a, b)
    return (n, c, h, w), kernel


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
