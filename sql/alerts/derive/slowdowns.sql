-- The standing findings about slower series, as `causes.Slowdown` takes them. A profile that names no device has
-- nothing to share, and keeps the incident of its own file.
-- Reads: store.findings, store.series.
SELECT f.rowid, incident_id, [coalesce(model, ''), coalesce(device, ''), coalesce(runtime, ''), metric],
       store.comparative(unit, true),
       since::DATE - DATE '1970-01-01',
       coalesce(try_cast(details ->> 'detected_at' AS TIMESTAMP)::DATE - since::DATE, 0),
       coalesce((details ->> 'pattern') = 'creep', false),
       coalesce((details ->> 'judged_as') = 'exact', false),
       coalesce(size, 'infinity'),
       -- A profile has no context of its own. It shares the suspects of the benchmark that got slower with it.
       if(check_name = 'series_slower', coalesce(details ->> '$.suspects[*]', []),
          list_sort(list_distinct(flatten(list(coalesce(details ->> '$.suspects[*]', [])) OVER (
              PARTITION BY model, device, since::DATE)))))
FROM store.findings f JOIN store.series USING (series_id)
WHERE closed_run IS NULL AND NOT accepted AND severity <> 'note' AND since IS NOT NULL
  AND (check_name = 'series_slower' OR (check_name = 'profile_slower' AND device IS NOT NULL))
ORDER BY since, name, series_id;
