"""Takes a default as some catalog writes it; gives one spelling, so that `1`, `1.0`, `"1"` and `true` are equal."""

import re
from typing import Any

from zooaudit.reading.input import to_json

_NUMBER = re.compile(r"[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})(e[+-]?\d{1,3})?", re.I | re.A)
_INTEGER = re.compile(r"[+-]?\d{1,20}L?", re.A)
_FLT_MAX = 3.4028234663852886e38
_WORDS = {"true": True, "false": False, "none": None, "null": None, "flt_max": _FLT_MAX, "-flt_max": -_FLT_MAX}


def spelled(value: Any) -> str:
    """Floats keep seven digits, because runtimes print their defaults after rounding them to float32."""
    if isinstance(value, str):
        value = _parsed(value.strip())
    if isinstance(value, list):
        items = [spelled(item) for item in value]
        if len(items) == 2 and items[1] == "None" != items[0]:  # Netron's way to say "in every dimension"
            items.pop()
        return f"[{', '.join(items)}]"
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    if isinstance(value, float):
        return f"{value:.7g}"
    return to_json(value).decode() if isinstance(value, dict) else str(value)


def _parsed(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text.removesuffix("L"))
    if _NUMBER.fullmatch(text):
        return float(text)
    if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", text):
        return [item for item in text[1:-1].split(",") if item.strip()]
    return text
