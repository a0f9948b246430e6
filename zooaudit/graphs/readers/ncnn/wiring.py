"""Connect the layers of an ncnn graph by their blobs, and give each layer's faults a position."""

from collections.abc import Iterator
from typing import NamedTuple

from zooaudit.graphs.readers.ncnn.layer import Layer
from zooaudit.graphs.readers.ncnn.tables import RELEASES
from zooaudit.graphs.readers.ncnn.values import Flaw
from zooaudit.graphs.rows import Fault


class Node(NamedTuple):
    line: int | None
    name: str
    inputs: list[str]
    outputs: list[str]
    layer: Layer

    def __str__(self) -> str:
        return f"{self.layer.op_type} {self.name}"


class Wiring(NamedTuple):
    sources: list[tuple[list[int], list[int]]]  # per node: `Op.producers` and `Op.ports`
    inputs: dict[str, int | None]  # blob: the position of its Input layer
    outputs: dict[str, tuple[int, int]]  # blob: the position of its producer, and which of its outputs it is
    unproduced: dict[str, int]  # blob: the position of its first reader


def wire(nodes: list[Node]) -> Wiring:
    """A blob that nothing produces can still be fed by the application, so it counts as an input of the graph."""
    wiring = Wiring([], {}, {}, {})
    origins: dict[str, tuple[int, int]] = {}
    read: set[str] = set()
    for position, (_, _, inputs, outputs, layer) in enumerate(nodes):
        producers, ports = [], []
        for blob in inputs:
            if (origin := origins.get(blob)) is None:
                origin = origins[blob] = (-1 - len(wiring.inputs), 0)
                wiring.inputs[blob], wiring.unproduced[blob] = None, position
            producers.append(origin[0])
            ports.append(origin[1])
            read.add(blob)
        wiring.sources.append((producers, ports))
        for port, blob in enumerate(outputs):
            if blob not in origins:  # ncnn finds the first blob of a name
                origins[blob] = (position, port)
                if layer.op_type == "Input":
                    wiring.inputs[blob] = position
    wiring.outputs.update((blob, origin) for blob, origin in origins.items() if blob not in read)
    return wiring


def runtimes_of(releases: tuple[str, ...]) -> tuple[str | None, ...]:
    return (None,) if releases == RELEASES else releases


def place_flaw(flaw: Flaw, position: int, node: Node, loaded: int) -> Iterator[Fault]:
    """ncnn reads only the first `loaded` layers, so nothing after them is refused."""
    refused = flaw.refused and position < loaded - flaw.unless_last
    for runtime in runtimes_of(flaw.releases):
        message = f"{node} {flaw.message}"
        yield Fault(flaw.code, flaw.subject, message, refused, position, node.line, runtime, flaw.severity)
