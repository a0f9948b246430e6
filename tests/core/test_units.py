import pytest

from zooaudit.core.units import dimension_of, parse_quantity, split_unit
from zooaudit.core.vocabulary import meaning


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
        ("8 Mb/s", (1_000_000, "bytes/s")),
        ("8 MBps", (8_000_000, "bytes/s")),
        ("2 GFLOPs", (2e9, "flop")),
        ("2 GFLOPS", (2e9, "flop/s")),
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
        ("tokens_per_second", ("", "tokens_per_second")),
        ("decode_tok_s", ("decode", "tok/s")),
        ("step_s", ("step", "s")),
        ("cost_per_hour", ("cost_per_hour", None)),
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
    assert meaning(metric, dimension_of(unit)).higher_is_better is expected


def test_a_stated_direction_wins():
    assert meaning("Battery", "latency", [{"name": ["battery"], "higher_is_better": True}]).higher_is_better is True


@pytest.mark.parametrize(
    ("metric", "unit", "kind"),
    [
        ("latency", "s", "noisy"),
        ("top1", "%", "exact"),
        ("model_size", "MB", "exact"),
        ("rss", "MB", "noisy"),
        ("load", "%", None),
    ],
)
def test_a_metric_has_a_usual_kind(metric, unit, kind):
    assert meaning(metric, dimension_of(unit)).kind == kind
