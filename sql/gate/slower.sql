-- The check series_slower as the gate runs it: the nightly's rows, and the moves that the nightly would wait with.
-- reads: `nightly_rows`, which is that check's own query, and `moves`
FROM nightly_rows WHERE series_id NOT IN (
    SELECT series_id FROM moves WHERE effect = 'worse' OR (judged_as <> 'noisy' AND usual_noise IS NOT NULL))
UNION ALL BY NAME
SELECT series_id, version_id, line, name AS subject, 'level' AS key, true AS failed,
       concat(name, ': ', from_to(before, after, unit)) AS message,
       'made slower on ' || coalesce(store.platform(device, runtime), source) AS cause, last_at AS since,
       exp(step) AS size,
       json_object('before', before, 'after', after, 'unit', unit, 'noise', usual_noise, 'judged_as', judged_as) AS details
FROM moves WHERE effect = 'worse'
