"""Lets Ctrl-C and SIGTERM stop a long query. Python's own signal handlers only run after a query has ended."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def interruptible(stop_query: Callable[[], None]) -> Iterator[None]:
    """Calls `stop_query` from a thread, which waits on the socket where Python writes the number of each signal."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard, told = socket.socketpair()
    told.setblocking(False)

    def listen() -> None:
        with heard:
            while numbers := heard.recv(64):
                if signal.SIGINT in numbers or signal.SIGTERM in numbers:
                    stop_query()

    threading.Thread(target=listen, daemon=True).start()
    with told:
        before = signal.set_wakeup_fd(told.fileno())
        try:
            if before != -1:  # the caller's event loop needs it for its own handlers
                signal.set_wakeup_fd(before)
            yield
        finally:
            signal.set_wakeup_fd(before)
