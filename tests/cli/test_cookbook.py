"""Each named query, against answers worked out from how the simulated zoo is made."""

from datetime import datetime

import duckdb
import pytest
from pytest import approx

from zooaudit import sql

CPU, GPU = "llvm -mcpu=znver3", "cuda -model=t4"
NET, TWIN, SEVEN, PRODUCT = (
    f"models/{name}" for name in ("net.param", "twin-symbol.json", "seven-symbol.json", "product.param")
)
OLD_PROFILE, NEW_PROFILE = (f"profiles/server/2031-06-{day}/net.json" for day in (29, 30))
MACS = 16 * 16 * 28 * 28  # of a 1x1 convolution


def series(model, place="phone/ncnn"):
    return f"{model} [precision=fp32] on {place}"


def conv(kernel, channels=16):
    return f"conv2d {kernel}x{kernel} {channels}->{channels} on 28x28" + f" pad {kernel // 2}" * (kernel > 1)


def near(value):
    return approx(value, rel=0.004)


ANSWERS = [  # query, parameters, columns, rows
    ("slower_since", {}, "name worse", [(series("spiked"), near(1.2))]),
    ("slower_since", {"release": "1.0"}, "name", [(series(name),) for name in ("stepped", "spiked", "crept")]),
    ("slower_since", {"date": "2031-06-27"}, "name", [(series("spiked"),)]),
    (
        "not_compared",
        {},
        "name reason device_last_at",
        [
            (series("steady", "board/ncnn"), "no new point", datetime(2031, 6, 25, 1)),
            (series("young"), "too little history", datetime(2031, 6, 30, 1)),
            ("net on server/onnxruntime (profile)", "too little history", datetime(2031, 6, 30)),
        ],
    ),
    (
        "latest_latency",
        {"model": "stepped"},
        "device runtime latency_s",
        [("board", "ncnn", None), ("phone", "ncnn", near(0.03)), ("phone", "tflite", None)],
    ),
    (
        "fastest",
        {"device": "phone"},
        "model runtime",
        [("crept", "ncnn"), ("spiked", "ncnn"), ("steady", "tflite"), ("stepped", "ncnn"), ("young", "ncnn")],
    ),
    ("int8_slower", {}, "model device runtime ratio", [("steady", "phone", "ncnn", near(1.2))]),
    ("creeping", {}, "name worse", [(series("crept"), near((100 + 57 * 0.06) / (100 + 2 * 0.06)))]),
    ("noisy", {}, "name noisy_share_of_device", [(series("steady", "board/ncnn"), 1)]),
    (
        "version_change",
        {"old": "1.0", "new": "2.0"},
        "runtime series times_slower",
        [("ncnn", 6, near((1.5 * 102.67 / 100.87) ** (1 / 6))), ("tflite", 1, near(0.8))],
    ),
    ("profile_culprits", {}, "path name added_s", [(NEW_PROFILE, "l1", near(200e-6))]),
    ("profiles_compared", {"old": NEW_PROFILE, "new": OLD_PROFILE}, "name added_s", [("l1", near(-200e-6))]),
    (
        "costliest_op_types",
        {"device": "server"},
        "op_type share",
        [("Conv", near(0.85)), ("Cast", near(0.1)), ("Transpose", near(0.05))],
    ),
    ("models_using", {"op_type": "relu"}, "path nodes", [(NET, 1), (TWIN, 1)]),
    ("models_using", {"attribute": "kernel_w", "value": "5"}, "path such_as", [(NET, "l3")]),
    ("catalog_lacking", {"catalog": "layers.json"}, "path lacking", [(NET, ["Convolution.4"]), (PRODUCT, ["MatMul"])]),
    ("runtime_lacking", {"runtime": "ncnn%"}, "runtime path refused", [("ncnn 20210720", PRODUCT, ["MatMul"])]),
    ("model_history", {}, "path more_ops more_parameters more_macs", [(NET, 0, 16 * 16 * 16, 16 * MACS)]),
    (
        "tuning_trouble",
        {},
        "subject trouble",
        [
            (f"{conv(3)} ({CPU})", "slower"),
            (f"{conv(3, 4)} ({CPU})", "mostly fails"),
            (f"{conv(3, 8)} ({CPU})", "vanished"),
        ],
    ),
    (
        "damaged_files",
        {},
        "path status first_line",
        [("logs/gpu.log", "partial", 3), ("lost-symbol.json", "rejected", None)],
    ),
    (
        "field_history",
        {"field": "seed"},
        "event first_at first_in",
        [("appeared", datetime(2031, 6, 30, 2), "logs/cpu.log")],
    ),
    (
        "open_incidents",
        {},
        "title owners days_old",
        [
            ("1 tuned workload slower in logs/cpu.log", [], 0),
            (f"{NET} was edited: 3 changes", ["vision@example.org"], 0),
        ],
    ),
    ("accepted_slowdowns", {}, "decided_by reason", [("keeper", "a larger input")]),
    (
        "coverage",
        {"hardware": GPU},
        "path convs convs_tuned tuned_s",
        [(NET, 3, 2, near(0.0008)), (SEVEN, 1, 0, None), (TWIN, 3, 2, near(0.0002))],
    ),
    ("untuned_convs", {"path": NET}, "hardware label", [(CPU, conv(5)), (GPU, conv(1))]),
    ("tune_next", {"hardware": GPU}, "label macs models", [(conv(7), 49 * MACS, 1), (conv(1), 2 * MACS, 2)]),
    ("tuning_costs", {}, "path added_s", [(TWIN, near(0.001)), (NET, near(0.0005))]),
    (
        "slow_nodes",
        {"path": NEW_PROFILE},
        "model_path node linked_by macs_per_s",
        [(NET, "l3", "shapes", near(25 * MACS / 450e-6)), (NET, "l1", "name", near(9 * MACS / 400e-6))],
    ),
    ("conversion_time", {"path": NEW_PROFILE}, "cast_share layout_share", [(near(0.1), near(0.05))]),
]


