"""Profiles of a simulated three-layer network, and the builders that the profile tests vary."""

import json

MINDSPORE_LEAD = '''\
task_id,stream_id,block_dim,full_op_name,op_name,op_type,subgraph,op_info
7,0,1,Default/stem/Conv2D-op4,Conv2D-op4,Conv2D,Default,"{""input_0"": {""shape"": ""8,3,16,16""}}"
8,0,1,Default/Cast-op5,Cast-op5,Cast,Default,"{""input_0"": {""shape"": """"}}"
9,0,1,Default/head/MatMul-op6,MatMul-op6,MatMul,Default,"{""input_0"": {""shape"": ""8,64""}}"
'''
MINDSPORE_DETAIL = """\
full_op_time,execution_time
Default/stem/Conv2D-op4,0.75
Default/Cast-op5,0.05
Default/head/MatMul-op6,0.2
"""
MINDSPORE_TYPE = (
    "op_type,execution_time,execution_frequency,percent\nConv2D,0.75,1,75\nCast,0.05,1,5\nMatMul,0.2,1,20\n"
)

ASCEND = '''\
Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Dim,Input Shapes
1,Conv2D7,Conv2D,AI_CORE,1750000000000000.25,900.5,0,8,"""8,3,16,16;4,3,3,3"""
1,Relu8,Relu,AI_VECTOR_CORE,1750000000001000.25,30,1.5,8,"""8,4,14,14"""
1,hcom_allReduce__31_0,hcom_allReduce_,HCCL,1750000000001100.25,5000,2,0,N/A
2,Conv2D7,Conv2D,AI_CORE,1750000000010000.25,300.5,0,8,"""8,3,16,16;4,3,3,3"""
2,Relu8,Relu,AI_VECTOR_CORE,1750000000011000.25,20,1.5,8,"""8,4,14,14"""
2,hcom_allReduce__31_1,hcom_allReduce_,HCCL,1750000000011100.25,700,2,0,N/A
'''

TRTEXEC = """\
[
  { "count" : 20 }
, { "name" : "stem + relu", "timeMs" : 12, "averageMs" : 0.6, "medianMs" : 0.5, "percentage" : 75 }
, { "name" : "head", "timeMs" : 4, "averageMs" : 0.2, "medianMs" : 0.2, "percentage" : 25 }
]
"""

TFLITE = """\
INFO: Graph: [tiny.tflite]
INFO: Profiling Info for Benchmark Initialization:
============================== Run Order ==============================
\t[node type]\t[first]\t[avg ms]\t[%]\t[cdf%]\t[mem KB]\t[times called]\t[Name]
\tAllocateTensors\t9.000\t9.000\t100.000%\t100.000%\t0.000\t1\tAllocateTensors/0

Timings (microseconds): count=1 curr=9000

INFO: Operator-wise Profiling Info for Regular Benchmark Runs:
============================== Run Order ==============================
\t[node type]\t[first]\t[avg ms]\t[%]\t[cdf%]\t[mem KB]\t[times called]\t[Name]
\t   CONV_2D\t1.600\t1.500\t75.000%\t75.000%\t0.000\t1\t[stem/a, stem/b]:0
\tAdd (ND, F32)\t0.300\t0.250\t25.000%\t100.000%\t0.000\t2\tDelegate/Add (ND, F32):1

============================== Top by Computation Time ==============================
\t[node type]\t[first]\t[avg ms]\t[%]\t[cdf%]\t[mem KB]\t[times called]\t[Name]
\t   CONV_2D\t1.600\t1.500\t75.000%\t75.000%\t0.000\t1\t[stem/a, stem/b]:0

Timings (microseconds): count=40 first=2200 curr=1990 min=1950 max=2200 avg=2000 std=40
"""

