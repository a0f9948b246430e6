"""Says from a file's first bytes which format it is, or what else it is."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, BinaryIO, NamedTuple

from zooaudit.core.limits import MIB, Limits
from zooaudit.core.rows import Problem
from zooaudit.reading.contract import Reader, Rejected
from zooaudit.reading.input import HEAD_BYTES, Opening
from zooaudit.reading.lfs import parse_pointer
from zooaudit.reading.unwrap import unwrapped_head, unwrapped_start

TITLE_LINES = 12
FURTHEST_BYTES = 4 * MIB
_LINE = re.compile(rb"[^\s][^\n]*")
_JSON_START = re.compile(rb"\{|\[\s*(\d+\s*,|[\[{\"]|$)")
_CODE = re.compile(rb'#include [<"]|import [\w.]+( as \w+)?\s*$|from [\w.]+ import |(\w+ = )?[rbf]?"""')
_APPLE_DOUBLE = b"\x00\x05\x16\x07\x00"  # what macOS keeps beside NAME as ._NAME
_HTML = re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body|error)\b", re.I | re.S)
_NOT_SEARCHED = Problem(
    "not_understood",
    f"its first {FURTHEST_BYTES // MIB} MiB hold no results, and the rest was not searched",
    partial=False,
    severity="note",
)


class Identity(NamedTuple):
    """A format and where its content starts; or a `problem`, for a rejected file; or neither, for a skipped one."""

    format: str | None = None
    offset: int = 0
    """Bytes of title and blank lines, after unwrapping."""
    plain: bool = False
    """The content can be read in place, so offsets into the file mean something."""
    problem: Problem | None = None


def identify(
    raw: BinaryIO, size: int, name: str, settings: Mapping[str, Any], limits: Limits, readers: Collection[Reader]
) -> Identity:
    """The file is offered to the readers in their order."""
    try:
        packed, _ = unwrapped_head(raw, size, limits, binary=True)
        text, wrappers = unwrapped_head(raw, size, limits, binary=False, encoding=settings.get("encoding"))
    except Rejected as rejection:
        return Identity(problem=rejection.problem if not re.search(r"\.(tar\.gz|tgz)$", name) else None)
    if packed.startswith(_APPLE_DOUBLE):
        return Identity()
    if pointer := parse_pointer(text):
        if pointer.has_conflict:
            return _rejected("unrecognised", "a Git LFS pointer with a merge conflict in it")
        problem = Rejected("lfs_pointer", "a Git LFS pointer, not the file itself: run `git lfs pull`").problem
        stated = pointer.sha256 and f"oid sha256:{pointer.sha256}\nsize {pointer.size}"
        return Identity(problem=problem._replace(text=stated))
    plain = all(wrapper.name == "bom" for wrapper in wrappers)
    is_page = bool(_HTML.match(text))
    heads: list[tuple[int, Opening]] = []

    def openings() -> Iterator[tuple[int, Opening]]:
        """Most files are known by their first line, and then no other start is looked for."""
        for offset in () if is_page else _starts(text):
            heads.append((offset, Opening(text[offset:], settings)))
            yield heads[-1]

    for loose in (False, True):
        offered = [reader for reader in readers if reader.loose == loose]
        for reader in offered:
            if reader.binary and reader.matches(Opening(packed, settings)):
                return Identity(reader.format, 0, plain)
        for offset, head in heads[:1] if loose else openings():
            for reader in offered:
                if not reader.binary and reader.matches(head):
                    return Identity(reader.format, offset, plain)
    for place, (offset, head) in enumerate(heads):
        for reader in readers:
            if reader.last_resort and not (reader.loose and place) and reader.last_resort(head):
                return Identity(reader.format, offset, plain)
    is_cut = False
    if heads and len(text) > HEAD_BYTES // 2:  # wrappers can take a part of a full head
        patient = [each for each in readers if each.looks_further and each.looks_further(name, settings)]
        try:
            more = unwrapped_start(raw, size, limits, FURTHEST_BYTES, settings.get("encoding")) if patient else text
        except Rejected as rejection:
            return Identity(problem=rejection.problem)
        if len(more) > len(text):
            offset, is_cut = heads[0][0], len(more) == FURTHEST_BYTES
            heads = [(offset, head := Opening(more[offset:], settings))]
            if found := next((each for each in patient if each.last_resort and each.last_resort(head)), None):
                return Identity(found.format, offset, plain)
    promise = next((each.title for each in readers if each.promises(name.removesuffix(".gz"))), None)
    if promise is None:
        reasons = (each.why_not_read(name, head) for _, head in heads[:1] for each in readers if each.why_not_read)
        return Identity(problem=next(filter(None, reasons), _NOT_SEARCHED if is_cut else None))
    if is_page:
        return _rejected("html_page", f"a saved web page, probably an error page, where the name promises {promise}")
    if not text.strip():
        return _rejected("empty_file", f"an empty file, where the name promises {promise}")
    if not text.strip(b"\0"):
        return _rejected("being_written", "it starts with zeros only: it is still being written, or a copy broke off")
    return _rejected("unrecognised", f"the name promises {promise}, but the content is in no known format")


def _starts(text: bytes) -> Iterator[int]:
    """Where the content may start: at the first line, or below a title. A title holds no JSON, code or code fence."""
    comments = 0  # at the top; any number of them may stand above the title
    for number, line in enumerate(_LINE.finditer(text)):
        opens_json = bool(_JSON_START.match(line[0]))
        comments += comments == number and line[0].startswith(b"#")
        if number <= TITLE_LINES or 0 <= number - comments <= TITLE_LINES or opens_json:
            indented = text.rfind(b"\n", 0, line.start()) + 1
            yield line.start() if b"\t" not in text[indented : line.start()] or opens_json else indented
        if opens_json or line[0].startswith(b"```") or b"\0" in line[0] or number > 500:
            return
        if text[line.start() - 1 : line.start()] in (b"", b"\n") and _CODE.match(line[0]):  # a traceback is indented
            return


def _rejected(code: str, message: str) -> Identity:
    return Identity(problem=Rejected(code, message).problem)
