"""The framework-neutral kind of an operator, from `tables/op_kinds/`: one file per vocabulary, `{kind: [types]}`."""

import re
from functools import cache, lru_cache
from importlib.resources import files

import orjson

KINDS = frozenset(
    """conv depthwise_conv deconv dense matmul attention recurrent embedding pool norm activation softmax elementwise
    reduce resize concat split slice pad gather reshape layout cast copy constant input output identity detection loss
    optimizer control communication fused other""".split()  # noqa: SIM905
)


@lru_cache(maxsize=2**14)
def op_kind(vocabulary: str, op_type: str) -> str:
    """Case and underscores do not count. An entry with `*` is a pattern, tried in file order after the plain ones."""
    exact, patterns = _table(vocabulary)
    name = _fold(op_type)
    return exact.get(name) or next((kind for pattern, kind in patterns if pattern.fullmatch(name)), "other")


def _fold(op_type: str) -> str:
    return op_type.lower().replace("_", "")


@cache
def _table(vocabulary: str) -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
    kinds = orjson.loads(files("zooaudit.operators").joinpath(f"tables/op_kinds/{vocabulary}.json").read_bytes())
    entries = [(_fold(op_type), kind) for kind, op_types in kinds.items() for op_type in op_types]
    return (
        {name: kind for name, kind in entries if "*" not in name},
        [(re.compile(re.escape(name).replace(r"\*", ".*")), kind) for name, kind in entries if "*" in name],
    )
