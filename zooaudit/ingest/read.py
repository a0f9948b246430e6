"""Spreads the plans' jobs over the workers, which unwrap, validate and spool them."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from zooaudit.core.limits import MIB, Limits
from zooaudit.ingest.plan import Job, Plan
from zooaudit.ingest.probe import WORKER_DIED
from zooaudit.ingest.remote import Parcel, read_parcel
from zooaudit.ingest.spool import Outcome, Spooled, read_jobs
from zooaudit.ingest.workers import Died, Workers, batched

LARGE_BYTES = 128 * MIB
LONG_READ_BYTES = 512 * MIB
"""After so much, landing needs the workers' memory more than a later read needs a quick start."""


class Read:
    def __init__(self) -> None:
        self.outcomes: dict[int, Outcome] = {}
        """By part."""
        self.files: dict[str, list[Path]] = defaultdict(list)
        """Arrow files by table."""

    @property
    def counts(self) -> dict[str, int]:
        return {"parts read": len(self.outcomes), "rows": sum(outcome.rows for outcome in self.outcomes.values())}


def read_plans(
    plans: Sequence[Plan],
    limits: Limits,
    workers: Workers,
    spool: Path,
    progress: Callable[[int, int], None] | None = None,
) -> Read:
    """`progress` is told the bytes done and the bytes to do."""
    spooled, sizes, done = Read(), {job.part_id: job.size for plan in plans for job in plan.jobs}, 0
    total = sum(sizes.values())
    for plan, alone in itertools.product(plans, (False, True)):
        work: Callable[[Sequence[Job]], Spooled | Parcel] = partial(read_jobs, plan.source, limits, spool)
        if not workers.share_disk:
            work = partial(read_parcel, plan.source, limits)
        jobs = (job for job in plan.jobs if _is_large(job) == alone)
        for result in workers.map(work, batched(jobs, lambda job: job.size), alone=alone):
            if isinstance(result, Died):
                spooled.outcomes[result.item.part_id] = Outcome(rejection=WORKER_DIED)
                continue
            spooled.outcomes |= result.outcomes
            for table, file in (result.unpack(spool) if isinstance(result, Parcel) else result.files).items():
                spooled.files[table].append(file)
            done += sum(sizes[part_id] for part_id in result.outcomes)
            if progress:
                progress(done, total)
    if workers.share_disk and total > LONG_READ_BYTES:
        workers.close()
    return spooled


def _is_large(job: Job) -> bool:
    """A file that is read whole may take twice its size in memory, so two of those never run together."""
    return job.span is None and job.size > LARGE_BYTES
