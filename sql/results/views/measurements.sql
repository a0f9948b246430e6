-- What tells the rows of one line apart.
CREATE MACRO store.row_hash(r) AS
md5(json_array(r.model, r.device, r.runtime, r.variant, r.metric, r.value, r.unit, r.measured_at, r.failure, r.host,
               r.runtime_version, r.extra));

-- The parts that hold the results of each content: its own, and those that it borrows from an earlier version.
CREATE VIEW store.result_parts AS
SELECT content_id, part_id, false AS is_borrowed FROM store.parts
UNION ALL
SELECT content_id, lender_id, true FROM store.parts JOIN store.borrowed_parts USING (part_id);

-- Every benchmark result and every profile's time per iteration, each under the version that brought it.
-- What a row does not state comes from its path. `versions` is a list of the versions wanted, or NULL for all.
CREATE MACRO store.stated_results(versions) AS TABLE
WITH new_parts AS (
    SELECT v.* REPLACE (coalesce(f.version_at, v.version_at) AS version_at), p.part_id, p.is_borrowed, f.held_line,
           store.family_of(v.lineage) AS family
    FROM store.timeline v JOIN store.folded f USING (version_id) JOIN store.result_parts p ON p.content_id = v.content_id
    ANTI JOIN store.result_parts old ON old.content_id = if(f.grew, f.previous_id, NULL) AND old.part_id = p.part_id
    WHERE versions IS NULL OR v.version_id IN (SELECT unnest(versions))
), stated AS (
    SELECT v.version_id, v.source, v.path, v.seq, v.kind, if(is_borrowed, NULL, r.line) AS line,
           -- A harness names a benchmark, not a model.
           NOT starts_with(v.format, 'measurements') AND v.model <> r.model AS is_benchmark_name,
           if(is_benchmark_name, v.model, coalesce(r.model, v.model, v.lineage)) AS model,
           coalesce(r.device, v.device) AS device, coalesce(r.runtime, v.runtime) AS runtime,
           nullif(concat_ws(',', v.labels, if(is_benchmark_name, 'benchmark=' || r.model, NULL)), '') AS outer_variant,
           r.variant AS own_variant, nullif(concat_ws(',', outer_variant, own_variant), '') AS variant, v.family,
           r.metric, r.value, r.unit, r.higher_is_better, coalesce(r.measured_at, v.version_at) AS measured_at,
           if(r.measured_at IS NULL, v.time_source, 'record') AS time_source, r.failure,
           coalesce(r.host, v.host) AS host, coalesce(r.runtime_version, v.runtime_version) AS runtime_version,
           r.extra, NULL AS profile_lineage
    FROM new_parts v
    JOIN store.measurement_rows r USING (part_id)
    LEFT JOIN (SELECT version_id, line, list(row_hash) AS hashes FROM store.carried_rows GROUP BY ALL) c
        ON c.version_id = v.version_id AND c.line IS NOT DISTINCT FROM r.line
    WHERE CASE WHEN c.hashes IS NULL THEN true ELSE NOT list_contains(c.hashes, store.row_hash(r)) END
      AND (is_borrowed OR (r.line = v.held_line) IS NOT true)
    UNION ALL BY NAME
    SELECT v.version_id, v.source, v.path, v.seq, v.kind, coalesce(v.model, p.model, v.lineage) AS model,
           coalesce(v.device, p.device) AS device, coalesce(v.runtime, p.framework) AS runtime,
           -- The time of a whole recording does not compare with that of one iteration.
           nullif(concat_ws(',', v.labels, if(store.is_uncounted(v.format, p.iterations), 'iterations=unknown', NULL)), '')
               AS variant,
           'iteration_time' AS metric, p.iteration_s AS value, 's' AS unit, false AS higher_is_better,
           v.version_at AS measured_at, v.time_source, v.host,
           coalesce(p.runtime_version, v.runtime_version) AS runtime_version, v.lineage AS profile_lineage
    FROM new_parts v JOIN store.profile_rows p USING (part_id)
    WHERE p.iteration_s > 0
), new_names AS (
    -- Maps, because DuckDB can answer wrongly when the right side of an outer join is filtered.
    SELECT map_from_entries(list((old_name, new_name)) FILTER (field = 'model')) AS models,
           map_from_entries(list((old_name, new_name)) FILTER (field = 'device')) AS devices,
           map_from_entries(list((old_name, new_name)) FILTER (field = 'runtime')) AS runtimes,
           map_from_entries(list((old_name, new_name)) FILTER (field = 'metric')) AS metrics
    FROM store.aliases
)
SELECT s.* EXCLUDE (is_benchmark_name) REPLACE (
           coalesce(models[s.model], s.model) AS model, coalesce(devices[s.device], s.device) AS device,
           coalesce(runtimes[s.runtime], s.runtime) AS runtime, coalesce(metrics[s.metric], s.metric) AS metric)
FROM stated s, new_names;

-- The same, with the labels that other files of its family have.
CREATE MACRO store.labelled_results(versions) AS TABLE
SELECT r.* EXCLUDE (outer_variant, own_variant, family) REPLACE (store.with_shared_labels(r, s.labels) AS variant),
       r.variant AS stated_variant
FROM store.stated_results(versions) r
LEFT JOIN store.shared_labels s ON s.family = r.family AND s.benchmark = store.benchmark_of(r);

-- The results of every version, with the identity of their series.
-- source: Name of the source.
-- path: The file that reported it.
-- line: Its line there.
-- version_id: The version of that file.
-- series_id: The series: model, device, runtime, variant, metric and unit, hashed.
-- time_source: Where the time came from: record, path, commit or run.
CREATE VIEW store.results AS
WITH without_context AS (
    SELECT r.* REPLACE (store.without_labels(r.variant, c.names) AS variant, coalesce(m.metric, r.metric) AS metric)
    FROM store.labelled_results(NULL::BIGINT[]) r
    LEFT JOIN store.context_labels c ON c.benchmark = store.benchmark_of(r)
    LEFT JOIN store.metric_spellings m ON m.benchmark = store.benchmark_of(r)
), told_apart AS (
    SELECT r.* REPLACE (store.with_file_label(r.variant, w.words, s) AS variant)
    FROM without_context r
    JOIN store.file_words w USING (version_id)
    LEFT JOIN store.split_series s ON s.benchmark = store.benchmark_of(r) AND s.variant IS NOT DISTINCT FROM r.variant
)
SELECT store.series_id(r) AS series_id, * EXCLUDE (profile_lineage, stated_variant) FROM told_apart r;

-- One row per benchmark value of every file, past versions and repeats included.
-- model: The model.
-- device: The device.
-- runtime: The runtime.
CREATE VIEW measurements AS
SELECT source, path, line, series_id, model, device, runtime, variant, metric, value, unit, higher_is_better,
       measured_at, time_source, host, runtime_version, extra::JSON AS extra, version_id
FROM store.results WHERE kind = 'benchmark' AND value IS NOT NULL;

-- One row per benchmark that failed instead of giving a value, past ones included.
-- model: The model.
-- device: The device.
-- runtime: The runtime.
CREATE VIEW failed_measurements AS
SELECT source, path, line, model, device, runtime, variant, metric, failure, measured_at, version_id
FROM store.results WHERE kind = 'benchmark' AND value IS NULL;
