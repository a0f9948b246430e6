"""The kinds of value that config keys take, with what is checked for each.

pydantic does the checking, but it takes a tenth of a second to import, so nothing here needs it before then.
"""

import os
import re
import zoneinfo
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from annotated_types import MinLen

from zooaudit.config.patterns import globs, pattern
from zooaudit.core.units import parse_quantity
from zooaudit.core.wording import nearest

_ADDRESS = re.compile(r"[^\r\n<>]*<[^\s<>@,]+@[^\s<>@,]+>|[^\s<>@,]+@[^\s<>@,]+")


@dataclass(frozen=True)
class Checked:
    """Passes a value through a function, which may raise ValueError with the end of a sentence: `must be a date.`"""

    function: Callable[..., Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import AfterValidator

        return AfterValidator(self.function).__get_pydantic_core_schema__(source, handler)


class _OneOrMore:
    """A list, or just its only item."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import BeforeValidator

        listed = BeforeValidator(lambda value: tuple(value) if isinstance(value, list) else (value,))
        return listed.__get_pydantic_core_schema__(source, handler)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return {**handler(schema), "type": ["array", "string"]}


def _local(path: Path, info: Any) -> Path:
    return Path(os.path.normpath(info.context["folder"] / path.expanduser()))


def _address(text: str) -> str:
    if not _ADDRESS.fullmatch(text):
        raise ValueError("must be one mail address.")
    return text


def _variable(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII):  # not quoted: it may be the secret itself
        raise ValueError("must be the name of an environment variable.")
    return text


def _zone(name: str) -> str:
    if name != "UTC" and name not in (known := zoneinfo.available_timezones()):
        raise ValueError(f"is the unknown time zone `{name}`{nearest(name, known) if known else '.'}")
    return name


def _encoding(name: str) -> str:
    try:
        b"text".decode(name, errors="replace")
    except (LookupError, ValueError):
        raise ValueError(f"is the unknown encoding `{name}`; use a name such as `gbk` or `shift_jis`.") from None
    return name


def _parsed_by(parse: Callable[[Any], object]) -> Checked:
    def check(value: object) -> object:
        try:
            parse(value)
        except (re.error, ValueError) as error:
            raise ValueError(f"cannot be used: {error}.") from None
        return value

    return Checked(check)


ONE_OR_MORE = _OneOrMore()
Text = Annotated[str, MinLen(1)]
LocalPath = Annotated[Path, Checked(_local)]
Address = Annotated[str, Checked(_address)]
Variable = Annotated[str, Checked(_variable)]
Zone = Annotated[str, Checked(_zone)]
Encoding = Annotated[str, Checked(_encoding)]
Globs = Annotated[tuple[Text, ...], _parsed_by(globs), ONE_OR_MORE]
Patterns = Annotated[tuple[Annotated[Text, _parsed_by(pattern)], ...], ONE_OR_MORE]
Quantity = Annotated[str | int | float, _parsed_by(lambda value: parse_quantity(str(value)))]
