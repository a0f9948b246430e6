-- title: An AutoTVM log has a layout that TVM no longer reads
-- category: conformance
-- severity: warning
-- advice: Convert the log to layout 0.2, or tune again.
-- reads: tuning
WITH logs AS (
    SELECT version_id, source, path, bool_or(type = '0.1') AS is_old
    FROM fields WHERE format = 'autotvm' AND name = '(layout)' GROUP BY ALL
)
SELECT version_id, 'layout 0.1' AS subject,
       try_cast(string_split(regexp_extract(target_runtime, '(?i)^tvm v?(\d+\.\d+)', 1), '.') AS INTEGER[]) AS release,
       is_old AND (release[2] IS NULL OR release >= [0, 7]) AS failed,
       if(release[2] IS NULL, 'note', NULL) AS severity,
       if(release[2] IS NULL, 'TVM 0.7 and later skip', target_runtime || ' skips')
           || ' its records of layout 0.1, and the model then compiles untuned' AS message,
       'skipped by ' || target_runtime AS cause, '{n} AutoTVM log{s} that ' || target_runtime || ' skips' AS title
FROM logs JOIN store.places USING (source, path);
