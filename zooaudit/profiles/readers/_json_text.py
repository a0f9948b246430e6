"""A window that moves over JSON text of any size, and mends the faults that profilers are known to write."""

import json
import re
from typing import Any

import orjson

from zooaudit.reading.contract import Rejected
from zooaudit.reading.input import WINDOWS, Input, over_limit

WINDOW_BYTES = 2**18  # larger windows parse no faster, and their objects fall out of the processor's cache
LOOKAHEAD = 64  # more than any number or keyword, so that none is split by the window's end
LAST_RECORD_CHARS = 2**13

_STRICT, _LENIENT = json.JSONDecoder(), json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\r\n]*")
_BETWEEN_RECORDS = re.compile(r'\}(?=\s*+,\s*+\{\s*+"(?:ph|cat|name|args|pid|tid|ts|dur)")')
_STRING_OR_FAULT = re.compile(r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)|,(?=\s*+[\]}])|-?\b(?:inf|nan)\b', re.S)
# PyTorch writes the text of `record_function` as it is. A quote before a colon ends a key, so it is no part of a name.
_EVENT_NAME = re.compile(r'("name"\s*:\s*")((?:[^"\n]|"(?!\s*:)){1,4096}?)(?="\s*,\s*"(?:pid|ph|cat|tid|ts)"\s*:)')
_ESCAPE_OR_QUOTE = re.compile(r'(\\.)|"')
_ESCAPE = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}|u?[0-9a-fA-F]{0,3}\Z))|\\')
_CONTROL = re.compile(r"[\x00-\x1f]")
_HIGH_BYTES = bytes(range(0x80, 0x100))
BARE_QUOTE = "an unescaped quote in a name"
STRAY_COMMA = "a comma before a closing bracket"


class JsonText:
    """Every method leaves the position between two tokens. `faults` holds what was mended, with its first line."""

    def __init__(self, source: Input) -> None:
        self.faults: dict[str, int | None] = {}
        self._source = source
        self._offset = source.start
        self._text = ""
        self._at = 0
        self._line, self._counted = source.first_line, 0
        self._mended = self._fast_path_tried = False

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if len(self._text) - self._at >= LOOKAHEAD or not self._fill():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def rest_of_window(self) -> str:
        return self._text[self._at :]

    def many_values(self) -> tuple[list[Any], bool]:
        """Parses most of the window's array members in one call, and says whether each has a line of its own.

        This fast path is tried once per window. Where the last whole member ends is a guess,
        but a wrong one leaves a bracket or a string open, so the parser refuses it.
        """
        if self._fast_path_tried:
            return [], False
        self._fast_path_tried = True
        while ends := [*_BETWEEN_RECORDS.finditer(self._text, max(self._at, len(self._text) - LAST_RECORD_CHARS))]:
            end = ends[-1].end()
            try:
                values: list[Any] = orjson.loads(f"[{self._text[self._at : end]}]")
            except orjson.JSONDecodeError:
                if self._mended:
                    break
                self._mend()
                continue
            line_each = self._text.count("\n", self._at, end) == len(values) - 1
            self._at = end
            return values, line_each
        return [], False

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self._at = (_LENIENT if self._mended else _STRICT).raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                unterminated = error.msg.startswith("Unterminated")
                # To mend a name, the window must hold the rest of its event.
                needed = LAST_RECORD_CHARS if self._mended else LOOKAHEAD
                if (unterminated or len(self._text) - error.pos < needed) and self._fill():
                    continue
                if not self._mended:
                    self._mend()
                    continue
                self._at = error.pos
                raise self.refusal(error.msg, cut=unterminated) from None
            except ValueError as error:  # an integer of thousands of digits
                raise Rejected("invalid_json", f"not usable JSON: {error}", self.line) from None
            return value

    def refusal(self, cause: str, *, cut: bool = False) -> Rejected:
        if cut or (self._offset >= self._source.end and not re.search(r"[\]}]", self.rest_of_window())):
            return Rejected("cut_short", "the JSON ends early: it was cut, or is still being written", self.line)
        message = f"not valid JSON, as when a name holds unescaped quotes or two writers share a file: {cause}"
        return Rejected("invalid_json", message, self.line)

    def _fill(self) -> bool:
        source, kept = self._source, self.rest_of_window()
        if len(kept) > source.limits.line_bytes:
            raise over_limit("one JSON value", "line_bytes", source.limits.line_bytes, self.line)
        source.stream.seek(self._offset)
        block = source.stream.read(min(max(WINDOW_BYTES, len(kept)), source.end - self._offset))
        if not block:
            return False
        if self._offset + len(block) < source.end:  # never split a character
            block = block.rstrip(_HIGH_BYTES) or block
        self._offset += len(block)
        text = source.decode(block)
        if WINDOWS in source.wrappers:
            self.faults.setdefault("bytes that are not UTF-8", None)
        self._line = self.line
        self._text, self._at, self._counted = kept + text, 0, 0
        self._mended = self._fast_path_tried = False
        return True

    def _mend(self) -> None:
        line, rest = self.line, self.rest_of_window()

        def with_quotes_escaped(found: re.Match[str]) -> str:
            name = _ESCAPE_OR_QUOTE.sub(lambda each: each[1] or '\\"', found[2]) if '"' in found[2] else found[2]
            if name != found[2] and BARE_QUOTE not in self.faults:
                self.faults[BARE_QUOTE] = line + rest.count("\n", 0, found.start())
            return found[1] + name

        rest = _EVENT_NAME.sub(with_quotes_escaped, rest)

        def mended(found: re.Match[str]) -> str:
            text = found[0]
            if text == ",":
                fault, text = STRAY_COMMA, ""
            elif text[0] != '"':
                fault, text = "a bare inf or nan", "null"
            elif "\\" in text and (escaped := _ESCAPE.sub(lambda each: each[1] or "\\\\", text)) != text:
                fault, text = "a lone backslash in a string", escaped
            elif _CONTROL.search(text):
                fault = "a control character in a string"
            else:
                return text
            if fault not in self.faults:
                self.faults[fault] = line + rest.count("\n", 0, found.start())
            return text

        self._text, self._at, self._counted = _STRING_OR_FAULT.sub(mended, rest), 0, 0
        self._mended = True
