-- What the run $run_id changed, and could not compare with the base. What already has a new alert is left out.
-- reads: base_files, base_series and moves; artifacts; the store's findings, timeline, folded, pointers, series and
--   republished_points
WITH alerts AS (
    FROM store.findings WHERE closed_run IS NULL AND severity <> 'note' AND first_run = $run_id
), changed_files AS (
    FROM artifacts new
    WHERE NOT EXISTS (FROM base_files old WHERE old.sha256 = new.sha256 AND old.source = new.source AND old.path = new.path)
      AND NOT EXISTS (FROM alerts a WHERE a.source = new.source AND a.path = new.path)
), rewritten_files AS (
    SELECT source, path FROM store.timeline JOIN store.folded USING (version_id)
    WHERE run_id = $run_id AND NOT adds_only
), measured_again AS (
    SELECT series_id FROM store.series s JOIN store.timeline t ON t.version_id = s.newest_version_id WHERE t.run_id = $run_id
    UNION SELECT series_id FROM store.republished_points
    UNION SELECT series_id FROM alerts WHERE series_id IS NOT NULL
), current_series AS (
    -- The base's own file still has them, unlike those that only the warehouse remembers.
    FROM base_series WHERE version_id IN (
        SELECT version_id FROM base_files
        UNION SELECT earlier.version_id
        FROM base_files f JOIN store.timeline now USING (version_id)
        JOIN store.timeline earlier ON earlier.source = now.source AND earlier.path = now.path AND earlier.seq < now.seq
        WHERE NOT EXISTS (FROM store.timeline t JOIN store.folded USING (version_id)
                          WHERE t.source = now.source AND t.path = now.path AND NOT adds_only
                            AND t.seq > earlier.seq AND t.seq <= now.seq))
)
SELECT path AS name, 'only a Git LFS pointer is here; run git lfs pull' AS reason
FROM changed_files SEMI JOIN store.pointers USING (version_id)
WHERE NOT regexp_matches(lower(path), '\.(png|jpe?g|gif|svg|webp|pdf|mp[34]|wav|flac)$')
UNION ALL
SELECT path, 'the numbers are not understood; map them with a [[results]] block, or exclude the file'
FROM changed_files WHERE status = 'skipped' AND contains(note, '`[[results]]`')
UNION ALL
SELECT path, 'edited, and still not readable'
FROM changed_files ANTI JOIN store.pointers USING (version_id) WHERE status = 'rejected'
UNION ALL
SELECT path, 'a model in a format that zooaudit does not read; allow it, or exclude such files'
FROM changed_files
WHERE status = 'skipped' AND regexp_matches(
    lower(path), '\.(ort|ckpt|pb|h5|keras|msgpack|caffemodel|pdmodel|pdiparams|mlmodel|mnn|rknn|dlc|om|engine|plan)(\.gz)?$')
UNION ALL
SELECT name, 'the value moved, and it is not known which way is better; say so in a [[metric]] block'
FROM moves WHERE effect = 'changed'
UNION ALL
SELECT name, 'measured in the base, and missing from the new file'
FROM current_series SEMI JOIN rewritten_files USING (source, path) ANTI JOIN measured_again USING (series_id)
ORDER BY reason, name;
