"""Sets Python's garbage collector, in processes that are ours alone."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports and parsed JSON make many objects and few cycles. Looking for those can take a third of the time."""
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)  # nor need they be looked for when the process ends
