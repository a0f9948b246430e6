-- One row per time that a field appeared, vanished or changed its type between two versions of a lineage. The fields
-- of a first version appear with it. An upgrade of zooaudit that names fields differently adds no rows.
-- field: The field; (layout) for the version of the layout.
-- event: appeared, vanished or retyped.
-- before: Its type in the version before.
-- after: Its type in this version.
-- is_first: This is the first version of its lineage.
CREATE VIEW field_events AS
WITH types AS (
    SELECT content_id, name AS field, array_to_string(list_sort(list(DISTINCT type)), ' and ') AS type
    FROM store.field_rows JOIN store.parts USING (part_id) GROUP BY ALL
), steps AS (
    SELECT version_id, content_id, lag(content_id) OVER lineage AS old_id
    FROM store.timeline SEMI JOIN types USING (content_id)
    WINDOW lineage AS (PARTITION BY source, lineage ORDER BY seq)
    QUALIFY old_id IS NULL OR comparable_since = lag(comparable_since) OVER lineage OR format <> lag(format) OVER lineage
), compared AS (
    SELECT version_id, field, old_id IS NULL AS is_first,
           max(type) FILTER (NOT is_new) AS before, max(type) FILTER (is_new) AS after
    FROM (SELECT version_id, old_id, unnest([old_id, content_id]) AS content_id, unnest([false, true]) AS is_new FROM steps)
    JOIN types USING (content_id)
    GROUP BY ALL HAVING before IS DISTINCT FROM after
)
SELECT source, path, format, field,
       CASE WHEN before IS NULL THEN 'appeared' WHEN after IS NULL THEN 'vanished' ELSE 'retyped' END AS event,
       before, after, version_at, is_first, lineage, version_id
FROM compared JOIN store.timeline USING (version_id);
