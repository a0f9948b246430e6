-- One row per file of benchmark results, which the suite `measurements` judges.
-- results: Rows that have a value.
-- failures: Rows that failed instead.
-- fastest_s: The shortest of its times; NULL if it has none.
-- slowest_s: The longest of its times; NULL for a page, which may well tell how long training took.
-- highest_accuracy: The highest accuracy that it gives in %.
-- first_year: Year of its oldest dated row; NULL if no row has a date.
-- days_ahead: Days from the run that first saw the file to its newest dated row; negative for the past.
-- undated_share: Share of its rows that have no date; NULL for a page, if none has one, or if it has under 20 rows.
-- kept_share: Its rows as a share of those of the version before, at most 1; NULL if that had under 100.
CREATE VIEW measurement_summaries AS
WITH parts AS (
    SELECT part_id, count(value) AS results, count(*) AS all_rows, count(measured_at) AS dated_rows,
           min(value) FILTER (unit = 's') AS fastest_s,
           max(value) FILTER (unit = 's') AS slowest_s, min(measured_at) AS first_at, max(measured_at) AS last_at
    FROM store.measurement_rows GROUP BY part_id
), accuracies AS (
    SELECT part_id, max(value) AS highest FROM store.measurement_rows
    WHERE unit = '%' AND regexp_matches(lower(metric), '^(acc|accuracy|top[-_ ]?[15])$') GROUP BY part_id
), volumes AS (
    SELECT version_id, lag(sum(all_rows)) OVER (PARTITION BY source, lineage ORDER BY seq) AS rows_before
    FROM store.timeline JOIN store.result_parts USING (content_id) JOIN parts USING (part_id)
    GROUP BY version_id, source, lineage, seq
)
SELECT source, path, sum(results)::BIGINT AS results, sum(all_rows - results)::BIGINT AS failures,
       min(fastest_s) AS fastest_s, max(slowest_s) FILTER (NOT is_page) AS slowest_s, max(highest) AS highest_accuracy,
       year(min(first_at)) AS first_year,
       date_diff('day', max(greatest(r.as_of, r.started_at)), max(last_at)) AS days_ahead,
       if(sum(dated_rows) FILTER (NOT is_page) > 0 AND sum(all_rows) >= 20, 1 - sum(dated_rows) / sum(all_rows), NULL) AS undated_share,
       if(max(rows_before) >= 100, least(sum(all_rows) / max(rows_before), 1), NULL) AS kept_share
FROM (SELECT *, format = 'measurements-page' AS is_page FROM store.timeline) v
JOIN store.result_parts USING (content_id)
JOIN parts USING (part_id)
JOIN volumes USING (version_id)
LEFT JOIN accuracies USING (part_id)
JOIN store.runs r USING (run_id)
WHERE is_current GROUP BY source, path;

-- One row per whole profile, which the suite `profiles` judges.
-- operators: Operators that it lists.
-- timed_share: The share of them that took any time; NULL if the profile holds no times.
CREATE VIEW profile_summaries AS
SELECT source, path, operators, p.iteration_s, p.spread, if(p.iteration_s IS NULL, NULL, timed / operators) AS timed_share
FROM store.version_parts v
JOIN store.profile_rows p USING (part_id)
JOIN (
    SELECT part_id, count(*) AS operators, count(*) FILTER (total_s > 0) AS timed FROM store.profile_op_rows GROUP BY part_id
) USING (part_id)
WHERE is_current AND is_usable;
