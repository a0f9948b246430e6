-- One row per series of benchmark times, with the precision that its variant, runtime or model names.
-- model: The model, without a precision at the end of its name.
-- precision: int8, int4, fp16, bf16 or fp32; NULL if nothing names one.
-- latency_s: Its newest value.
-- level_s: Median of the latest nights since the last shift.
CREATE VIEW latencies AS
SELECT regexp_replace(model, '[-_. ](u?int[48]|b?fp?16|fp32)$', '', 'i') AS model, device, runtime, variant, metric,
       replace(nullif(regexp_extract(lower(concat_ws(' ', variant, runtime, series.model)),
                                     'int[48]|bf16|fp16|fp32|float16|float32'), ''), 'float', 'fp') AS precision,
       last_value AS latency_s, level AS level_s, last_at, series_id
FROM series WHERE unit = 's' AND kind = 'benchmark';

-- One row per series and version of the runtime that it was measured on.
-- level: Median of its points on that version, in the series' unit.
-- points: How many those are.
CREATE VIEW version_levels AS
SELECT series_id, s.name, s.model, s.device, s.runtime, s.variant, s.metric, s.unit, s.higher_is_better,
       p.runtime_version, median(p.value) AS level, count(*) AS points, min(p.measured_at) AS first_at
FROM store.points p JOIN series s USING (series_id)
WHERE p.runtime_version IS NOT NULL
GROUP BY ALL;

-- One row per series that the last night says nothing about.
-- reason: Why not.
-- device_last_at: When its device last reported anything.
CREATE VIEW uncompared_series AS
SELECT name, device,
       CASE WHEN last_at::DATE < max(last_at) OVER (PARTITION BY source)::DATE
                 OR last_at < (SELECT arg_max(as_of, run_id) FROM store.runs) - INTERVAL 2 DAY THEN 'no new point'
            WHEN unit_jump_at IS NOT NULL THEN 'its unit is in doubt'
            WHEN NOT compared THEN 'too little history' END AS reason,
       last_at, max(last_at) OVER (PARTITION BY device) AS device_last_at, source, path, series_id
FROM series
QUALIFY reason IS NOT NULL;

-- How many times worse a later value is than an earlier one.
CREATE MACRO times_worse(earlier, later, higher_is_better) AS
if(earlier > 0 AND later > 0 AND higher_is_better IS NOT NULL, if(higher_is_better, earlier / later, later / earlier), NULL);
