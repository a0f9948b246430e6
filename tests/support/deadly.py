"""A folder whose files kill the worker process that reads them. Workers import it from here."""

import os
import signal

from zooaudit.sources.folder import Folder


class Deadly(Folder):
    """`poison.csv` kills whoever opens it. `once.csv` kills the second to open it, which is reading, not probing."""

    def open(self, entry):
        deadly = entry.path == "poison.csv"
        if entry.path == "once.csv":
            with (self.root.parent / "opened by").open("a") as log:
                log.write(f"{os.getpid()}\n")
            deadly = len((self.root.parent / "opened by").read_text().split()) == 2
        if deadly:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().open(entry)
