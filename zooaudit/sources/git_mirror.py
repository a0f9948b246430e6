"""Keeps a bare copy of one branch of a remote repository. The copy holds no URL, and so no password."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from dulwich.client import get_transport_and_path
from dulwich.config import StackedConfig
from dulwich.objects import ObjectID
from dulwich.refs import Ref
from dulwich.repo import Repo

from zooaudit.sources.cache import locked

MIRRORED = Ref(b"refs/heads/mirrored")
MOST_PACKS = 200
"""Each fetch adds a pack and each pack is an open file, so past this many the mirror is fetched anew."""
SILENCE_S = 120
SSH = f"ssh -o BatchMode=yes -o ConnectTimeout={SILENCE_S} -o ServerAliveInterval={SILENCE_S // 3}"


def fetch(url: str, branch: str | None, mirror: Path) -> ObjectID | None:
    """The branch's newest commit, which the mirror then has; None if there is no such branch."""
    ref = Ref(f"refs/heads/{branch}".encode() if branch else b"HEAD")
    config = StackedConfig.default()
    ssh = os.environ.get("GIT_SSH_COMMAND") or SSH
    client, path = get_transport_and_path(url, config, quiet=True, ssh_command=ssh, timeout=SILENCE_S)
    with locked(mirror.with_suffix(".lock")):
        _prepare(mirror)
        with Repo(mirror) as repo:

            def wanted(refs: Mapping[Ref, ObjectID], depth: int | None = None) -> list[ObjectID]:
                return [refs[ref]] if refs.get(ref) and refs[ref] not in repo.object_store else []

            head = client.fetch(path, repo, wanted).refs.get(ref)
            if head:
                repo.refs[MIRRORED] = head  # tells the server next time what we have
    return head


def _prepare(mirror: Path) -> None:
    """Also clears away what a fetch that was killed left behind."""
    if len(list(mirror.glob("objects/pack/*.pack"))) > MOST_PACKS:
        (mirror / "whole").unlink(missing_ok=True)
    if not (mirror / "whole").exists():
        shutil.rmtree(mirror, ignore_errors=True)
        Repo.init_bare(mirror, mkdir=True).close()
        (mirror / "whole").touch()
    for pattern in ("refs/heads/*.lock", "objects/pack/*.lock", "objects/tmp_pack_*"):
        for file in mirror.glob(pattern):
            file.unlink()
