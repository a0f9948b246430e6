"""The XML of an IR as plain records, which the schema then judges."""

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from zooaudit.core.limits import MIB
from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import Input

XML_BYTES = 128 * MIB
_CUT = ("no element found", "unclosed token")
Record = dict[str, Any]


def parse(source: Input) -> Record:
    if source.end - source.start > XML_BYTES:
        raise Rejected("over_limit", f"the XML is over the limit of {XML_BYTES // MIB} MiB")
    parser, builder, lines = expat.ParserCreate(), TreeBuilder(), {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = builder.start(tag, attributes)
        if tag in ("layer", "edge"):
            lines[element] = source.first_line + parser.CurrentLineNumber - 1

    # A file with a DOCTYPE is not taken for an IR, so there are no entities to expand.
    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    try:
        parser.Parse(source.decode(source.read()).lstrip(" \t"), True)
    except expat.ExpatError as error:
        line, cause = source.first_line + error.lineno - 1, expat.ErrorString(error.code)
        if cause in _CUT:
            raise Rejected("cut_short", "the XML ends early: it was cut, or is still being written", line) from None
        raise Rejected("invalid_xml", f"not valid XML at column {error.offset + 1}: {cause}", line) from None
    root = builder.close()
    return {**root.attrib, **_net(root, lines), "info": _info(root.find("rt_info"), "")}


def _net(net: Element, lines: dict[Element, int]) -> Record:
    return {
        "layers": [_layer(layer, lines) for layer in net.iterfind("layers/layer")],
        "edges": [{**edge.attrib, "line": lines[edge]} for edge in net.iterfind("edges/edge")],
    }


def _layer(layer: Element, lines: dict[Element, int]) -> Record:
    data = layer.find("data")
    return {
        **layer.attrib,
        "line": lines[layer],
        "data": {} if data is None else data.attrib,
        "inputs": [_port(port) for port in layer.iterfind("input/port")],
        "outputs": [_port(port) for port in layer.iterfind("output/port")],
        "bodies": [_net(child, lines) for child in layer if child.tag.endswith("body")],
    }


def _port(port: Element) -> Record:
    return {**port.attrib, "dims": [(dim.text or "").strip() for dim in port.iterfind("dim")]}


def _info(element: Element | None, prefix: str) -> dict[str, str]:
    """Older releases name an entry by its tag, and newer ones by `name`."""
    found: dict[str, str] = {}
    for child in () if element is None else element:
        key = prefix + child.get("name", child.tag)
        found |= {key: child.attrib["value"]} if "value" in child.attrib else _info(child, f"{key}.")
    return found
