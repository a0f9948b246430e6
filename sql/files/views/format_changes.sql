-- The fields of each content, and those of them that our schema does not know. The layout counts as one of those.
CREATE VIEW store.content_fields AS
SELECT content_id, list(DISTINCT (name, type)) AS fields,
       coalesce(list(DISTINCT (name, type)) FILTER (NOT known OR name = '(layout)'), []) AS unknown_fields
FROM store.field_rows JOIN store.parts USING (part_id)
GROUP BY content_id;

-- Which two versions of a lineage format drift compares. The newer is the head, or a later version that was rejected
-- for not fitting our schema. The older is the one with most fields among those that agree with the oldest.
CREATE VIEW store.format_pairs AS
WITH later_rejected AS (
    SELECT h.version_id AS head_id, arg_max(t, t.seq) AS later
    FROM store.heads h JOIN store.timeline t USING (source, lineage, format)
    WHERE t.is_current AND t.seq > h.seq
      AND t.version_id NOT IN (SELECT version_id FROM store.accepted_versions WHERE aspect = 'format')
      AND t.content_id IN (SELECT content_id FROM store.problem_rows JOIN store.parts USING (part_id)
                           WHERE code IN ('schema_violation', 'no_records'))
      AND t.content_id IN (SELECT content_id FROM store.content_fields)
    GROUP BY ALL
), candidates AS (
    SELECT head_id, version_id, content_id, seq, format, comparable_since FROM store.pasts WHERE aspect = 'format'
    UNION ALL
    SELECT version_id, version_id, content_id, seq, format, comparable_since
    FROM store.heads WHERE version_id IN (SELECT head_id FROM later_rejected)
), comparable AS (
    SELECT c.*, s.fields, s.unknown_fields, first(s.fields) OVER past AS anchor_fields, first(s.unknown_fields) OVER past AS anchor_unknown_fields
    FROM candidates c
    JOIN store.content_fields s USING (content_id)
    JOIN store.timeline h ON h.version_id = c.head_id
    WHERE h.format <> c.format OR h.comparable_since = c.comparable_since  -- an upgrade of a reader is not drift
    WINDOW past AS (PARTITION BY c.head_id ORDER BY c.seq)
)
SELECT coalesce(r.later.version_id, c.head_id) AS version_id, c.version_id AS baseline_id
FROM comparable c LEFT JOIN later_rejected r USING (head_id)
WHERE list_has_all(c.fields, c.anchor_fields) AND list_has_all(c.anchor_unknown_fields, c.unknown_fields)
QUALIFY row_number() OVER (PARTITION BY c.head_id ORDER BY len(c.fields) DESC, c.seq DESC) = 1;

-- One row per way in which a file's fields differ from its lineage's baseline.
-- change: appeared, vanished, renamed (probably), retyped, layout, or format.
-- field: The field; its new name if it was renamed.
-- before: Its type, name, layout or format in the baseline.
-- after: The same now.
-- known: Our schema lists the field.
CREATE VIEW format_changes AS
WITH pairs AS (
    SELECT p.version_id, n.content_id AS new_id, o.content_id AS old_id, o.format AS old_format, n.format AS new_format
    FROM store.format_pairs p
    JOIN store.timeline n USING (version_id) JOIN store.timeline o ON o.version_id = p.baseline_id
), compared AS (
    SELECT p.version_id, f.name AS field, bool_and(f.known) AS known,
           string_agg(DISTINCT f.type, ' and ' ORDER BY f.type) FILTER (NOT side.is_new) AS before,
           string_agg(DISTINCT f.type, ' and ' ORDER BY f.type) FILTER (side.is_new) AS after
    FROM pairs p, (VALUES (false), (true)) side (is_new)
    JOIN store.parts ON parts.content_id = if(side.is_new, p.new_id, p.old_id)
    JOIN store.field_rows f USING (part_id)
    WHERE p.old_format = p.new_format
    GROUP BY ALL HAVING before IS DISTINCT FROM after
), rename_candidates AS (
    SELECT version_id, g.field AS old_field, a.field, jaro_winkler_similarity(g.field, a.field) AS score,
           count(*) OVER (PARTITION BY version_id) AS choices
    FROM compared g JOIN compared a USING (version_id)
    WHERE g.after IS NULL AND a.before IS NULL AND g.before = a.after
), renames AS (  -- two names that are most similar to each other, or the only possible pair
    FROM rename_candidates WHERE score >= 0.6 OR choices = 1
    QUALIFY row_number() OVER (PARTITION BY version_id, field ORDER BY score DESC, old_field) = 1
        AND row_number() OVER (PARTITION BY version_id, old_field ORDER BY score DESC, field) = 1
), changes AS (
    SELECT version_id, 'format' AS change, NULL AS field, old_format AS before, new_format AS after, true AS known
    FROM pairs WHERE old_format <> new_format
    UNION ALL
    SELECT c.version_id,
           CASE WHEN c.field = '(layout)' THEN 'layout' WHEN r.field IS NOT NULL THEN 'renamed'
                WHEN c.before IS NULL THEN 'appeared' WHEN c.after IS NULL THEN 'vanished' ELSE 'retyped' END,
           c.field, coalesce(r.old_field, c.before), coalesce(r.field, c.after), c.known
    FROM compared c LEFT JOIN renames r USING (version_id, field)
    WHERE (c.version_id, c.field) NOT IN (SELECT (version_id, old_field) FROM renames)
)
SELECT v.source, v.path, v.format, c.change, c.field, c.before, c.after, c.known, v.version_id
FROM changes c JOIN store.timeline v USING (version_id);
