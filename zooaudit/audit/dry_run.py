"""Reads a zoo into a throw-away warehouse, to show what the config makes of each file."""

import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from zooaudit.audit.derive import derive, fingerprints
from zooaudit.audit.pipeline import ingest
from zooaudit.audit.run import opened
from zooaudit.config.settings import Config
from zooaudit.core.progress import Progress
from zooaudit.ingest.pools import worker_pools

FILES = """
WITH results AS (
    SELECT version_id, list(DISTINCT name ORDER BY name) AS names, min(measured_at) AS first, max(measured_at) AS last,
           string_agg(DISTINCT time_source, ' and ' ORDER BY time_source) AS origin,
           count(value) AS landed
    FROM store.results JOIN store.series USING (series_id) GROUP BY ALL
), remarks AS (
    SELECT version_id, first(message ORDER BY severity <> 'error', severity = 'note', line) AS remark
    FROM problems GROUP BY ALL
)
SELECT {source: a.source, path: a.path, format: a.format, status: a.status, rule: p.rule, lineage: a.lineage,
        series: some_of(r.names, 2), results: coalesce(r.landed, 0), remark: coalesce(remark, a.note),
        time: strftime(coalesce(r.first, a.version_at), '%Y-%m-%d %H:%M')
              || if(r.last > r.first, strftime(r.last, ' to %Y-%m-%d %H:%M'), '')
              || ' (' || coalesce(r.origin, a.time_source) || ')'}
FROM artifacts a LEFT JOIN store.places p USING (source, path) LEFT JOIN results r USING (version_id)
LEFT JOIN remarks USING (version_id)
ORDER BY a.source, a.path
"""
CLAIMS = """
SELECT format(
    '{} claim the same time in {} series, such as {}; they are kept apart, and a pattern can name them.',
    some_of(paths, 3), count(DISTINCT (benchmark, variant)), min(model))
FROM (
    SELECT benchmark, s.variant, min(model) AS model, list(DISTINCT path ORDER BY path) AS paths
    FROM store.stated_results(NULL::BIGINT[]) r
    JOIN store.split_series s ON s.benchmark = store.benchmark_of(r) AND s.variant IS NOT DISTINCT FROM r.variant
    GROUP BY benchmark, s.variant, measured_at
)
WHERE len(paths) > 1 GROUP BY paths ORDER BY paths LIMIT 10
"""
UNMATCHED = """
SELECT format('No pattern matches {}: {}.', counted(count(*), 'result file'), some_of(list(path ORDER BY path), 3))
FROM artifacts JOIN store.places USING (source, path)
WHERE rule IS NULL AND kind IN ('benchmark', 'profile') HAVING count(*) > 0
"""


class DryRun(NamedTuple):
    files: list[dict[str, Any]]
    remarks: list[str]
    troubles: list[str]


def dry_run(config: Config, as_of: datetime | None, progress: Progress) -> DryRun:
    with tempfile.TemporaryDirectory() as folder:
        sources = tuple(replace(each, exclude=(*each.exclude, *_inside(config, each.url))) for each in config.sources)
        config = replace(config, warehouse=Path(folder), sources=sources)
        with worker_pools(config, progress) as pools, opened(config, as_of=as_of, mail=False) as run:
            pools.suite_pool.count = 0
            landed, con = ingest(run), run.con
            derive(con, config, fingerprints(con, config))
            files, claims, unmatched = (
                [row for (row,) in con.execute(q).fetchall()] for q in (FILES, CLAIMS, UNMATCHED)
            )
    has_patterns = any(source.patterns for source in config.sources)
    return DryRun(files, claims + unmatched * has_patterns, list(landed.reasons))


def _inside(config: Config, url: str) -> list[str]:
    """A glob that excludes the real warehouse, if that lies inside this source."""
    return [config.warehouse.relative_to(url).as_posix()] if config.warehouse.is_relative_to(url) else []
