-- Each judged checkpoint with its baseline, the oldest version since the last accept, and with the version before it.
CREATE VIEW store.checkpoint_baselines AS
SELECT head_id AS version_id, arg_min(version_id, seq) AS baseline_id, arg_max(version_id, seq) AS previous_id
FROM store.pasts WHERE aspect = 'checkpoint' GROUP BY head_id;

-- How the tensors of each judged checkpoint differ from those of its baseline and of the version before it.
CREATE VIEW store.tensor_differences AS
WITH pairs AS (
    SELECT DISTINCT version_id, unnest([baseline_id, previous_id]) AS old_id FROM store.checkpoint_baselines
), old_tensors AS (
    SELECT p.version_id, p.old_id, t.name, t FROM pairs p JOIN history.tensors t ON t.version_id = p.old_id
), new_tensors AS (
    SELECT p.version_id, p.old_id, t.name, t FROM pairs p JOIN history.tensors t ON t.version_id = p.version_id
), compared AS (
    SELECT version_id, old_id, name,
           o.t.dtype || ' ' || o.t.shape::VARCHAR AS before, n.t.dtype || ' ' || n.t.shape::VARCHAR AS after,
           CASE WHEN before IS NULL THEN 'added'
                WHEN after IS NULL THEN 'removed'
                WHEN o.t.shape <> n.t.shape THEN 'shape'
                WHEN o.t.dtype <> n.t.dtype THEN 'dtype'
                WHEN o.t.values_hash <> n.t.values_hash THEN 'values'
                WHEN o.t.values_hash IS NULL OR n.t.values_hash IS NULL THEN 'unknown' END AS change,
           CASE WHEN n.t.nans > coalesce(o.t.nans, 0) THEN format(', {:,} of them NaN or infinite', n.t.nans)
                WHEN n.t.zeros = n.t.elements THEN ', all zeros' END AS remark
    -- A name that a pickle gives twice is compared by its first hash, so that no row is multiplied.
    FROM (SELECT DISTINCT ON (version_id, old_id, name) * FROM old_tensors ORDER BY t.values_hash) o
    FULL JOIN (SELECT DISTINCT ON (version_id, old_id, name) * FROM new_tensors ORDER BY t.values_hash) n
        USING (version_id, old_id, name)
)
SELECT version_id, old_id, name, change, before, after,
       CASE change WHEN 'added' THEN format('{} was added, {}', name, after)
                   WHEN 'removed' THEN format('{} was removed, {}', name, before)
                   WHEN 'values' THEN concat(name, ' has other values', remark)
                   WHEN 'unknown' THEN name || ' was not scanned, so its values cannot be compared'
                   ELSE format('{} is now {}, was {}', name, after, before) END AS text,
       list_position(['removed', 'added', 'shape', 'dtype', 'values', 'unknown'], change) AS rank
FROM compared WHERE change IS NOT NULL;

-- One row per tensor in which a checkpoint differs from its lineage's baseline.
-- name: The tensor.
-- change: added, removed, shape, dtype or values; unknown if a side was not scanned.
-- before: Its type and shape in the baseline.
-- after: Its type and shape now.
-- text: The change in words.
-- baseline_id: The version that it is compared with.
CREATE VIEW tensor_changes AS
SELECT v.source, v.path, d.name, d.change, d.before, d.after, d.text, v.version_id, b.baseline_id
FROM store.tensor_differences d
JOIN store.checkpoint_baselines b ON b.version_id = d.version_id AND b.baseline_id = d.old_id
JOIN store.timeline v ON v.version_id = d.version_id;
