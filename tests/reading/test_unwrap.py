import codecs
import gzip
import json
import subprocess
import sys

import pytest
from samples.benchmarks import GOOGLE
from support.reading import read

from zooaudit.core.limits import GIB, MIB
from zooaudit.core.rows import Wrapper
from zooaudit.results.rows import Measurement

HEADER = "model,value,unit\n"
TEXT = HEADER + "café,250,µs\nnet,2,s\n"
GUTTERED = "".join(f"| {line} | |\n" for line in TEXT.splitlines())


@pytest.mark.parametrize(
    ("content", "wrappers", "line"),
    [
        (TEXT.encode(), [], 2),
        (TEXT.replace("\n", "\r\n").encode(), [], 2),
        (TEXT.replace("\n", "\r").encode(), ["cr-line-ends"], 2),
        (TEXT.encode("utf-8-sig"), ["bom"], 2),
        (TEXT.encode("cp1252"), ["windows-1252"], 2),
        (TEXT.encode("utf-16"), ["utf-16"], 2),
        (codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"), ["utf-16"], 2),
        (gzip.compress(TEXT.encode()), ["gzip"], 2),
        (f"```csv\n{TEXT}```\n".encode(), ["code-fence"], 3),
        (GUTTERED.encode(), ["table-gutter"], 2),
        (f"A page\n{GUTTERED}".encode(), ["page-banner", "table-gutter"], 3),
        (gzip.compress(f"Nightly\r\n\r\n{TEXT}".encode("utf-16")), ["gzip", "utf-16", "title"], 4),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else "",
)
def test_a_wrapper_changes_no_row_and_line_numbers_survive(content, wrappers, line):
    result = read(content)
    assert [(row.line, row.model, row.value) for row in result[Measurement]] == [
        (line, "café", 0.00025),
        (line + 1, "net", 2),
    ]
    assert (result.status, [wrapper.name for wrapper in result[Wrapper]]) == ("ok", wrappers)


@pytest.mark.parametrize(("encoding", "wrapper"), [("GBK", "gbk"), ("utf-16-le", "utf-16"), ("utf-16-be", "utf-16")])
def test_the_setting_reads_any_encoding(encoding, wrapper):
    result = read((HEADER + "人脸检测,1,s\n" * 8000).encode(encoding), encoding=encoding)
    assert [row.model for row in result[Measurement]] == ["人脸检测"] * 8000
    assert (result.status, [each.name for each in result[Wrapper]]) == ("ok", [wrapper])


def test_an_unknown_encoding_is_refused_with_the_setting_that_reads_it():
    result = read((HEADER + "人脸检测,1,s\n图像分类,2,s\n语音识别,3,s\n").encode("gbk"))
    assert (result.status, result.problems[-1].code) == ("rejected", "unknown_encoding")
    assert "`encoding`" in result.problems[-1].message


def test_characters_survive_the_edges_of_blocks():
    result = read((HEADER + "🚀é,1,s\n" * 20_000).encode("utf-16"))
    assert [row.model for row in result[Measurement]] == ["🚀é"] * 20_000


@pytest.mark.parametrize("rows", [1, 30_000], ids=["within the head", "past the head"])
def test_cut_gzip_lands_nothing(rows):
    result = read(gzip.compress((HEADER + "net,2,s\n" * rows).encode())[:-12])
    assert (result.status, result.problems[-1].code, result[Measurement]) == ("rejected", "cut_short", [])


def test_gzip_with_a_wrong_checksum_is_damaged():
    assert read(gzip.compress(TEXT.encode())[:-8] + bytes(8)).problems[-1].code == "damaged_gzip"


UNDER_A_CAP = """
import json, os, resource, sys
from zooaudit.subjects import readers
from zooaudit.reading import batches as reading
from zooaudit.reading.contract import Rejected
from zooaudit.core.limits import Limits

path, reader, limits = sys.argv[1], readers()[sys.argv[2]], Limits(**json.loads(sys.argv[3]))
resource.setrlimit(resource.RLIMIT_DATA, (512 * 2**20, 512 * 2**20))
try:
    list(reading.batches(reader, reading.open_input(lambda: open(path, "rb"), os.path.getsize(path), limits), {}, {}))
except Rejected as rejection:
    print(rejection.problem.code, rejection.problem.message)
"""
BOMB = gzip.compress(TEXT.encode()) + gzip.compress(bytes(MIB)) * 2048


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and RLIMIT_DATA")
@pytest.mark.parametrize(
    ("says", "format_id", "start", "size", "limits"),
    [
        ("limits.file_bytes", "measurements", TEXT.encode(), 257 * GIB, {}),
        ("limits.line_bytes", "measurements", TEXT.encode(), 2 * GIB, {}),
        ("limits.document_bytes", "google-benchmark", json.dumps(GOOGLE).encode(), 2 * GIB, {}),
        ("limits.unpacked_ratio", "measurements", BOMB, None, {}),
        ("limits.unpacked_bytes", "measurements", BOMB, None, {"unpacked_bytes": 8 * MIB}),
        ("nested", "google-benchmark", b'{"benchmarks":' + b"[" * MIB, None, {}),
    ],
    ids=["file", "line", "document", "gzip bomb", "unpacked", "nesting"],
)
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(tmp_path, says, format_id, start, size, limits):
    path = tmp_path / "file"
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    command = [sys.executable, "-c", UNDER_A_CAP, path, format_id, json.dumps(limits)]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    path.unlink()
    assert said.startswith("over_limit")
    assert says in said
