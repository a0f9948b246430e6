"""Simulated benchmark results and profiles, and zoos that the tests of one module share."""

import math
import random
import shutil
from datetime import timedelta

from samples.profiles import MINDSPORE_LEAD, array, ort_events

from support.zoo import FIRST_NIGHT, Zoo

HEADER = "model,device,runtime,metric,value,unit,measured_at,runtime_version,host,status\n"


def night(number):
    """Night 0 is a Saturday."""
    return FIRST_NIGHT + timedelta(days=number)


def shared_zoo(tmp_path_factory, empty_warehouse):
    home = tmp_path_factory.mktemp("shared")
    shutil.copytree(empty_warehouse, home / "warehouse")
    return Zoo(home)


def row(model, device, value, number, *, metric="latency", unit="ms", version="", host="", status=""):
    return f"{model},{device},ncnn,{metric},{value},{unit},{night(number).isoformat()},{version},{host},{status}\n"


def rows(model, device, levels, *, noise=0.01, first=0, **columns):
    """One row a night, with log-normal noise; a level of None is a night without a result."""
    rng = random.Random(f"{model} {device}")
    values = [level and round(level * math.exp(rng.gauss(0, noise)), 6) for level in levels]
    return [row(model, device, value, first + n, **columns) for n, value in enumerate(values) if value is not None]


def table(*groups):
    return HEADER + "".join(line for group in groups for line in group)


def ort(*nodes, wobble=0.0):
    """Ten iterations of (name, type, microseconds), which are in turn longer and shorter by the share `wobble`."""
    factors = [1, *[1 - wobble, 1, 1 + wobble] * 3]
    return array(ort_events([(name, kind, round(us * factor)) for name, kind, us in nodes] for factor in factors))


def net(conv_us, gemm_us=1000, **options):
    return ort(("stem", "Conv", conv_us), ("head", "Gemm", gemm_us), **options)


def means(conv_ms=0.75, cast_ms=0.05, matmul_ms=0.2):
    """The files of a profile that holds only means."""
    times = {"Default/stem/Conv2D-op4": conv_ms, "Default/Cast-op5": cast_ms, "Default/head/MatMul-op6": matmul_ms}
    detail = "full_op_time,execution_time\n" + "".join(f"{name},{ms}\n" for name, ms in times.items())
    return {"framework_raw_0.csv": MINDSPORE_LEAD, "aicore_intermediate_0_detail.csv": detail}


def reasons(zoo, check_name):
    listed = zoo.one("SELECT not_compared FROM checks WHERE check_name = ?", check_name)
    return {each["reason"]: each["subjects"] for each in listed}


def news(zoo):
    """What the latest run had to tell."""
    return zoo.rows(
        """SELECT event, title FROM store.incident_events JOIN store.incidents USING (incident_id)
        WHERE untold AND run_id = (SELECT max(run_id) FROM runs) ORDER BY title"""
    )
