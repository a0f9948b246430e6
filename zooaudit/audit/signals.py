"""Lets Ctrl-C and SIGTERM through to a run that is inside a long query, where Python's handlers get no turn."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def interruptible(stop_query: Callable[[], None]) -> Iterator[None]:
    """Python writes each signal's number to a socket at once, on which a thread can act."""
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
