-- title: A model's licence changed
-- category: model_drift
-- severity: warning
-- advice: Check that you may still use the model as you do; then accept the change, or restore the earlier licence.
-- reads: any
-- baseline: license
WITH accepted AS (
    SELECT f.source, t.lineage, max(f.closed_run) AS accepted_run
    FROM store.findings f JOIN store.timeline t USING (version_id) WHERE f.accepted AND f.baseline = 'license' GROUP BY ALL
), states AS (
    -- A file that cannot be read has not lost the licence that it states inside.
    SELECT v.*, accepted_run FROM store.variants v LEFT JOIN accepted USING (source, lineage)
    WHERE is_newest
    QUALIFY status IN ('ok', 'partial')
         OR NOT bool_or(contains(license_statements::VARCHAR, ' in ' || path)) OVER (PARTITION BY source, lineage)
), earlier AS (
    SELECT source, lineage,
           coalesce(arg_max({keys: license_keys, stated: license_statements}, from_run) FILTER (from_run <= accepted_run),
                    arg_min({keys: license_keys, stated: license_statements}, from_run)) AS old
    FROM states GROUP BY ALL
), compared AS (
    SELECT *, license_keys <> old.keys AS failed,
           coalesce(nullif(array_to_string(old.stated, ' and '), ''), 'not stated') AS before,
           coalesce(nullif(array_to_string(license_statements, ' and '), ''), 'not stated') AS after,
           concat_ws(' ', 'licence', source, old.keys, license_keys) AS cause
    FROM states JOIN earlier USING (source, lineage) WHERE until_run IS NULL
)
SELECT version_id, 'licence' AS subject, failed, cause, license_keys AS faults,
       if(before = after, format('the wording of the licence {} changed', after),
          format('the licence is now {}; it was {}', after, before)) AS message,
       concat('The licence of ', if(count(DISTINCT model) OVER same = 1, model, counted(count(DISTINCT model) OVER same, 'model')),
              CASE WHEN license IS NULL THEN ' is no longer stated'
                   WHEN len(license_keys) = 1 AND before <> after THEN ' is now ' || license ELSE ' changed' END) AS title
FROM compared WINDOW same AS (PARTITION BY cause);
