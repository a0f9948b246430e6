"""Keeps a bare copy of one branch of a remote repository. The copy holds no URL, and so no password."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

from zooaudit.config.loading import split_login
from zooaudit.sources import git_program
from zooaudit.sources.cache import locked
from zooaudit.sources.git_program import GitError, run, run_online

MIRRORED = "refs/heads/mirrored"
_PASSWORD_HELPER = "!f() { printf 'password=%s\\n' \"$ZOOAUDIT_GIT_PASSWORD\"; }; f"


def fetch(url: str, branch: str | None, mirror: Path) -> str | None:
    """The branch's newest commit, which the mirror then has; None if there is no such branch."""
    ref = f"refs/heads/{branch}" if branch else "HEAD"
    address, variables = _connection(url)
    with locked(mirror.with_suffix(".lock")):
        listed = run_online(mirror, "ls-remote", address, ref, variables=variables).decode(errors="replace")
        head = next((line.split("\t")[0] for line in listed.splitlines() if line.endswith(f"\t{ref}")), None)
        if head is None:
            return None
        _prepare(mirror, "sha1" if len(head) == 40 else "sha256")
        if head != _mirrored(mirror):
            options = "--progress", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--update-shallow"
            run_online(mirror, "fetch", *options, address, f"+{ref}:{MIRRORED}", variables=variables)
            run(mirror, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")  # each fetch adds a pack
        return _mirrored(mirror)


def without_password(text: str, url: str) -> str:
    """A server may repeat the login in its answer. A user name with no password may be a token."""
    user, _, password = split_login(url)[0].partition(":")
    secret = password or (user if url.startswith("http") else "")
    return text.replace(secret, "…").replace(unquote(secret), "…") if secret else text


def _mirrored(mirror: Path) -> str:
    return run(mirror, "for-each-ref", "--format=%(objectname)", MIRRORED).decode().strip()


def _connection(url: str) -> tuple[str, dict[str, str]]:
    """The URL for git's arguments, which every user of the machine can read, and the variables that hold the rest."""
    login, address = split_login(url)
    user, has_password, password = login.partition(":")
    settings = [
        ("fetch.unpackLimit", "1"),  # only then does git print progress while the data arrives
        ("http.lowSpeedLimit", "1"),  # so git gives up by itself, should this process be killed
        ("http.lowSpeedTime", str(2 * int(git_program.SILENCE_S) + 1)),
    ]
    if url.startswith("ssh://"):
        address = address.replace("://", f"://{user}@", 1) if user else address
    elif login:
        if re.search(r"[\0\r\n]", unquote(login)):
            raise GitError("the login in its URL holds a line break or a zero byte")
        server = "/".join(address.split("/")[:3])  # a redirect to another server does not get the login
        if has_password:
            settings.append((f"credential.{server}.helper", ""))  # the user's own helpers would save it
        settings.append((f"credential.{server}.username", unquote(user)))
        settings.append((f"credential.{server}.helper", _PASSWORD_HELPER))
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"ZOOAUDIT_GIT_PASSWORD": unquote(password), "GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return address, variables


def _prepare(mirror: Path, object_format: str) -> None:
    """Creates the mirror, or clears away what a fetch that was killed left in it."""
    if not (mirror / "whole").exists():
        shutil.rmtree(mirror, ignore_errors=True)
        run(mirror, "init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
        (mirror / "whole").touch()
    for pattern in ("*.lock", "refs/heads/*.lock", "objects/pack/*.keep", "objects/pack/tmp_*"):
        for file in mirror.glob(pattern):
            file.unlink()
