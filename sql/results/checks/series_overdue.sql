-- title: A series or a device has stopped reporting
-- category: coverage
-- severity: warning
-- advice: See whether its job still runs. Accept to retire it; it is watched again once it reports.
-- params: history_days = 30
-- reads: results
-- grows: quietly
WITH due AS (
    SELECT *, coalesce(device, source) AS reporter,
           bool_and(is_overdue IS NOT false) OVER device AND max(last_at) OVER device < last_at + INTERVAL 1 DAY AS is_silent
    FROM store.arrivals($as_of) WINDOW device AS (PARTITION BY device, if(device IS NULL, source, NULL))
), causes AS (
    -- Series that stop on one day on three devices, while those go on reporting, were dropped by the job.
    -- A finding keeps the cause that it was given, and so its incident.
    SELECT d.*, count(DISTINCT device) FILTER (is_overdue AND NOT is_silent) OVER same_day AS devices,
           coalesce(f.cause, if(devices >= 3 AND NOT is_silent, 'dropped in ' || d.source, 'silent ' || reporter)) AS cause
    FROM due d
    LEFT JOIN (FROM store.findings WHERE check_name = 'series_overdue' AND closed_run IS NULL AND severity <> 'note') f
        USING (series_id)
    WINDOW same_day AS (PARTITION BY d.source, last_at::DATE)
)
SELECT series_id, version_id, line, name AS subject, 'overdue' AS key, is_overdue AS failed,
       CASE WHEN failed THEN format('{}: last reported on {}, and was due every {}', name, greatest(last_at, failed_at)::DATE,
                                    if(cadence_s < 84600, format('{:.3g} hours', cadence_s / 3600),
                                       regexp_replace(counted(round(cadence_s / 86400), 'day'), '^1 ', '')))
            ELSE 'fewer than five regular points, and no cadence_days' END AS message,
       -- What had ended long before the audit first saw it is history, not an outage.
       if(epoch(seen_at - last_at) > cadence_s + $history_days * 86400, 'note', NULL) AS severity,
       cause, last_at AS since,
       CASE WHEN cause LIKE 'dropped in %' THEN '{n} series overdue on ' || counted(greatest(devices, 1), 'device')
            WHEN is_silent THEN reporter || ' has stopped reporting ({n} series)'
            ELSE '{n} series overdue on ' || reporter END AS title,
       if(failed, json_object('last_good_at', last_at), NULL) AS details
FROM causes;