TVM = """\
Name                                   Duration (us)  Percent  Device  Count        Argument Shapes
tvmgen_default_fused_nn_conv2d_add_1        1,500.25    75.01    cpu0      2  float32[8, 3, 16, 16]
tvmgen_default_fused_nn_softmax                99.75     4.99    cpu0      1         float32[8, 10]
----------
Sum                                         1,600.00    80.00              3
Total                                       2,000.00             cpu0      1

Configuration
-------------
Number of threads: 2
Executor: Graph
"""


def array(events):
    return "[\n" + ",\n".join(map(json.dumps, events)) + "\n]\n"


def trace(events, **header):
    return json.dumps(header)[:-1] + ", " * bool(header) + f'"traceEvents": {array(events)}}}\n'


def span(category, name, start, duration, thread=1, **args):
    return {
        "cat": category,
        "name": name,
        "ph": "X",
        "pid": 1,
        "tid": thread,
        "ts": start,
        "dur": duration,
        "args": args,
    }


def ort_node(name, op_type, start, duration, thread=1, **args):
    args = {"op_name": op_type, "provider": "CPUExecutionProvider", "input_type_shape": [{"float": [8, 3]}], **args}
    return span("Node", f"{name}_kernel_time", start, duration, thread, **args)


def ort_events(runs):
    """Each run is a list of (name, type, microseconds), and takes 10 more than their sum."""
    events, now = [span("Session", "session_initialization", 0, 50)], 100
    for nodes in runs:
        start = now
        for name, op_type, duration in nodes:
            events.append(ort_node(name, op_type, now + 1, duration))
            now += duration
        events.append(span("Session", "model_run", start, now + 10 - start))
        now += 20
    return events


def kineto_step(number, start, kernel_us, sizes=(8, 64)):
    """A linear layer, whose inner addmm launches a kernel that runs after the step has ended."""
    return [
        span("user_annotation", f"ProfilerStep#{number}", start, 100),
        span("cpu_op", "aten::linear", start + 5, 60),
        span("cpu_op", "aten::addmm", start + 10, 40, **{"Input Dims": [list(sizes)]}),
        span("cuda_runtime", "cudaLaunchKernel", start + 20, 5, correlation=number),
        span("kernel", "sgemm", start + 150, kernel_us, thread=7, correlation=number),
    ]


def mxnet_events(calls):
    """From (name, microseconds), one after another."""
    events, now = [{"ph": "M", "args": {"name": "cpu/0"}, "pid": 0, "name": "process_name"}], 1_750_000_000_000_000
    for name, duration in calls:
        for phase, moment in ("B", now), ("E", now + duration), ("b", now), ("e", now + duration):
            events.append({"name": name, "cat": "operator", "ph": phase, "ts": moment, "pid": 0, "tid": 2**63 + 5})
        now += duration + 3
    return events


_FILES = {
    "mindspore-profile": {
        "framework_raw_0.csv": MINDSPORE_LEAD,
        "aicore_intermediate_0_detail.csv": MINDSPORE_DETAIL,
        "aicore_intermediate_0_type.csv": MINDSPORE_TYPE,
    },
    "ascend-op-summary": {"kernel_details.csv": ASCEND},
    "kineto-trace": {
        "host.pt.trace.json": trace(kineto_step(1, 0, 90) + kineto_step(2, 1000, 30), schemaVersion=1),
    },
    "ort-profile": {
        "ort_run.json": array(ort_events([("stem", "Conv", us), ("head", "Gemm", 20)] for us in (900, 100, 104))),
    },
    "trtexec-profile": {"tiny.engine.profile.json": TRTEXEC},
    "tflite-profile": {"tiny_benchmark.log": TFLITE},
    "mxnet-profile": {"mxnet_run.json": trace(mxnet_events([("Convolution", 80), ("softmax", 5)] * 2))},
    "tvm-profile": {"tvm_report.txt": TVM},
}
SAMPLES = {format_id: {name: text.encode() for name, text in files.items()} for format_id, files in _FILES.items()}
