"""Builds small ncnn graphs for tests."""

from support.reading import read
from zooaudit.graphs.rows import Fault

OLDEST, MIDDLE, NEWEST = "ncnn 20210720", "ncnn 20221128", "ncnn 20260526"


def text_of(*layers):
    blobs = sum(int(layer.split()[3]) for layer in layers)
    return "\n".join(["7767517", f"{len(layers)} {blobs}", *layers, ""])


def graph(*layers, weights=None, **settings):
    return read(text_of(*layers), "m.param", {} if weights is None else {"m.bin": weights}, **settings)


def faults(result, runtime=NEWEST):
    return [(fault.code, fault.refused) for fault in result[Fault] if fault.runtime in (None, runtime)]
