-- The scorecard as it stood after a run: the newest point that had arrived by then, beside the file of that time.
CREATE MACRO scorecard_at(run) AS TABLE
SELECT f.model, f.precision, s.device, s.runtime, s.variant, s.metric, p.value, s.unit, s.higher_is_better, p.measured_at,
       f.model_path, f.stale, f.note, f.source AS model_source, s.name, s.kind, series_id
FROM store.series_files f
JOIN store.series s USING (series_id)
JOIN (SELECT series_id, arg_max(value, measured_at) AS value, max(measured_at) AS measured_at
      FROM store.points JOIN store.timeline USING (version_id) WHERE run_id <= run GROUP BY series_id) p USING (series_id)
WHERE from_run <= run AND coalesce(until_run > run, true);

-- One row per series: its newest result, beside the model's file that it measured. See also scorecard_at(run_id).
-- model: The model, as the inventory names it; else as the series does, less a precision.
-- value: The newest result, in unit; times are seconds.
-- measured_at: When it was measured, UTC.
-- model_source: Source of the model's file.
CREATE VIEW scorecard AS
SELECT f.model, f.precision, s.device, s.runtime, s.variant, s.metric, s.newest_value AS value, s.unit, s.higher_is_better,
       s.newest_at AS measured_at, f.model_path, f.stale, f.note, f.source AS model_source, s.name, s.kind, series_id
FROM store.series_files f JOIN store.series s USING (series_id)
WHERE until_run IS NULL;
