import pytest

from zooaudit.core.units import find_unit, higher_is_better, parse_quantity, split_unit


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("20 ms", (0.02, "s")),
        ("20MS", (0.02, "s")),
        ("250 µs", (0.00025, "s")),
        ("250 μs", (0.00025, "s")),
        ("5e2 nanoseconds", (5e-7, "s")),
        ("1.5 min", (90, "s")),
        ("4 ms/token", (0.004, "s")),
        ("30 images per second", (30, "fps")),
        ("120 tok/min", (2, "tokens/s")),
        ("2 samples/ms", (2000, "samples/s")),
        ("7 req/s", (7, "qps")),
        ("2 MiB", (2_097_152, "bytes")),
        ("2 Megabytes", (2_000_000, "bytes")),
        ("8 Mbps", (1_000_000, "bytes/s")),
        ("3 GB/s", (3e9, "bytes/s")),
        ("71.5%", (71.5, "%")),
    ],
)
def test_a_quantity_is_kept_in_one_unit_per_kind(text, expected):
    assert parse_quantity(text) == expected


@pytest.mark.parametrize("text", ["", "20", "ms", "20 m", "20 furlongs", "1e999 s", "nan s", "1,5 s", "3 x/s"])
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"unit|too large"):
        parse_quantity(text)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("value (ms)", ("value", "ms")),
        ("value[furlongs]", ("value", "furlongs")),
        ("peak_memory_mb", ("peak_memory", "mb")),
        ("decode_tokens_per_second", ("decode", "tokens_per_second")),
        ("latency_min", ("latency_min", None)),
        ("value_type", ("value_type", None)),
    ],
)
def test_a_name_may_end_in_a_unit(name, expected):
    assert split_unit(name) == expected


@pytest.mark.parametrize(
    ("metric", "unit", "expected"),
    [
        ("time_to_accuracy", "s", False),
        ("decode", "tokens/s", True),
        ("rss", "MB", False),
        ("top1", "%", True),
        ("top1_error", "%", False),
        ("accuracy_drop", "%", False),
        ("latency_speedup", "x", True),
        ("load", "%", None),
    ],
)
def test_direction_follows_the_unit_and_then_the_name(metric, unit, expected):
    assert higher_is_better(metric, find_unit(unit)) is expected


def test_a_stated_direction_wins():
    assert higher_is_better("Battery", find_unit("h"), {"battery": True}) is True
