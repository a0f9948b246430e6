import json
from datetime import datetime

import pytest
from samples.tuning import TARGET, ansor_record, conv_args, meta_record, meta_workload, old_record, record
from support.reading import read

from zooaudit.core.rows import Field
from zooaudit.operators.rows import Workload
from zooaudit.tuning.readers._neutral import workload
from zooaudit.tuning.readers._targets import hardware
from zooaudit.tuning.rows import Task, Tuning


def tensor(*shape, dtype="float32"):
    return ["TENSOR", list(shape), dtype]


def test_a_record_costs_the_mean_of_its_repeats_and_keeps_its_time():
    (trial,) = read(record([0.001, 0.002, 0.006], at=86400.5))[Tuning]
    assert (trial.cost_s, trial.repeats) == (pytest.approx(0.003), 3)
    assert trial.measured_at == datetime(1970, 1, 2, 0, 0, 0, 500000)
    assert json.loads(trial.config) == [["tile_ow", "sp", [-1, 4]]]


@pytest.mark.parametrize(("costs", "error"), [([1e9], 0), ([0.1], 4), ([0.0], 0), ([], 0), ([0.1, -1], 0)])
def test_a_failure_is_a_record_without_a_cost(costs, error):
    result = read(record(costs, error=error))
    assert (result.status, result[Tuning][0].cost_s) == ("ok", None)
    assert (result[Task][0].failed_trials, result[Task][0].best_cost_s) == (1, None)


def test_the_best_record_is_the_first_of_the_cheapest_and_is_kept_as_written():
    best = record(0.001).replace(", ", ",  ")
    (task,) = read(record(0.002) + best.replace("\n", "\r\n") + record(0.001))[Task]
    assert (task.trials, task.best_line, task.best_record) == (3, 2, best.strip().encode())


def test_both_layouts_give_one_workload_but_their_own_task_ids():
    result = read(old_record() + record())
    old, new = result[Task]
    assert old.workload_id == new.workload_id == result[Workload][0].workload_id
    assert old.task_id != new.task_id
    assert {field.type for field in result[Field] if field.name == "(layout)"} == {"0.1", "0.2"}


def test_bad_lines_are_kept_with_their_cause_and_the_rest_lands():
    lines = [
        "tuning resnet\n",
        "# a comment\n",
        record(),
        record()[:90] + "\n",
        "[Task  1/12]  Current/Best: 3.1 GFLOPS\n",
        record().strip() + record(channels=8),
        "\n",
        record("fast"),
        record(float("nan")),
        '{"other": 1}\n',
        record(channels=4).strip(),
    ]
    result = read("".join(lines))
    assert (result.status, [trial.line for trial in result[Tuning]]) == ("partial", [3, 6, 6, 11])
    assert [(problem.line, problem.code) for problem in result.problems] == [(n, "bad_line") for n in (4, 5, 8, 9, 10)]
    assert result.problems[0].text == record()[:90]
    assert "cut off" in result.problems[0].message
    assert result.problems[2].message == "at /result/0/0: 'fast' is not of type 'number'"


def test_a_broken_first_line_is_no_title():
    result = read(record()[:50] + "\n" + record())
    assert ([problem.line for problem in result.problems], len(result[Tuning])) == ([1], 1)


def test_a_log_with_no_usable_record_is_rejected():
    result = read(record("fast"))
    assert (result.format, result.status, result.problems[-1].code) == ("autotvm", "rejected", "no_records")


def test_unknown_fields_are_kept():
    result = read(record() + record(more={"host": "bench7"}) + record())
    assert [trial.extra for trial in result[Tuning]] == [None, '{"host":"bench7"}', None]
    assert Field("host", "string", False, '"bench7"') in result[Field]


def test_keys_may_come_in_any_order():
    assert read(json.dumps(dict(reversed(json.loads(old_record()).items())))).format == "autotvm"


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("opencl -model=rk3399 -device=mali ", "opencl -model=rk3399"),
        ("llvm -keys=cpu -link-params=0", "llvm"),
        ("llvm -model=unknown -target=aarch64 -mattr=+neon", "llvm -mtriple=aarch64"),
        ('{"kind": "cuda", "arch": "sm_80", "host": {"kind": "llvm"}}', "cuda -arch=sm_80"),
    ],
)
def test_hardware_ignores_how_a_target_is_spelt(target, expected):
    assert hardware(target) == expected


