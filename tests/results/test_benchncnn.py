import pytest
from samples.benchmarks import BENCHNCNN
from support.reading import read

from zooaudit.results.rows import Measurement

FENCED = f"```\n# ./benchncnn 8 4 2\n[0 Some GPU]  queueC=0[1]\n{BENCHNCNN}```\n"


def test_a_raw_run():
    variant = "gpu=-1,powersave=2,threads=4"
    assert [row[:10] for row in read(BENCHNCNN)[Measurement]] == [
        (6, "tinynet", None, "ncnn", variant, "latency", 0.005, "s", False, None),
        (7, "widenet_int8", None, "ncnn", variant, "latency", 0.1255, "s", False, None),
    ]


@pytest.mark.parametrize(
    "page",
    [
        f"# Our boards\n### Board A\nTested on Debian\n{FENCED}### Board B\n#### GPU\n{FENCED}",
        f"# Our boards\n## Results\nBoard A\n{FENCED}\n**Board B:**\n{FENCED}",
        f"## Board A\n{BENCHNCNN}## Board B\n{BENCHNCNN}",
    ],
)
def test_the_page_names_the_device(page):
    assert [row.device for row in read(page)[Measurement]] == ["Board A", "Board A", "Board B", "Board B"]


def test_settings_last_for_one_run():
    older = "loop_count = 4\nnum_threads = 1\npowersave = 0\nnet min = 1.00 max = 1.00 avg = 1.00\n"
    found = read(BENCHNCNN.replace("gpu_device = -1", "gpu_device = 0") + older)[Measurement]
    assert [row.variant for row in found[1:]] == ["gpu=0,powersave=2,threads=4", "gpu=-1,powersave=0,threads=1"]


@pytest.mark.parametrize(("remark", "failure"), [(" (FAIL no memory)", "FAIL no memory"), ("", "the time is 0.0")])
def test_a_row_of_zeros_is_a_failure(remark, failure):
    result = read(f"{BENCHNCNN}big min = 0.00 max = 0.00 avg = 0.00{remark}\n")
    assert (result.status, result[Measurement][-1].value, result[Measurement][-1].failure) == ("ok", None, failure)


@pytest.mark.parametrize("lost", [2, 5, 20])
def test_a_cut_row_is_no_speed_up(lost):
    result = read(BENCHNCNN[:-lost])
    assert (len(result[Measurement]), [(p.code, p.line) for p in result.problems]) == (1, [("bad_line", 7)])


def test_a_run_without_results_is_rejected():
    assert read(BENCHNCNN.partition("   ")[0]).problems[-1].code == "cut_short"


def test_source_code_that_quotes_a_run_is_left_alone():
    assert read(f'EXAMPLE = """\n{BENCHNCNN}"""\n').status == "skipped"
    assert read('row = "net min = 1.00 max = 1.00 avg = 1.00 "\n').status == "skipped"


def test_a_model_may_have_spaces_in_its_name():
    assert read(BENCHNCNN.replace("tinynet", "tiny net.param"))[Measurement][0].model == "tiny net"


@pytest.mark.parametrize(
    "row",
    [
        "min = 10.52 max = 11.61 avg = 11.0\n",
        "min = 10.52 max = 11.61 avg = 11\r\n",
        "min = 10.5 max = 11.6 avg = 11.0",
        "min = 10 max = 12 avg = 11",
        "min = 10,500 max = 11,600 avg = 11,000\n",
    ],
)
@pytest.mark.parametrize("above", ["", BENCHNCNN])
def test_a_time_may_have_any_number_of_decimals(above, row):
    result = read(f"{above}net {row}")
    assert (result.status, result[Measurement][-1].value) == ("ok", 0.011)


def test_a_cut_row_is_noticed_when_the_log_goes_on():
    result = read(f"{BENCHNCNN}net min = 120.50 max = 130.00 avg = 12\n{BENCHNCNN}")
    assert (len(result[Measurement]), [problem.line for problem in result.problems]) == (4, [8])


@pytest.mark.parametrize(
    ("printed", "failed"),
    [
        ("vkQueueSubmit failed -4", True),
        ("vkAllocateMemory failed -2", True),
        ("layer Shape not exists or registered", True),
        ("fopen big.param failed", True),
        ("fopen /sys/devices/system/cpu/cpu4/cpufreq/cpuinfo_max_freq failed", False),
        ("W/Driver (7): ioctl failed, trying again", False),
    ],
)
def test_an_error_of_ncnn_fails_the_next_row_only(printed, failed):
    row = "min = 1.00 max = 1.00 avg = 1.00"
    rows = read(f"{BENCHNCNN}{printed}\n{printed}\nbig {row}\nsmall {row}\n")[Measurement]
    assert [each.failure for each in rows] == [None, None, printed if failed else None, None]
    assert (rows[2].value is None) == failed


def test_an_error_does_not_reach_the_next_run():
    assert not any(row.failure for row in read(f"{BENCHNCNN}vkQueueSubmit failed -4\n{BENCHNCNN}")[Measurement])


def test_a_crash_is_reported_and_the_rows_before_it_land():
    result = read(f"{BENCHNCNN}Segmentation fault (core dumped)\n")
    assert (result.status, result.problems[0].line, len(result[Measurement])) == ("partial", 8, 2)


ON_GPU = BENCHNCNN.replace("gpu_device = -1", "gpu_device = 0")


@pytest.mark.parametrize(
    "log",
    [
        f"## Board A results\n{FENCED}## Results on Board B\n{FENCED}",
        f"=== Board A ===\n{BENCHNCNN}=== Board B ===\n{BENCHNCNN}",
        f"Board A:\n{BENCHNCNN}\nBoard B:\n{BENCHNCNN}",
        f"[0 Board A]  queueC=0[2]\n[1 Other]  queueC=0[2]\n{ON_GPU}[0 Board B]  queueC=0[2]\n{ON_GPU}",
    ],
)
def test_runs_that_would_share_a_series_are_named_by_the_text_above_them(log):
    assert [row.device for row in read(log)[Measurement]] == ["Board A", "Board A", "Board B", "Board B"]


def test_runs_of_one_device_are_told_apart_by_their_subheadings():
    found = read(f"## Board\n### Fan on, results\n{FENCED}### Fan off, results\n{FENCED}")[Measurement]
    assert ({row.device for row in found}, len({row.variant for row in found})) == ({"Board"}, 2)


@pytest.mark.parametrize(
    "above",
    [
        ("=== run 1 ===", "=== run 2 ==="),
        ("Sat Mar  1 02:00:00 2031", "Sun Mar  2 02:00:00 2031"),
        ("commit 1a2b3c", "commit 4d5e6f"),
        ("temp=45.0'C", "temp=61.2'C"),
        ("", "Throttling"),
        ("=== Board ===", "=== Board ==="),
    ],
)
def test_repeats_stay_one_series(above):
    found = read("".join(f"\n{line}\n{BENCHNCNN}" for line in above))[Measurement]
    assert {(row.device, row.variant) for row in found} == {(None, "gpu=-1,powersave=2,threads=4")}
