"""Small operator catalogs, and the pieces to build others."""

import json


def param(key, name, default):
    return {str(key): {"paramId": str(key), "paramPhase": name, "defaultValue": default}}


def chainner():
    return {
        "Input": {**param(0, "w", 0), **param(1, "h", 0), **param(2, "c", 0), "weightOrder": {}},
        "Convolution": {
            **param(0, "num_output", 0),
            **param(1, "kernel_w", 0),
            **param(2, "dilation_w", 1),
            **param(6, "weight_data_size", 0),
            **param(11, "kernel_h", "kernel_w"),
            "weightOrder": {"weight": [1, 10], "bias": [1]},
        },
        "Clip": {**param(0, "min", "-FLT_MAX"), **param(1, "max", "FLT_MAX"), "weightOrder": {}},
        "ReLU": {**param(0, "slope", 0.0), "weightOrder": {}},
        "Sigmoid": {"weightOrder": {}},
    }


def netron():
    return [
        {"name": "Activation", "category": "Activation", "attributes": [{"name": "act_type"}]},
        {
            "name": "FullyConnected",
            "category": "Layer",
            "attributes": [
                {"name": "num_hidden", "type": "int32"},
                {"name": "no_bias", "type": "boolean", "default": False, "visible": False},
            ],
            "inputs": [{"name": "input"}, {"name": "weight"}],
        },
        {"name": "Concat", "attributes": [{"name": "dim", "type": "int32", "default": "1"}, {"name": "num_args"}]},
    ]


SAMPLES = {
    "ncnn-schema": {"layers.json": json.dumps(chainner(), indent=2).encode()},
    "netron-catalog": {"operators.json": json.dumps(netron(), indent=2).encode()},
}
