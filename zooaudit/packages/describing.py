"""Reads a package file for its settings, its licence and its damage. Layout and wording are left out."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

from zooaudit.core.ids import digest
from zooaudit.core.limits import MIB
from zooaudit.core.wording import counted
from zooaudit.packages import licenses
from zooaudit.packages.rows import PackageFile
from zooaudit.reading.contract import Rejected, rejection_for
from zooaudit.reading.input import decode, parse_json
from zooaudit.reading.lfs import LONGEST_BYTES, parse_pointer
from zooaudit.results.documents import yaml_text

MOST_BYTES = 128 * MIB
MOST_KEYS = 200
LONGEST_VALUE = 120
_NO_SETTING = re.compile(
    r"(transformers(\.js)?|_?diffusers|optimum|piper|peft)_version|__version__|_?name_or_path|_commit_hash|_comment"
    r"|_from_model_config|_attn_implementation_autoset|(special_tokens_map|tokenizer)_file"
    r"|(.*[_-])?(password|secret|api[_-]?key|(auth|access|api|hf|hub)[_-]token)|token",  # no secret is stored
    re.I,
)
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html[ >])", re.I)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)(^(?:---|\.\.\.)[ \t]*$|\Z)", re.S | re.M)


def survey(role: str, name: str, raw: BinaryIO, size: int) -> str:
    if size > MOST_BYTES:
        found = PackageFile(role, unread=f"it is over the limit of {MOST_BYTES // MIB} MiB")
    else:
        found = describe(role, name, raw.read(size))
    return json.dumps({PackageFile.__name__: [found]}, separators=(",", ":"))


def describe(role: str, name: str, data: bytes) -> PackageFile:
    if len(data) <= LONGEST_BYTES and (pointer := parse_pointer(data)):
        return PackageFile(role, unread="it is a Git LFS pointer", sha256=pointer.sha256)
    if not data.strip(b"\0 \t\r\n"):
        return PackageFile(role, "it is empty")
    if _WEB_PAGE.match(data) and role != "card":
        return PackageFile(role, "it is a saved web page, probably an error page")
    try:
        return _parsed(role, name.rpartition(".")[2].lower(), data)
    except (Rejected, RecursionError, MemoryError) as error:
        problem = rejection_for(error).problem
        return PackageFile(role, f"{problem.message} (line {problem.line})" if problem.line else problem.message)


def _parsed(role: str, extension: str, data: bytes) -> PackageFile:
    if extension in ("model", "spm") and data.startswith(b"\n"):
        return _sentencepiece(role, data)
    if extension == "json":
        try:
            return _document(role, orjson.loads(data))
        except orjson.JSONDecodeError:
            return _document(role, parse_json(decode(data).text))
    text = decode(data).text.replace("\r\n", "\n")
    if extension in ("yaml", "yml"):
        return _document(role, yaml_text.parse(text)[0])
    if role == "card":
        return PackageFile(role, settings={"license": stated} if (stated := _card_license(text)) else {})
    if role == "license":
        name, words = licenses.of_text(text)
        return PackageFile(role, settings={"license": name, "wording": words} if words else {"license": name})
    if role in ("config", "chat_template"):
        return PackageFile(role, settings={"text": f"text {digest(text.split())[:8]}"})
    lines = text.rstrip("\n").split("\n")
    return PackageFile(role, settings={"lines": _summary(lines, "line")}, entries=len(lines))


def _document(role: str, document: Any) -> PackageFile:
    settings, entries = dict(_settings(document, "")), None
    if role == "tokenizer" and isinstance(document, dict):
        model = document.get("model")
        vocabulary = model.get("vocab") if isinstance(model, dict) else document
        if isinstance(vocabulary, list):
            entries = len(vocabulary)
        elif isinstance(vocabulary, dict) and vocabulary and all(type(each) is int for each in vocabulary.values()):
            entries = max(vocabulary.values()) + 1
    return PackageFile(role, settings=settings, entries=entries)


def _settings(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """A key whose value is null counts as absent, as it does for the libraries that write these files."""
    if isinstance(value, dict) and len(value) <= MOST_KEYS:
        for name, member in value.items():
            if not _NO_SETTING.fullmatch(name):
                yield from _settings(member, f"{key}.{_storable(name)}" if key else _storable(name))
    elif value is not None:
        yield key or "content", _shown(_canonical(value, key))


def _canonical(value: Any, key: str) -> Any:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if key == "model.merges" and isinstance(value, list):  # newer tokenizers write "a b" as ["a", "b"]
        return [" ".join(map(str, pair)) if isinstance(pair, list) else pair for pair in value]
    if isinstance(value, list) and len(value) <= MOST_KEYS:
        return [_canonical(item, "") for item in value]
    if isinstance(value, dict) and len(value) <= MOST_KEYS:
        return {name: _canonical(item, "") for name, item in value.items() if not _NO_SETTING.fullmatch(name)}
    return value


def _shown(value: Any) -> str:
    is_flat = not isinstance(value, dict | list) or (
        isinstance(value, list) and len(value) <= LONGEST_VALUE and not any(isinstance(item, dict) for item in value)
    )
    if is_flat and len(text := json.dumps(value, ensure_ascii=False)) <= LONGEST_VALUE:
        return _storable(text)
    return _summary(value, "item") if isinstance(value, dict | list) else _summary(str(value), "character")


def _summary(value: Any, noun: str) -> str:
    return f"{counted(len(value), noun)} (hash {digest(value)[:8]})"


def _storable(text: str) -> str:
    """JSON can hold half of a surrogate pair, and the warehouse cannot."""
    return text.encode(errors="backslashreplace").decode()


def _card_license(text: str) -> str | None:
    """From the YAML between two lines of dashes at the top, as the Hugging Face Hub reads it."""
    block = _FRONT_MATTER.match(text)
    if not block or not re.search(r"^[\w-]+:", block[1], re.M):
        return None
    if not block[2]:
        raise Rejected("cut_short", "its front matter has no closing `---`: it was cut")
    keys = yaml_text.parse(block[1], first_line=2)[0]
    if not isinstance(keys, dict):
        return None
    stated = keys.get("license") or keys.get("licence") or keys.get("licenses")
    return licenses.of_keys(stated, keys.get("license_name"))


def _sentencepiece(role: str, data: bytes) -> PackageFile:
    """Its protobuf is a run of messages, each with a length. Field 1 holds the pieces, and their settings follow."""
    offset = pieces = last_tag = 0
    while offset < len(data) and data[offset] & 7 == 2:
        last_tag, offset = _varint(data, offset)
        length, offset = _varint(data, offset)
        offset += length
        pieces += last_tag == 0x0A
    if offset != len(data) or last_tag == 0x0A:
        return PackageFile(role, "the SentencePiece model ends early or is damaged")
    summary = f"{counted(pieces, 'piece')} (hash {digest(data.hex())[:8]})"
    return PackageFile(role, settings={"pieces": summary}, entries=pieces)


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """The number and the offset after it, which lies past the end if the number was cut."""
    number = 0
    for place, byte in enumerate(data[offset : offset + 10]):
        number |= (byte & 127) << 7 * place
        if byte < 128:
            return number, offset + place + 1
    return 0, len(data) + 1
