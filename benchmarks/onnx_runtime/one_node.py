"""Makes a model of one node from an operator's schema, as `wheel.Wheel` lists it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from onnx import ModelProto, TensorProto, TypeProto, helper

Schema = Mapping[str, Any]

_BY_TYPE = {"INT": 1, "FLOAT": 1.0, "STRING": "a", "INTS": [1, 1], "FLOATS": [1.0, 1.0], "STRINGS": ["a"]}
_TREE = {f"nodes_{key}ids": [0] for key in ("tree", "node", "feature", "truenode", "falsenode")}
_TREE |= {"nodes_modes": ["LEAF"], "nodes_values": [0.0]}
_LEAF = {"treeids": [0], "nodeids": [0], "ids": [0], "weights": [1.0]}
_SENSIBLE: dict[str, dict[str, Any]] = {
    "BitShift": {"direction": "LEFT"},
    "Einsum": {"equation": "...->..."},
    "LSTM": {"hidden_size": 2},
    "GRU": {"hidden_size": 2},
    "RNN": {"hidden_size": 2},
    "MatMulNBits": {"K": 32, "N": 2, "bits": 4, "block_size": 32},
    "MatMulBnb4": {"K": 32, "N": 2, "block_size": 32},
    "Split": {"num_outputs": 1},
    "Constant": {"value": helper.make_tensor("", TensorProto.FLOAT, [1], [1])},
    "Scaler": {"scale": [1.0], "offset": [0.0]},
    "Imputer": {"imputed_value_floats": [0.0]},
    "OneHotEncoder": {"cats_int64s": [1]},
    "ZipMap": {"classlabels_int64s": [1]},
    "LinearRegressor": {"coefficients": [1.0]},
    "LinearClassifier": {"classlabels_ints": [0, 1], "intercepts": [0.0]},
    "FeatureVectorizer": {"inputdimensions": [1]},
    "DictVectorizer": {"int64_vocabulary": [1], "string_vocabulary": ["a"]},
    "LabelEncoder": {"classes_strings": ["a"], "keys_floats": [1.0], "values_floats": [1.0]},
    "SVMClassifier": {"classlabels_ints": [0, 1], "coefficients": [1.0, 1.0], "rho": [0.0], "kernel_params": [1.0] * 3},
    "SVMRegressor": {"coefficients": [1.0], "rho": [0.0], "kernel_params": [1.0] * 3, "n_supports": 0},
    "TreeEnsembleRegressor": _TREE | {f"target_{key}": value for key, value in _LEAF.items()} | {"n_targets": 1},
    "TreeEnsembleClassifier": _TREE | {f"class_{key}": v for key, v in _LEAF.items()} | {"classlabels_int64s": [0, 1]},
    "TfIdfVectorizer": {"mode": "TF", "ngram_counts": [0], "ngram_indexes": [0], "pool_int64s": [1]},
    "RegexFullMatch": {"pattern": "a"},
    "Reshape": {"shape": [-1]},
    "ImageScaler": {"bias": [0.0]},
    "ScaledTanh": {"alpha": 1.0, "beta": 1.0},
    "ParametricSoftplus": {"alpha": 1.0, "beta": 1.0},
    "AttnLSTM": {"hidden_size": 2},
    "DynamicQuantizeLSTM": {"hidden_size": 2},
    "MaxpoolWithMask": {"kernel_shape": [1, 1]},
    "FusedGemm": {"activation": "Relu"},
    "Tokenizer": {"separators": ["a"]},
    "CategoryMapper": {"cats_int64s": [1], "cats_strings": ["a"]},
}
_FEWEST_INPUTS = {"Resize": 3, "QLinearConcat": 5, "Optional": 1}  # more than their schemas ask for
_PREFERRED = ("tensor(float)", "tensor(int64)", "tensor(uint8)")


def type_proto(written: str, shape: Sequence[int] | None = None) -> TypeProto:
    outer, inner = re.fullmatch(r"(\w+)(?:\((.*)\))?", written.strip()).groups()
    if outer == "map":
        key, value = inner.split(",", 1)
        return helper.make_map_type_proto(TensorProto.DataType.Value(key.upper()), type_proto(value))
    if outer in ("seq", "optional"):
        wrap = helper.make_sequence_type_proto if outer == "seq" else helper.make_optional_type_proto
        return wrap(type_proto(inner, shape))
    make = helper.make_sparse_tensor_type_proto if outer == "sparse_tensor" else helper.make_tensor_type_proto
    return make(TensorProto.DataType.Value((inner or outer).upper()), shape)


def usual_types(schema: Schema) -> dict[str, str]:
    return {
        variable: next((each for each in _PREFERRED if each in allowed), allowed[0])
        for variable, allowed in schema["types"].items()
    }


def one_node(
    schema: Schema,
    opset: int | None = None,
    types: Mapping[str, str] | None = None,
    attributes: Mapping[str, Any] | None = None,
    shapes: Sequence[Sequence[int]] = (),
    count: int | None = None,
) -> ModelProto:
    """It has the outputs and attributes that it must have, and `count` inputs or as few as it can.

    The inputs take `shapes` in turn, or state none. An attribute of None is left out.
    """
    name, domain, known = schema["name"], schema["domain"], schema["attributes"]
    types = usual_types(schema) | dict(types or {})
    values = {key: _BY_TYPE[kind] for key, (kind, required, _) in known.items() if required and kind in _BY_TYPE}
    values |= {key: value for key, value in _SENSIBLE.get(name, {}).items() if key in known}
    inputs = []
    for slot in range(count or min(_FEWEST_INPUTS.get(name, schema["counts"][0]), schema["counts"][1])):
        written = schema["inputs"][min(slot, len(schema["inputs"]) - 1)][1]
        shape = shapes[slot % len(shapes)] if shapes else None
        inputs.append(helper.make_value_info(f"x{slot}", type_proto(types.get(written, written), shape)))
    outputs = [helper.make_empty_tensor_value_info(f"y{slot}") for slot in range(max(schema["counts"][2], 1))]
    node = helper.make_node(name, [x.name for x in inputs], [y.name for y in outputs], "node", domain=domain)
    values |= attributes or {}
    node.attribute.extend(helper.make_attribute(key, value) for key, value in values.items() if value is not None)
    opsets = {"": 17} | {domain: opset or schema["since"]}
    return helper.make_model(
        helper.make_graph([node], name, inputs, outputs),
        opset_imports=[helper.make_opsetid(*pair) for pair in opsets.items()],
        ir_version=9,
    )
