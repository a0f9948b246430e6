-- What each file says of each series and time from $since on, and whether it still says so.
-- A version that changed or dropped rows starts a new edition of its path, which corrects the earlier ones.
-- reads: new_versions and new_rows, which results.sql gives; store.folded, timeline, misdated_results, context_labels,
--   shared_labels, metric_spellings and labelled_results()
-- writes: store.restated_series
-- gives: the temporary table file_values, which has a row per series, time, path, edition and outcome
SET VARIABLE versions = (
    -- Shared labels come from `extra`, which new_rows lacks, so new versions that may get some are asked again.
    SELECT coalesce(list(version_id), []) FROM store.folded JOIN (SELECT version_id, lineage FROM store.timeline) USING (version_id)
    WHERE until_at >= $since::TIMESTAMP AND (version_id NOT IN (SELECT version_id FROM new_versions)
                                             OR store.family_of(lineage) IN (SELECT family FROM store.shared_labels))
);

CREATE OR REPLACE TEMP TABLE editions AS
SELECT version_id, source, path, from_at, sum((NOT adds_only)::INTEGER) OVER so_far AS edition,
       -- It covers times that earlier versions spoke of. One that is half written may yet get to the rest.
       NOT adds_only AND held_line IS NULL AND from_at <= max(until_at) OVER (so_far ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
           AS can_withdraw
FROM store.folded JOIN store.timeline USING (version_id)
WINDOW so_far AS (PARTITION BY source, path ORDER BY seq);

CREATE OR REPLACE TEMP TABLE file_values AS
WITH older_rows AS (
    SELECT r.* EXCLUDE (extra, stated_variant) REPLACE (if(m.stated_at IS NULL, r.measured_at, m.taken_at) AS measured_at)
    FROM store.labelled_results(getvariable('versions')) r
    LEFT JOIN store.misdated_results m
        ON m.version_id = r.version_id AND m.stated_at = r.measured_at
       AND m.series_id = store.series_id(struct_update(r, variant := r.stated_variant))
), newer_rows AS (
    FROM new_rows WHERE version_id NOT IN (SELECT unnest(getvariable('versions')))
), without_context AS (
    SELECT r.* REPLACE (store.without_labels(r.variant, c.names) AS variant, coalesce(m.metric, r.metric) AS metric)
    FROM (FROM newer_rows UNION ALL BY NAME FROM older_rows) r
    LEFT JOIN store.context_labels c ON c.benchmark = store.benchmark_of(r)
    LEFT JOIN store.metric_spellings m ON m.benchmark = store.benchmark_of(r)
    WHERE measured_at >= $since::TIMESTAMP
), medians AS (
    SELECT measured_at, source, path, edition, kind, model, device, runtime, variant, metric, unit, profile_lineage,
           value IS NULL AS is_failure, arg_min(failure, (seq, line)) FILTER (value IS NULL) AS failure,
           bool_or(higher_is_better) AS higher_is_better, median(value) AS value, count(*) AS results,
           arg_min(version_id, seq) AS version_id, min(seq) AS seq, min(line) AS line,
           max(runtime_version) AS runtime_version, max(host) AS host, bool_or(time_source = 'record') AS has_own_time
    FROM without_context JOIN (SELECT version_id, edition FROM editions) USING (version_id)
    GROUP BY ALL
)
SELECT *, lead(edition) OVER in_order IS NULL AS is_latest, false AS is_withdrawn,
       lag(value) OVER in_order AS replaced_value, lag(version_id) OVER in_order AS replaced_id,
       version_id IN (SELECT version_id FROM new_versions WHERE is_first_comparison) AS is_first_comparison
FROM (SELECT store.series_id(m) AS series_id, * FROM medians m)
WINDOW in_order AS (PARTITION BY series_id, measured_at, source, path, is_failure ORDER BY edition);

-- All rows of a new version are at hand only now, so later nights look its series up here.
DELETE FROM store.restated_series WHERE $since::TIMESTAMP = '-infinity';
INSERT INTO store.restated_series
SELECT version_id, series_id, min(measured_at), max(measured_at)
FROM file_values SEMI JOIN (FROM editions WHERE can_withdraw) USING (version_id)
WHERE $since::TIMESTAMP = '-infinity' OR version_id IN (SELECT version_id FROM new_versions)
GROUP BY ALL;

-- An edition withdraws what it no longer states, except what is older than all its rows. A series that lost its oldest
-- rows and gained newer ones has rolled on, however old the rows of other series are.
UPDATE file_values v SET is_withdrawn = true
FROM (
    WITH old AS (
        SELECT v.rowid AS row_id, v.series_id, v.measured_at, v.is_latest, e.version_id AS next_id, e.from_at,
               max(v.measured_at) OVER (PARTITION BY v.series_id, e.version_id) AS last_at
        FROM file_values v JOIN editions e ON e.source = v.source AND e.path = v.path AND e.edition = v.edition + 1
        WHERE e.can_withdraw
    )
    SELECT row_id FROM old
    ANTI JOIN store.restated_series new
        ON new.version_id = next_id AND new.series_id = old.series_id AND new.first_at > measured_at AND new.last_at > old.last_at
    WHERE is_latest AND measured_at >= from_at
) dropped
WHERE v.rowid = dropped.row_id;

DROP TABLE editions;
RESET VARIABLE versions;
