-- When did each field of each format first appear, vanish or change its type?
-- params: field = "%"
SELECT format, field, event, before, after, min(version_at) AS first_at, arg_min(path, (version_at, path)) AS first_in,
       count(*) AS files
FROM field_events WHERE field LIKE $field GROUP BY ALL ORDER BY format, field, first_at, event;
