-- A reader makes a label of a column only in a file that needs it. This finds the labels that the other files of its
-- family must have too, so that a night on which one of two modes is missing does not start a third series.
-- reads: store.column_labels, context_labels and timeline
-- writes: store.shared_labels; first_changed_day, if series change
CREATE OR REPLACE TEMP TABLE shared_now AS
WITH labels AS (
    SELECT store.family_of(lineage) AS family, benchmark, split_part(label, '=', 1) AS name, label,
           min(first_at) < max(last_at) AS comes_again
    FROM store.column_labels JOIN (SELECT version_id, lineage FROM store.timeline) USING (version_id) GROUP BY ALL
), lasting AS (
    -- Until a value comes again, the column may be a job's name, whose other values must not each start a series.
    SELECT family, benchmark, name, if(bool_or(comes_again), NULL, list_sort(list(label))) AS only_these
    FROM labels ANTI JOIN (SELECT benchmark, unnest(names) AS name FROM store.context_labels) USING (benchmark, name)
    GROUP BY family, benchmark, name
)
SELECT family, benchmark, list_sort(list({name: name, only_these: only_these})) AS labels FROM lasting GROUP BY ALL;

UPDATE first_changed_day SET since = '-infinity'
WHERE EXISTS ((FROM shared_now EXCEPT FROM store.shared_labels) UNION ALL (FROM store.shared_labels EXCEPT FROM shared_now));
DELETE FROM store.shared_labels;
INSERT INTO store.shared_labels FROM shared_now;

DROP TABLE shared_now;
