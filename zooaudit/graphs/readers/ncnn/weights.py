"""Check whether an ncnn `.bin` is shorter or longer than its graph needs, and count its types. Only tags are read."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from zooaudit.graphs.readers.ncnn.tables import RELEASES
from zooaudit.graphs.readers.ncnn.wiring import Node, runtimes_of
from zooaudit.graphs.rows import Fault, WeightType
from zooaudit.reading.input import Absence, Companion

WORD = 4
ELEMENT_BYTES = {0: 4, 0x0002C056: 4, 0x01306B47: 2, 0x000D4B38: 1}
TYPES = {4: "float32", 2: "float16", 1: "int8"}
LOOKUP_TABLE_BYTES = 256 * 4  # under any other tag, followed by one byte for each element


def weight_rows(weights: Companion, nodes: list[Node], *, complete: bool) -> Iterator[Fault | WeightType]:
    """Yield the types, and faults of size. Extra bytes are a fault only if all layers were read (`complete`)."""
    if weights.is_lfs_pointer():
        yield Fault.of_absent_weights("the .bin", Absence.POINTER)
        return
    verdicts: dict[Fault, list[str]] = {}
    types: dict[str, Counter[str]] = {release: Counter() for release in RELEASES}
    with weights.raw() as stream:

        @cache
        def tag_at(offset: int) -> int:
            stream.seek(offset)
            return int.from_bytes(stream.read(WORD), "little")

        for release in RELEASES:
            if (fault := _walk(nodes, release, weights.size, tag_at, types[release])) and (fault.refused or complete):
                verdicts.setdefault(fault, []).append(release)
    yield from (WeightType(*pair) for pair in max(types.values(), key=Counter.total).items())
    for fault, releases in verdicts.items():
        yield from (fault._replace(runtime=runtime) for runtime in runtimes_of(tuple(releases)))


def _walk(
    nodes: list[Node], release: str, size: int, tag_at: Callable[[int], int], types: Counter[str]
) -> Fault | None:
    """Adds the elements that it passes to `types`."""
    offset = 0
    for position, node in enumerate(nodes):
        if (weights := node.layer.weights(release)) is None:
            return None  # we cannot know how much a custom layer reads
        for weight in weights:
            width = ELEMENT_BYTES.get(tag_at(offset)) if weight.tagged else WORD
            if not weight.tagged:
                offset += WORD * weight.elements
            elif width:
                offset += WORD + _padded(width * weight.elements)
            else:
                offset += WORD + LOOKUP_TABLE_BYTES + _padded(weight.elements)
            if offset > size:
                message = f"the .bin ends after {size:,} bytes, before the end of the {weight.name} of {node}"
                return Fault("weights_too_short", "weights", message, True, position, node.line)
            types[TYPES[width or 1]] += weight.elements
    if offset < size:
        message = f"the .bin has {size:,} bytes and the graph reads {offset:,}: they probably do not belong together"
        return Fault("weights_too_long", "weights", message, False)
    return None


def _padded(size: int) -> int:
    return -(-size // WORD) * WORD
