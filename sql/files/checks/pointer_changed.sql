-- title: A file behind a Git LFS pointer changed
-- category: model_drift
-- severity: warning
-- advice: Accept it if it was meant. After `git lfs pull`, `zooaudit diff` with the earlier file shows the edit.
-- reads: any
-- baseline: pointer
-- A pointer states the SHA-256 of its file, so it compares with another pointer and with the file itself.
WITH lineages AS (
    SELECT source, lineage FROM store.timeline SEMI JOIN store.pointers USING (version_id)
), versions AS (
    SELECT v.version_id, v.source, v.lineage, v.path, v.seq, v.is_current, p.target IS NOT NULL AS is_pointer,
           coalesce(p.target, v.sha256) AS target,
           version_id IN (SELECT version_id FROM store.accepted_versions WHERE aspect = 'pointer') AS is_accepted
    FROM store.timeline v SEMI JOIN lineages USING (source, lineage) LEFT JOIN store.pointers p USING (version_id)
    WHERE is_pointer OR v.is_usable
), newest AS (
    FROM versions QUALIFY seq = max(seq) OVER (PARTITION BY source, lineage)
), pairs AS (
    -- The baseline is the last version that was accepted, or that other checks could read; else the first.
    SELECT n.version_id, n.source, n.path, n.is_pointer, n.target,
           coalesce(arg_max(old, old.seq) FILTER (old.is_accepted OR (NOT old.is_pointer AND old.seq < n.seq)),
                    arg_min(old, old.seq)) AS baseline
    FROM newest n JOIN versions old USING (source, lineage) WHERE n.is_current GROUP BY ALL
), judged AS (
    SELECT *, is_pointer AND NOT baseline.is_pointer AS became_pointer,
           regexp_matches(lower(path), '\.(onnx|onnx_data|onnx\.data|ort|params?|bin|safetensors|gguf|pt[h2e]?|ckpt|tflite|'
                          || 'pb|h5|keras|msgpack|caffemodel|pdiparams|mlmodel|mnn|rknn|dlc|om|engine|plan)(\.gz)?$') AS is_model
    FROM pairs
)
SELECT version_id, 'pointer' AS subject, became_pointer OR (baseline.is_pointer AND target <> baseline.target) AS failed,
       CASE WHEN became_pointer
                THEN format('it was the file itself, and is now a Git LFS pointer to {} content; run `git lfs pull`',
                            if(target = baseline.target, 'the same', 'other'))
            ELSE format('its content changed from SHA-256 {} to {}; {} only a Git LFS pointer, so the edit is not known',
                        baseline.target[:12], target[:12], if(is_pointer, 'it is', 'it was')) END AS message,
       if(became_pointer OR is_model, NULL, 'note') AS severity, [target] AS faults,
       if(became_pointer, 'became pointers in ', 'pointers changed in ') || source AS cause,
       if(became_pointer, '{n} file{s} replaced by Git LFS pointers in ', '{n} model file{s} in Git LFS changed in ')
           || source AS title
FROM judged;
