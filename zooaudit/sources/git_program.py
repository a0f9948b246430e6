"""Runs the git program. It never asks a question, and it reads a repository without writing to it."""

import os
import select
import signal
import subprocess
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, BinaryIO

from zooaudit.core.limits import MIB

SILENCE_S = 120
NOT_INSTALLED = "the git program is not installed, or not on the PATH"
# A git hook sets these for its own repository. They would lead our commands there.
_OTHER_REPOSITORY = (
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
)
_ALWAYS = {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_NO_REPLACE_OBJECTS": "1"}
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
"""Otherwise git would download what a partial clone lacks, and write it into the source."""


class GitError(Exception):
    """What git said went wrong."""


def run(repository: Path, *arguments: str, given: bytes = b"") -> bytes:
    """The output of a command that needs no network."""
    with _running(repository, arguments, _OFFLINE, stdin=subprocess.PIPE) as process:
        output, errors = process.communicate(given)
    if process.returncode:
        raise _error(errors)
    return output


def run_online(repository: Path, *arguments: str, variables: Mapping[str, str]) -> bytes:
    """The output of a command that talks to a server. It is stopped when it prints nothing for `SILENCE_S`."""
    with _running(repository, arguments, variables, stdin=subprocess.DEVNULL) as process:
        assert process.stdout and process.stderr
        output, errors = bytearray(), bytearray()
        pipes = {process.stdout.fileno(): output, process.stderr.fileno(): errors}
        poll = select.poll()
        for pipe in pipes:
            poll.register(pipe, select.POLLIN)
        waited_s = 0.0
        while pipes:
            ready = poll.poll(100)
            if not ready and process.poll() is not None:  # a shared SSH connection may keep the pipes open
                break
            waited_s = 0 if ready else waited_s + 0.1
            if waited_s > SILENCE_S:
                raise GitError(f"the server did not answer for {SILENCE_S:g} s")
            for pipe, _ in ready:
                if data := os.read(pipe, MIB):
                    pipes[pipe] += data
                else:
                    poll.unregister(pipe)
                    del pipes[pipe]
        if process.wait():
            raise _error(bytes(errors))
    return bytes(output)


class CatFile:
    """One `git cat-file` process answers many questions, because starting one costs more than a small file does."""

    def __init__(self, repository: Path, *options: str) -> None:
        self._command = repository, ("cat-file", *options)
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def describe(self, name: bytes) -> list[str]:
        """With --batch-check: an object's id, type and size, or one word for why the name gives no object."""
        with self._asking(name) as answer:
            words = answer.readline().decode(errors="replace").split()
            if not words:
                raise GitError(f"git could not look up {name.decode(errors='replace')}; run `git fsck`")
            if not words[-1].isdigit():
                return ["missing"]
            if len(words) == 2:  # a link that cannot be followed; the length of its name comes next, then the name
                answer.read(int(words.pop()) + 1)
            return words

    def copy(self, blob_id: str, sink: BinaryIO) -> None:
        """With --batch: writes a blob's bytes, a piece at a time."""
        with self._asking(blob_id.encode()) as answer:
            words = answer.readline().split()
            left = int(words[2]) if len(words) == 3 else -1
            while left > 0 and (piece := answer.read(min(left, MIB))):
                left -= sink.write(piece)
            if left or answer.read(1) != b"\n":
                raise OSError(missing_object(blob_id))

    @contextmanager
    def _asking(self, name: bytes) -> Iterator[IO[bytes]]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = _start(*self._command, _OFFLINE, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
                self._stop = weakref.finalize(self, _stop, self._process)
            assert self._process.stdin and self._process.stdout
            try:
                self._process.stdin.write(name + b"\n")
                self._process.stdin.flush()
                yield self._process.stdout
            except BaseException:
                self._stop()  # the rest of this answer would be taken for the next one
                raise


@lru_cache(maxsize=4)  # so the number of processes and open pipes does not grow with the number of sources
def cat_file(repository: Path, *options: str) -> CatFile:
    return CatFile(repository, *options)


def missing_object(object_id: str) -> str:
    return f"its object {object_id} is missing or damaged; run `git fsck`"


def _start(
    repository: Path, arguments: tuple[str, ...], variables: Mapping[str, str], **pipes: Any
) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    try:
        return subprocess.Popen(
            # core.fsmonitor names a program, and the repository's config may be someone else's.
            ["git", f"--git-dir={repository}", "-c", "core.fsmonitor=false", *arguments],
            env={**environment, **_ALWAYS, **variables},
            stdout=subprocess.PIPE,
            start_new_session=True,  # with no terminal, ssh cannot ask for a password either
            **pipes,
        )
    except FileNotFoundError:
        raise GitError(NOT_INSTALLED) from None


@contextmanager
def _running(
    repository: Path, arguments: tuple[str, ...], variables: Mapping[str, str], stdin: int
) -> Iterator[subprocess.Popen[bytes]]:
    process = _start(repository, arguments, variables, stdin=stdin, stderr=subprocess.PIPE)
    try:
        yield process
    finally:
        _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Also stops what git started, such as ssh."""
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    with suppress(BrokenPipeError), process:  # closes its pipes and waits for it
        pass


def _error(printed: bytes) -> GitError:
    """Git prints progress, then the cause, then general advice. This keeps the cause."""
    lines = [line.strip() for line in printed.decode(errors="replace").splitlines() if line.strip()]
    end = next((n for n, line in enumerate(lines) if line.startswith("fatal:")), len(lines) - 1)
    cause = [line for line in lines[max(end - 2, 0) : end + 1] if "%" not in line or line.startswith("fatal:")]
    return GitError("; ".join(line.removeprefix("fatal: ").removeprefix("error: ").rstrip(".") for line in cause))
