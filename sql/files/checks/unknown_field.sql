-- title: Files have a field that our schema does not know
-- category: format_drift
-- severity: note
-- advice: Nothing is lost: its values are in the extra column.
-- reads: any
SELECT arg_min(version_id, path) AS version_id, format || ' ' || name AS subject, subject AS key,
       NOT bool_and(known) AS failed,
       format('{} is kept but not understood, in {}', name,
              counted(count(DISTINCT version_id), replace(format, 'measurements', 'result') || ' file')) AS message
FROM fields
GROUP BY format, name;
