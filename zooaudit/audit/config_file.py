"""The commented `zooaudit.toml` that `init` writes."""

import json
from typing import Any

from jinja2 import Environment, PackageLoader

from zooaudit.core.wording import safe

MOST_TABLES = 3


def config_file(name: str, url: str, survey: Any) -> str:
    environment = Environment(loader=PackageLoader("zooaudit.audit"), trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"toml": lambda text: json.dumps(text, ensure_ascii=False), "safe": safe}
    unlike = {columns: path for path, columns in survey.tables.items()}
    template = environment.get_template("config.toml.j2")
    return template.render(name=name, url=url, survey=survey, tables=list(unlike.items())[:MOST_TABLES])
