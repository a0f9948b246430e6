"""Writes the table of the installed OpenVINO: the opsets that hold each operator.

On Linux, in an environment with `openvino`: python benchmarks/runtime_tables/write_openvino.py
"""

import itertools
import re
from importlib import metadata
from pathlib import Path

import openvino
from openvino._pyopenvino import NodeFactory
from table_file import write


def candidates():
    """OpenVINO does not list its operators, so their names are taken from the symbols of its library."""
    library = next(Path(openvino.__file__).parent.glob("libs/libopenvino.so*")).read_bytes()
    symbols = re.findall(rb"_ZTVN2ov2op(?:2v\d|3v\d\d)(\d+)(\w+)", library)
    return sorted({name[: int(length)].decode() for length, name in symbols})


def factories():
    for number in itertools.count(1):
        try:
            yield number, NodeFactory(f"opset{number}")
        except RuntimeError:
            return


def holds(factory, name):
    try:
        factory.create(name)
    except RuntimeError as error:  # a few, such as Constant, exist but cannot be made without arguments
        return "Couldn't create operat" not in str(error)
    return True


if __name__ == "__main__":
    opsets = dict(factories())
    found = {name: [number for number in opsets if holds(opsets[number], name)] for name in candidates()}
    found["Const"] = found["Constant"]  # its name in a file
    operators = {name: {"opsets": numbers} for name, numbers in sorted(found.items()) if numbers}
    write("openvino", metadata.version("openvino"), operators=operators)
