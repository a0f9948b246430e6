"""Puts the failure of a run in the report and mails it, once, however many layers it passes through."""

from collections.abc import Iterator
from contextlib import contextmanager

from zooaudit.alerts.notify import mail_failure
from zooaudit.config.loading import without_secrets
from zooaudit.config.settings import Config
from zooaudit.core.errors import ZooauditError, is_signal
from zooaudit.core.times import now
from zooaudit.report.gather import mark_failed

_MARK = "zooaudit_reported"


@contextmanager
def reported(config: Config, *, mail: bool) -> Iterator[None]:
    """Reports an error that leaves the block. A signal is not mailed, since its sender already knows."""
    try:
        yield
    except Exception as error:
        if is_signal(error):
            raise KeyboardInterrupt from None
        if not is_reported(error):
            setattr(error, _MARK, True)
            mark_failed(config.report, reason_of(error), now())
            if mail:
                mail_failure(config, reason_of(error))
        raise


def is_reported(error: BaseException) -> bool:
    return hasattr(error, _MARK)


def reason_of(error: Exception) -> str:
    return without_secrets(str(error) if isinstance(error, ZooauditError) else f"A bug in zooaudit: {error!r}")
