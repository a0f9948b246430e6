-- title: A whole file's values jumped a thousand or a million times
-- category: format_drift
-- severity: warning
-- advice: Mend the unit in the file or with `unit` in [[artifact]]; accept if the new values are right. Until then they are not judged.
-- reads: results
-- baseline: unit
-- grows: quietly
WITH jumped AS (
    SELECT series_id, from_at, before, after, thousands,
           if(abs(thousands) = 1, 'a thousand', if(abs(thousands) = 2, 'a million', format('1e{}', 3 * abs(thousands))))
               || ' times ' || if(thousands > 0, 'larger', 'smaller') AS words
    FROM store.unit_changes
)
SELECT series_id, newest_version_id AS version_id, newest_line AS line, name AS subject, 'unit' AS key,
       thousands IS NOT NULL AS failed,
       format('{}: {} -> {} on {}; the whole file is about {}, so its unit has probably changed',
              name, quantity(before, unit), quantity(after, unit), from_at::DATE, words) AS message,
       'unit ' || words AS cause, 'Probable change of unit: {n} series about ' || words AS title, from_at AS since,
       if(failed, json_object('before', before, 'after', after, 'unit', unit, 'first_bad_at', from_at), NULL) AS details
FROM store.series LEFT JOIN jumped USING (series_id);
