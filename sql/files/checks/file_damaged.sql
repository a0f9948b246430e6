-- title: A file is damaged
-- category: validation
-- severity: warning
-- advice: Mend or replace the file; the problems view lists every place.
-- reads: any
WITH worst AS (
    SELECT version_id, count(*) AS problems, count(*) FILTER (code = 'bad_line') AS bad_lines,
           first(p ORDER BY severity <> 'error', NOT partial, line) AS first,
           -- Without its figures and quoted values, a message names a kind of damage.
           list(DISTINCT code || ' ' || regexp_replace(message, '''[^'']*''|"[^"]*"|`[^`]*`|[0-9]+', '', 'g')) AS kinds
    FROM problems p WHERE severity <> 'note' AND code NOT IN ('lfs_pointer', 'dangerous_import') GROUP BY version_id
)
SELECT v.version_id, w.first.line, if(v.status = 'rejected', 'rejected', 'damaged') AS subject,
       w.problems IS NOT NULL AS failed,
       CASE WHEN v.status = 'rejected' THEN 'not read: '
            WHEN w.bad_lines > 1 THEN counted(w.bad_lines, 'bad line') || ', the first: '
            WHEN w.problems > 1 THEN counted(w.problems, 'problem') || ', the first: '
            ELSE '' END
           || concat(if(contains(w.first.message, w.first.companion || ' file'), NULL, 'in the ' || w.first.companion || ' file, '),
                     w.first.message) AS message,
       if(v.status = 'rejected' AND w.first.code <> 'being_written', 'error', NULL) AS severity,
       w.problems AS size, list_append(w.kinds, coalesce(w.first.text, '')) AS faults,
       CASE WHEN v.status = 'rejected' THEN v.path || ' cannot be read'
            WHEN v.status = 'partial' THEN v.path || ' was only partly read'
            ELSE v.path || ' has flaws' END AS title
FROM store.timeline v LEFT JOIN worst w USING (version_id)
WHERE v.is_current AND v.version_id NOT IN (SELECT version_id FROM store.pointers);