@pytest.mark.parametrize(
    ("name", "args", "expected"),
    [
        (
            "conv2d_nhwc.cuda",
            [tensor(1, 9, 7, 4), tensor(3, 5, 4, 8), 2, "SAME", 1, "float32"],
            {"input": [1, 4, 9, 7], "kernel": [8, 4, 3, 5], "padding": [1, 2, 1, 2], "layout": "NHWC"},
        ),
        (
            "depthwise_conv2d_nchw.mali",
            [tensor(1, 4, 8, 8), tensor(4, 2, 3, 3), [1, 1], [1, 0], [1, 1], "float32"],
            {"op": "depthwise_conv2d", "kernel": [8, 1, 3, 3], "groups": 4, "padding": [1, 0, 1, 0], "macs": 3456},
        ),
        (
            "group_conv2d_nchw.cuda",
            [tensor(1, 8, 4, 4, dtype="int8"), tensor(8, 4, 1, 1, dtype="int8"), 1, "VALID", 1, 2, "int32"],
            {"op": "conv2d", "groups": 2, "dtype": "int8", "out_dtype": "int32"},
        ),
        (
            "conv2d_transpose_nchw.cuda",
            [tensor(1, 4, 5, 5), tensor(4, 2, 3, 3), [2, 2], [1, 1], "float32", [1, 1]],
            {"op": "conv2d_transpose", "output_padding": [1, 1], "dilation": [1, 1], "macs": 1800},
        ),
        ("dense_pack.x86", [tensor(2, 64), tensor(10, 64), None, None], {"op": "dense", "macs": 1280}),
    ],
)
def test_neutral_workloads(name, args, expected):
    assert {key: getattr(workload(name, args), key) for key in expected} == expected


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("tutorial/conv2d", [1, 7, 7, 512]),
        ("conv2d_packed.vta", [tensor(1, 4, 8, 8, 1, 16), tensor(4, 4, 3, 3, 16, 16), 1, 1, 1, "NCHW1n16c", "int32"]),
        ("batch_matmul.cuda", conv_args()),
        ("conv2d_nchw.cuda", [tensor("any", 4, 8, 8), *conv_args()[1:]]),
    ],
)
def test_other_tasks_have_no_neutral_workload(name, args):
    assert workload(name, args) is None


@pytest.mark.parametrize(
    ("name", "data", "kernel", "rest", "layout", "groups"),
    [
        ("conv2d_cudnn.cuda", (2, 12, 9, 7), (8, 3, 3, 5), [4, "NCHW"], "NCHW", 4),
        ("conv2d_cudnn.cuda", (2, 9, 7, 12), (8, 3, 5, 3), [4, "NHWC"], "NHWC", 4),
        ("conv2d_cudnn.cuda", (2, 9, 7, 12), (8, 3, 5, 12), ["NHWC"], "NHWC", 1),
        ("conv2d_hwcn.cuda", (9, 7, 12, 2), (3, 5, 12, 8), [], "HWCN", 1),
        ("conv2d_HWNCnc_tensorcore.cuda", (9, 7, 2, 12), (3, 5, 8, 12), [], "HWNC", 1),
        ("conv2d_direct_simd.arm_cpu", (2, 9, 7, 12), (3, 5, 8, 12), [], "NHWC", 1),
        ("conv2d_nhwc_dsp.arm_cpu", (2, 9, 7, 12), (3, 5, 8, 12), [], "NHWC", 1),
        ("conv2d_nchw_miopen.rocm", (2, 12, 9, 7), (8, 12, 3, 5), ["NCHW"], "NCHW", 1),
    ],
)
def test_each_task_is_read_in_its_own_layout(name, data, kernel, rest, layout, groups):
    found = workload(name, [tensor(*data), tensor(*kernel), [1, 1], [0, 0, 0, 0], [1, 1], *rest, "float32"])
    assert (found.input, found.kernel) == ([2, 12, 9, 7], [8, 12 // groups, 3, 5])
    assert (found.layout, found.groups) == (layout, groups)


def test_a_transposed_convolution_keeps_its_groups():
    args = [tensor(1, 4, 5, 5), tensor(4, 3, 3, 3), [2, 2], [1, 1], "float32", [1, 1], 2]
    assert workload("conv2d_transpose_nchw.cuda", args).groups == 2


@pytest.mark.parametrize(
    ("name", "kernel", "rest"),
    [
        ("conv2d_nchw_winograd_without_weight_transform.cuda", (4, 4, 4, 8), [1, "float32"]),
        ("bitserial_conv2d_nchw.x86", (8, 4, 3, 3), [2, 1, "uint32", "int16", True]),
        ("conv2d_in_an_unknown_layout.cuda", (3, 3, 4, 8), [1, "float32"]),
    ],
)
def test_a_task_that_only_looks_like_a_plain_convolution_has_no_workload(name, kernel, rest):
    assert workload(name, [tensor(1, 4, 8, 8), tensor(*kernel), 1, 1, *rest]) is None


def test_ansor_layouts_share_a_task_and_flat_shapes_match_nested_ones():
    result = read(ansor_record(version="v0.2") + ansor_record(0.001) + ansor_record(1e10, error=2))
    (task,) = result[Task]
    assert (result.format, task.name, task.target, task.trials, task.best_line) == ("ansor", "gemm", TARGET, 3, 2)
    flat, nested = read(ansor_record(key=["f" * 32, 1, 8, 4]) + ansor_record(key=["f" * 32, [1, 8], [4]]))[Task]
    assert flat.match_key == nested.match_key
    assert flat.task_id != nested.task_id


def test_meta_schedule_joins_its_two_files():
    records = meta_record(1, [0.002, 0.004]) + meta_record(0, None) + meta_record(2) + meta_record(1, [10**10])
    workloads = {"database_workload.json": meta_workload(11) + meta_workload(2**64 - 1, "root_index")}
    result = read(records, "database_tuning_record.json", workloads)
    assert [(task.name, task.trials, task.best_cost_s) for task in result[Task]] == [
        (str(2**64 - 1), 2, 0.003),
        ("11", 1, None),
    ]
    assert [(problem.line, problem.code) for problem in result.problems] == [(3, "bad_line")]
    assert len(result[Field]) == 2


def test_meta_schedule_without_its_workloads_says_what_is_missing():
    assert "database_workload.json" in read(meta_record(), "database_tuning_record.json").problems[0].message
