"""The config's `[[notify]]` and `[[owner]]` blocks."""

from dataclasses import dataclass
from typing import Annotated

from zooaudit.config.values import ONE_OR_MORE, Address, Checked, Text, Variable


@dataclass(frozen=True)
class NotifyConfig:
    url_env: Variable
    """The environment variable that holds the Apprise URL, such as `slack://...` or `json://host/path`."""


@dataclass(frozen=True)
class OwnerConfig:
    model: Text | None = None
    """A glob of the model; by default all."""
    device: Text | None = None
    """A glob of the device; by default all."""
    runtime: Text | None = None
    """A glob of the runtime; by default all."""
    metric: Text | None = None
    """A glob of the metric; by default all."""
    to: Annotated[tuple[Address, ...], ONE_OR_MORE] = ()
    """Who is mailed about what matches, besides `mail.to`."""
    url_env: Variable | None = None
    """The environment variable that holds the Apprise URL of their own chat channel."""


def _complete(owner: OwnerConfig) -> OwnerConfig:
    if not (owner.to or owner.url_env):
        raise ValueError("needs a `to` or a `url_env`.")
    if not (owner.model or owner.device or owner.runtime or owner.metric):
        raise ValueError("needs a `model`, `device`, `runtime` or `metric`; `mail.to` hears of everything.")
    return owner


Owner = Annotated[OwnerConfig, Checked(_complete)]
