"""Large, cut and damaged model files, in a process that could not hold what they claim."""

import json
import os
import struct
import subprocess
import sys
import textwrap
import zipfile

import pytest
from samples.tflite_openvino import openvino, tflite
from samples.weights import PYTORCH, gguf, safetensors_of

MIB = 2**20
CAPPED = textwrap.dedent("""
    import json, resource, sys
    from pathlib import Path
    import numpy
    from support.reading import read_stream

    used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + 150 * 2**20,) * 2)
    found = {}
    for file in Path(sys.argv[1]).iterdir():
        result = read_stream(lambda: file.open("rb"), file.stat().st_size, file.name)
        found[file.name] = result.problems[-1].message if result.problems else result.status
    print(json.dumps(found))
""")


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs /proc")
def test_memory_stays_flat_whatever_a_file_claims(tmp_path):
    def put(name, head, size=None):
        (tmp_path / name).write_bytes(head)
        os.truncate(tmp_path / name, size or len(head))

    def put_zip(name, opcodes):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("top/data.pkl", opcodes)

    size, huge = 200 * MIB, struct.pack("<Q", 2**40)
    header = safetensors_of({"w": {"dtype": "BF16", "shape": [size // 2], "data_offsets": [0, size]}})
    put("large safetensors", header, len(header) + size)
    put("cut safetensors", header, MIB)
    put("safetensors header", struct.pack("<Q", 2**31) + b'{"')
    header = gguf({"w": (8, (size // 34, 32), b"")})
    put("large gguf", header, len(header) + size)
    put("gguf tensors", b"GGUF\3\0\0\0" + huge + bytes(8))
    put("gguf string", b"GGUF\3\0\0\0" + struct.pack("<QQ", 0, 1) + huge)
    put("pickle string", (PYTORCH / "older.pth").read_bytes()[:15] + b"\x8e" + huge)
    put_zip("pickle that doubles", b")" + b"2\x86" * 60 + b".")
    put_zip("deep pickle", b")" + b"\x85" * 5000 + b".")
    put("tflite vector", tflite().replace(struct.pack("<I", 5 * 64 * 4), b"\xff\xff\xff\x7f"))
    put("large xml", openvino()["net.xml"] + b" " * 70_000, size)
    put(
        "deep xml",
        b'<net version="11">' + b"<layers><layer><body>" * 2000 + b"</body></layer></layers>" * 2000 + b"</net>",
    )

    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path], env=os.environ | paths, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    expected = {
        "large safetensors": "ok",
        "cut safetensors": "before the end of the tensor w",
        "safetensors header": "the format allows 100,000,000",
        "large gguf": "ok",
        "gguf tensors": "over the limit of 200,000",
        "gguf string": "before the end of its header",
        "pickle string": "before the end of its pickles",
        "pickle that doubles": "ok",
        "deep pickle": "nested more deeply",
        "tflite vector": "it was cut, or is damaged",
        "large xml": "over the limit of 128 MiB",
        "deep xml": "nested more deeply",
    }
    assert {name: cause if cause in found[name] else found[name] for name, cause in expected.items()} == expected
