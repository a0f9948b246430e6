-- Finds the labels that only change over time, such as a job's name. A reader makes a label of an unknown column when
-- that alone tells two rows apart, and a file with one night cannot show that the same values never come again.
-- reads: new_rows, which results.sql gives; store.stated_results()
-- writes: store.column_labels and context_labels; first_changed_day, if series change
SET VARIABLE versions = (SELECT coalesce(list(DISTINCT version_id), []) FROM new_rows WHERE variant IS NOT NULL);

-- Such a label is one whose column is also in `extra`; one that the config or the vocabulary names is not.
INSERT INTO store.column_labels BY NAME
WITH variants AS (
    SELECT version_id, store.benchmark_of(r) AS benchmark, variant, min(measured_at) AS first_at, max(measured_at) AS last_at,
           list_transform(json_keys(any_value(extra)), lambda name: store.column_key(name)) AS columns
    FROM store.stated_results(getvariable('versions')) r WHERE variant IS NOT NULL AND extra IS NOT NULL
    GROUP BY version_id, benchmark, variant
)
SELECT version_id, benchmark, label, min(first_at) AS first_at, max(last_at) AS last_at
FROM (SELECT *, unnest(store.labels_in(variant)) AS label FROM variants)
WHERE list_contains(columns, store.column_key(split_part(label, '=', 1)))
GROUP BY ALL;

-- Two nights could as well be two parts of one sweep over a setting, so it takes three.
CREATE OR REPLACE TEMP TABLE context_now AS
WITH labels AS (
    SELECT benchmark, label, min(first_at) AS first_at, max(last_at) AS last_at FROM store.column_labels GROUP BY ALL
), passing AS (
    SELECT benchmark, split_part(label, '=', 1) AS name FROM labels
    GROUP BY ALL HAVING bool_and(first_at = last_at) AND count(DISTINCT first_at::DATE) >= 3
)
SELECT benchmark, list(name ORDER BY name) AS names FROM passing GROUP BY benchmark;

UPDATE first_changed_day SET since = '-infinity'
WHERE EXISTS ((FROM context_now EXCEPT FROM store.context_labels) UNION ALL (FROM store.context_labels EXCEPT FROM context_now));
DELETE FROM store.context_labels;
INSERT INTO store.context_labels FROM context_now;

DROP TABLE context_now;
RESET VARIABLE versions;
