"""Stops a run that outlasts `timeout_minutes`, wherever it is: in Python, in a query or waiting for a worker."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from zooaudit.core.errors import ZooauditError

AGAIN_S = 1


class Overdue(BaseException):
    """It is no Exception, so that code that catches the errors of one file or check does not catch it."""


class Deadline:
    def __init__(self, minutes: float | None) -> None:
        self.minutes = minutes
        self.passed = False

    def check(self) -> None:
        if self.passed:
            raise Overdue

    def checking(self, progress: Callable[[str], None]) -> Callable[[str], None]:
        """Wraps `progress`, so that each call also tests the deadline."""

        def checked(step: str) -> None:
            self.check()
            progress(step)

        return checked

    @contextmanager
    def enforced(self, stop_query: Callable[[], None], stop_workers: Callable[[], None]) -> Iterator[None]:
        """Stops the block at the deadline.

        Only the main thread can get a signal. Other threads stop when their query or workers do, or at the next
        `check`.
        """
        if not self.minutes:
            yield
            return
        ended, is_main = threading.Event(), threading.current_thread() is threading.main_thread()
        main, handled = threading.get_ident(), sys.exception()

        def watch(wait_s: float) -> None:
            while not ended.wait(min(wait_s, threading.TIMEOUT_MAX)):
                self.passed, wait_s = True, AGAIN_S
                stop_query()
                if is_main:
                    signal.pthread_kill(main, signal.SIGUSR1)  # SIGALRM may be an enclosing flow's own timeout
                else:
                    stop_workers()

        def on_signal(_: int, frame: FrameType | None) -> None:
            # Raising now would skip the cleanup of the block that is ending. The signal will come again.
            is_leaving = sys.exception() is not handled or (frame and frame.f_globals.get("__name__") == "contextlib")
            if not (ended.is_set() or is_leaving):
                self.check()

        watcher = threading.Thread(target=watch, args=(self.minutes * 60,), daemon=True)
        try:
            with ExitStack() as stack:
                if is_main:
                    stack.callback(signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, on_signal))
                watcher.start()
                stack.callback(watcher.join)
                stack.callback(ended.set)
                yield
        except (Exception, Overdue):
            if not self.passed:
                raise
            raise ZooauditError(
                f"The run was stopped after {self.minutes:g} minutes; raise `timeout_minutes` if it needs longer."
            ) from None