@pytest.fixture(scope="module")
def con(simulated):
    with duckdb.connect(str(simulated.warehouse / "zoo.duckdb"), read_only=True) as con:
        yield con


@pytest.mark.parametrize(("name", "values", "columns", "rows"), ANSWERS, ids=[answer[0] for answer in ANSWERS])
def test_answer(con, name, values, columns, rows):
    text = sql.folder("queries")[name]
    assert sql.defaults(text).keys() == sql.parameters(text), "it must run with no parameter given"
    result = con.execute(text, sql.defaults(text) | values)
    places = [[column[0] for column in result.description].index(column) for column in columns.split()]
    assert [tuple(row[place] for place in places) for row in result.fetchall()] == rows


def test_every_query_has_an_answer():
    about_models = {"best_under", "frontier", "quantization", "stale_results", "licenses", "what_grew"}  # in inventory/
    assert sql.folder("queries").keys() == {answer[0] for answer in ANSWERS} | about_models


def test_coverage_has_every_model_with_convolutions_against_every_log(con):
    assert con.execute("SELECT count(*) FROM tuning_coverage").fetchall() == [(3 * 6,)]
    query = "SELECT log_path, convs, convs_tuned, tuned_s FROM tuning_coverage WHERE model_path = ? ORDER BY log_path"
    assert con.execute(query, [TWIN]).fetchall()[:4] == [
        ("logs/cpu.log", 3, 3, near(2 * 0.0015 + 0.0005)),
        ("logs/gemm.json", 3, None, None),
        ("logs/gpu.log", 3, 2, near(2 * 0.0001)),
        ("logs/spare/gpu.log", 3, 2, near(2 * 0.0002)),
    ]
    assert con.execute(query, [SEVEN]).fetchall()[0] == ("logs/cpu.log", 1, 0, None)
