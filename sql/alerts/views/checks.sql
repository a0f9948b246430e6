-- One row per check and suite: how many subjects it compared, of how many, and why not the rest.
CREATE VIEW checks AS
WITH results AS (
    SELECT *, if(run_id > (SELECT coalesce(max(run_id), 0) FROM store.runs
                           WHERE finished_at IS NOT NULL AND run_id < (SELECT max(run_id) FROM store.runs)),
                 first_sights, 0) AS unseen
    FROM store.check_results
)
SELECT * EXCLUDE (inputs, first_sights, unseen) REPLACE (
           compared - unseen AS compared,
           if(unseen > 0, list_prepend({reason: 'no earlier version', subjects: unseen}, not_compared), not_compared)
               AS not_compared)
FROM results;

-- One row per subject that the last run's "compared N of M" leaves out; the workloads of a new tuning log share one.
-- Files of unknown kind are only in `artifacts`.
-- reason: Why it was not compared.
CREATE VIEW uncompared AS
SELECT check_name, c.compares, u.source, u.path, u.subject, u.series_id, coalesce(u.reason, 'no earlier version') AS reason
FROM store.uncompared u JOIN checks c USING (check_name)
WHERE u.reason IS NOT NULL OR 'no earlier version' IN [each_one.reason FOR each_one IN c.not_compared];
