"""The commented `zooaudit.toml` that `init` writes."""

import json
import re
from typing import Any

from jinja2 import Environment, PackageLoader

from zooaudit.audit.init import Survey
from zooaudit.core.wording import safe


def config_file(name: str, url: str, survey: Survey) -> str:
    environment = Environment(loader=PackageLoader("zooaudit.audit"), trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"toml": _toml, "key": _key, "safe": safe}
    return environment.get_template("config.toml.j2").render(name=name, url=url, survey=survey)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        members = ", ".join(f"{_key(name)} = {_toml(member)}" for name, member in value.items())
        return f"{{ {members} }}" if members else "{}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _toml(name)
