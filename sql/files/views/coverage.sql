-- One row per artifact, or file not yet identified, that is in cold storage. Only such files have a note but no stamp.
-- version_id: What landed from it earlier, if anything did.
CREATE VIEW store.archived_files AS
SELECT DISTINCT lead.source, lead.path, lead.version_id
FROM store.files f JOIN store.files lead ON lead.source = f.source AND lead.path = coalesce(f.lead_path, f.path)
WHERE f.stamp IS NULL AND f.note IS NOT NULL AND (lead.version_id IS NOT NULL OR lead.sha256 IS NULL);

-- One row per version that is a Git LFS pointer, or that could not be read because one of its shards is.
-- target: SHA-256 of the file that it stands for; where that was not kept, the pointer's own.
CREATE VIEW store.pointers AS
SELECT version_id, source, path, is_current,
       coalesce(nullif(regexp_extract(p.text, 'sha256:([0-9a-f]+)', 1), ''), v.sha256) AS target
FROM store.version_parts v JOIN store.problem_rows p USING (part_id)
WHERE p.code = 'lfs_pointer' AND v.status = 'rejected';

-- One row per lineage whose newest file is in no known format, although an earlier version was an artifact.
-- version_id: The last version that was an artifact.
-- path: The file that was skipped.
CREATE VIEW store.skipped_successors AS
WITH last_artifacts AS (
    SELECT t.source, t.lineage, t.version_id, t.format, p.dated_at, p.version_key
    FROM store.timeline t JOIN store.places p USING (source, path)
    WHERE t.format IS NOT NULL
    QUALIFY t.seq = max(t.seq) OVER (PARTITION BY t.source, t.lineage)
)
SELECT a.source, a.lineage, a.version_id, a.format, arg_max(f.path, (p.dated_at, p.version_key)) AS path
FROM store.files f
JOIN store.places p USING (source, path)
JOIN last_artifacts a ON a.source = p.source AND a.lineage = p.lineage
WHERE f.version_id IS NULL AND f.lead_path IS NULL AND f.sha256 IS NOT NULL
  AND (p.dated_at > a.dated_at OR (p.dated_at IS NOT DISTINCT FROM a.dated_at AND p.version_key > a.version_key))
GROUP BY ALL;

-- One row per lineage whose newest file gave nothing to compare. The checks see an older version, or none.
-- kind: The kind of its newest version that had one.
-- is_new: It never had a usable version.
-- reason: Why it is not compared.
CREATE VIEW store.unread_lineages AS
WITH lineages AS (
    SELECT source, lineage, arg_max(kind, seq) AS kind, NOT bool_or(is_usable) AS is_new,
           arg_max(version_id, seq) AS version_id, arg_max_null(sha256, seq) AS sha256,
           arg_max(is_present, seq) AS is_present,
           arg_max(is_usable, seq) FILTER (is_current) AS is_usable, arg_max(status, seq) FILTER (is_current) AS status
    FROM store.timeline GROUP BY source, lineage
), accepted_as_gone AS (
    SELECT version_id FROM store.accepted_versions WHERE aspect = 'presence'
)
SELECT l.source, l.lineage, l.version_id, l.kind, l.is_new,
       CASE WHEN l.status = 'rejected' AND l.version_id IN (SELECT version_id FROM store.pointers)
                THEN 'its newest file is a Git LFS pointer'
            WHEN l.status = 'rejected' THEN 'its newest file could not be read'
            WHEN NOT l.is_usable THEN 'its newest file could only be read in part'
            WHEN l.version_id IN (SELECT version_id FROM store.archived_files) THEN 'its newest file is archived'
            WHEN l.version_id IN (FROM accepted_as_gone) THEN NULL
            -- It was a pointer, and now it is a companion or no artifact.
            WHEN l.is_new AND l.version_id IN (SELECT version_id FROM store.pointers) THEN NULL
            WHEN s.path IS NOT NULL OR (l.status IS NULL AND l.is_present) THEN 'its newest file is in no known format'
            WHEN l.status IS NULL AND NOT l.is_new
                 AND NOT EXISTS (FROM store.timeline t WHERE t.is_current AND t.sha256 = l.sha256)
                THEN 'its file is gone' END AS reason
FROM lineages l LEFT JOIN store.skipped_successors s USING (source, lineage)
WHERE reason IS NOT NULL;

-- One row per source that the latest run did not read.
-- reason: Why its subjects are not compared.
CREATE VIEW store.unread_sources AS
SELECT source, if(last_run = latest_run, 'its source could not be read', 'its source was not part of this run') AS reason
FROM store.sources, (SELECT max(run_id) AS latest_run FROM store.runs)
WHERE trouble IS NOT NULL OR last_run <> latest_run;

-- One row per part of the last run's "compared N of M": a check that counts in it, or files whose kind is not known.
-- check_name: The check; NULL for files whose kind is not known.
CREATE VIEW run_coverage AS
SELECT check_name, compares, compared, subjects, not_compared FROM checks WHERE compares IS NOT NULL
UNION ALL
SELECT NULL, if(is_pointer, 'Git LFS pointers', 'files of unknown kind'), 0, count(*),
       [{reason: if(is_pointer, 'their files are not here', 'could not be read'), subjects: count(*)}]
FROM (SELECT version_id IN (SELECT version_id FROM store.pointers) AS is_pointer FROM store.unread_lineages WHERE kind IS NULL)
GROUP BY is_pointer
UNION ALL
SELECT NULL, 'files of numbers', 0, count(*), [{reason: 'not understood', subjects: count(*)}]
FROM store.findings WHERE check_name = 'numbers_not_understood' AND closed_run IS NULL HAVING count(*) > 0
UNION ALL
SELECT NULL, 'archived files', 0, count(*), [{reason: 'never read', subjects: count(*)}]
FROM store.archived_files WHERE version_id IS NULL HAVING count(*) > 0;
