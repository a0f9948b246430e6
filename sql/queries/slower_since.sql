-- What got slower by more than its own noise, since the night before, a date, or a release of the runtime?
-- params: date = "", release = "", times_noise = 3
SELECT name, quantity(earlier, unit) AS before, quantity(last_value, unit) AS now,
       times_worse(earlier, last_value, higher_is_better) AS worse, noise, regressed AS confirmed
FROM series JOIN (
    SELECT series_id, arg_max(value, measured_at) AS earlier FROM points JOIN series USING (series_id)
    WHERE CASE WHEN $release <> '' THEN runtime_version = $release
               ELSE measured_at::DATE <= coalesce(nullif($date, '')::DATE, last_at::DATE - 1) END
    GROUP BY series_id
) USING (series_id)
WHERE worse > 1 + $times_noise * sqrt(2) * noise  -- both points have their noise
ORDER BY worse DESC, name;
