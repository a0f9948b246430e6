"""Sorts what a pickle imports: known to be harmless, dangerous, or the author's own code, which we cannot see."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Rejected
from zooaudit.weights.readers.pytorch.pickles import UNRESOLVED, Import, Pickles, storable

MOST_NAMED = 10
_HARMLESS = re.compile(
    r"""collections\.(OrderedDict|Counter|defaultdict|deque)
    | builtins\.(set|frozenset|dict|list|tuple|bytes|bytearray|complex|int|long|float|bool|str|unicode|slice|x?range
                 |object|Ellipsis)
    | _codecs\.encode | copyreg\._reconstructor
    | torch\._utils\._rebuild_(tensor(_v[23])?|parameter(_with_state)?|qtensor|sparse_tensor|nested_tensor
                               |meta_tensor_no_storage|wrapper_subclass|device_tensor_from_(numpy|cpu_tensor))
    | torch\._tensor\._rebuild_from_type(_v2)? | torch\.serialization\._get_layout | torch\.nn\.parameter\.Parameter
    | torch\.(cuda\.|storage\.)?[A-Z][A-Za-z0-9]*Storage | torch\.(Size|Tensor|device|per_(tensor|channel)_\w+)
    | torch\.(bool|q?u?int\d+(x\d)?|b?float\d+(_e\dm\w+)?|complex\d+|bits\w+)
    | torch\.jit\._pickle\.(build_(int|double|bool|tensor)list|build_tensor_from_id|restore_type_tag)
    | numpy\._?core\.multiarray\.(_reconstruct|scalar) | numpy\.(ndarray|dtype|dtypes\.\w+DType)""",
    re.X,
)
# Most of Python's own library can reach files, the network or other code. So only these parts of it are let through.
_ONLY_DATA = re.compile(
    r"""(datetime|decimal|fractions|enum|uuid|ipaddress|math|zoneinfo)\.[A-Za-z]\w* | argparse\.Namespace
    | types\.SimpleNamespace | typing\.[A-Z](?!orwardRef)\w* | pathlib(\._local)?\.\w*Path | functools\.partial
    | re\._compile | random\.Random | array\.(array|_array_reconstructor) | collections\.(abc\.)?[A-Z]\w*
    | logging\.getLogger | copyreg\.__newobj(_ex)?__ | builtins\.(print|len|min|max|sum|abs)""",
    re.X,
)
_STANDARD_LIBRARY = sys.stdlib_module_names | {
    *("commands", "cPickle", "httplib", "urllib2", "popen2", "thread", "imp", "distutils", "test", "pipes", "telnetlib")
}
_RUNS_CODE = re.compile(
    r"""(pip|setuptools|pkg_resources|requests|httpx|aiohttp|urllib3|paramiko|dill|cloudpickle|joblib|yaml|cffi|IPython
         |sympy|psutil|pexpect|sh)\..*
    | torch\.(load|save|compile|jit\.load|storage\._load_from_bytes)
    | torch\.(hub|serialization|package|_dynamo|_inductor|_ops|ops|classes|fx|jit\.unsupported_tensor_ops
              |utils\.(collect_env|cpp_extension|bottleneck|_config_module|model_zoo|data\.datapipes))\..*
    | numpy\.((testing|f2py|distutils|ctypeslib|lib\._?npyio\w*)\..*|load\w*|save\w*|fromfile|memmap)
    | pandas\.(.*\.)?(read_\w+|eval)
    | .*\.(eval|exec|system|popen|Popen|__\w+__)""",
    re.X,
)


def is_dangerous(found: Import) -> bool:
    name = str(found)
    if _HARMLESS.fullmatch(name) or _ONLY_DATA.fullmatch(name):
        return False
    # A dotted name goes on from the module to whatever that has imported, as in `torch.nn` and `os.system`.
    *holders, _ = found.name.split(".")
    return (
        found.name == UNRESOLVED
        or found.module.partition(".")[0] in _STANDARD_LIBRARY
        or any(not holder[:1].isupper() for holder in holders)
        or bool(_RUNS_CODE.fullmatch(name))
    )


def problems(imports: Iterable[Import]) -> Iterator[Problem]:
    unknown = [found for found in imports if not _HARMLESS.fullmatch(str(found))]
    if dangerous := [found for found in unknown if is_dangerous(found)]:
        message = f"loading it can run any code, since its pickle imports {_some(dangerous)}"
        yield Problem("dangerous_import", message, partial=False, severity="error")
    elif unknown:
        message = f"its pickle imports code that is not in the file and was not checked: {_some(unknown)}"
        yield Problem("unverified_import", message, partial=False, severity="note")


def starts_dangerously(head: bytes) -> bool:
    """Bytes that only look like a pickle, such as a list of words, stop making sense before they call anything."""
    pickles = Pickles()
    with suppress(Rejected):
        pickles.follow(io.BytesIO(head))
    return pickles.has_call and any(found.module and is_dangerous(found) for found in pickles.imports)


def _some(imports: list[Import]) -> str:
    names = sorted(storable(found)[:200] for found in imports)
    return ", ".join(names[:MOST_NAMED]) + f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
