"""The expectation suites for benchmark results and profiles."""

from samples import benchmarks, profiles
from support.series import net, ort, row, table


def test_each_expectation_fails_on_its_file_and_on_no_sample(zoo):
    for samples in benchmarks.SAMPLES, profiles.SAMPLES:
        for format_id, files in samples.items():
            zoo.put_all(files, f"good/{format_id}/")
    implausible = {
        "fastest_s": table([row("m", "a", 1e-12, 0)]),
        "slowest_s": table([row("m", "b", 1.9e9, 0, unit="s")]),
        "highest_accuracy": table([row("m", "c", 7150, 0, metric="accuracy", unit="%")]),
        "first_year": table([row("m", "d", 1, -12_000)]),
        "days_ahead": table([row("m", "e", 1, 40_000)]),
        "iteration_s": net(10**12),
        "spread": profiles.TFLITE.replace("std=40", "std=9000"),
        "timed_share": ort(("stem", "Conv", 100), *((f"idle{n}", "Relu", 0) for n in range(20))),
    }
    zoo.put_all(implausible)
    zoo.audit(mail=False, suites=True, only=["expect_measurements", "expect_profiles"])
    found = zoo.rows("SELECT path, split_part(subject, ' ', 1) FROM findings ORDER BY ALL")
    assert found == [(column, column) for column in sorted(implausible)]
