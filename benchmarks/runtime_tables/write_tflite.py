"""Writes the table of the installed LiteRT: its operators, the versions of their kernels, and their options.

In an environment with `ai-edge-litert`: python benchmarks/runtime_tables/write_tflite.py
"""

import inspect
import re
from importlib import metadata

import flatbuffers
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from table_file import write

CUSTOM_OPERATORS = ("AudioSpectrogram", "Mfcc", "NumericVerify", "TFLite_Detection_PostProcess")
CODES = {
    "Bool": "?",
    "Int8": "b",
    "Uint8": "B",
    "Int32": "i",
    "Uint32": "I",
    "Int64": "q",
    "Uint64": "Q",
    "Float32": "f",
}


def members(enum):
    return {name: number for name, number in vars(enum).items() if not name.startswith("_")}


def has_kernel(code, version):
    """The interpreter looks up every operator code when it opens a model, also one that no node uses."""
    model, operator, builder = schema.ModelT(), schema.OperatorCodeT(), flatbuffers.Builder(0)
    operator.builtinCode, operator.deprecatedBuiltinCode, operator.version = code, min(code, 127), version
    subgraph = schema.SubGraphT()
    subgraph.tensors, subgraph.inputs, subgraph.outputs, subgraph.operators = [], [], [], []
    model.version, model.operatorCodes, model.subgraphs, model.buffers = 3, [operator], [subgraph], [schema.BufferT()]
    builder.Finish(model.Pack(builder), b"TFL3")
    try:
        Interpreter(model_content=bytes(builder.Output()))
    except ValueError:
        return False
    return True


def operator_entry(code):
    versions = [version for version in range(1, 25) if has_kernel(code, version)] or [None]
    return {"code": code, "oldest_version": versions[0], "newest_version": versions[-1]}


def option_fields(table):
    """Name, field number, type and default of each option that is a number, a vector of numbers or text."""
    for name, accessor in vars(getattr(schema, table)).items():
        source = inspect.getsource(accessor) if hasattr(schema, f"{table}Add{name}") else ""
        number = re.search(r"self._tab.Get\(flatbuffers.number_types.(\w+)Flags", source)
        if "self._tab.String(" in source:
            kind, default = "text", ""
        elif number and "self._tab.Vector(" in source:
            kind, default = f"[{CODES[number[1]]}]", []
        elif number:
            kind, default = CODES[number[1]], getattr(getattr(schema, f"{table}T")(), name[0].lower() + name[1:])
        else:
            continue
        field = int(re.search(r"Offset\((\d+)\)", source)[1]) // 2 - 2
        yield [re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower(), field, kind, default]


def options(union):
    found = {str(number): list(option_fields(name)) for name, number in members(union).items() if number}
    return {number: fields for number, fields in found.items() if fields}


if __name__ == "__main__":
    builtins = members(schema.BuiltinOperator)
    custom = {"code": builtins.pop("CUSTOM"), "oldest_version": 1, "newest_version": 1}
    operators = {name: operator_entry(code) for name, code in builtins.items()} | dict.fromkeys(
        CUSTOM_OPERATORS, custom
    )
    write(
        "tflite",
        metadata.version("ai-edge-litert"),
        operators=operators,
        options=options(schema.BuiltinOptions),
        options_2=options(schema.BuiltinOptions2),
    )
