-- The names in a path: its folders and its file, without extensions.
CREATE MACRO store.names_in(path) AS
list_transform(string_split(lower(path), '/'), lambda part: regexp_replace(part, '(-symbol)?(\.[a-z][a-z0-9]*)*$', ''));

-- The context columns that changed between the last good and the first bad point, for a list of
-- {series_id, last_good_at, first_bad_at}. `is_routine`: the column also changed at each of the points before.
-- `is_telling`: it changed at none of them, and its value is short enough for a title.
CREATE MACRO store.changed_context(slowdowns) AS TABLE
WITH recent_points AS (
    SELECT p.*, row_number() OVER (PARTITION BY series_id ORDER BY measured_at DESC) AS age
    FROM (SELECT unnest(slowdowns, max_depth := 2)) w JOIN store.points p USING (series_id)
    WHERE measured_at = first_bad_at OR measured_at <= last_good_at
    QUALIFY age <= 6
), extras AS (
    -- Where many results share a line, the value tells them apart.
    SELECT series_id, age, arg_min(r.extra, (abs(r.value - p.value), r.extra)) AS extra
    FROM recent_points p
    JOIN store.version_parts v USING (version_id)
    JOIN store.measurement_rows r ON r.part_id = v.part_id AND r.line IS NOT DISTINCT FROM p.line
    WHERE r.extra IS NOT NULL AND r.value IS NOT NULL
    GROUP BY ALL
), cells AS (
    SELECT series_id, age, unnest(['runtime version', 'host', 'commit']) AS name,
           unnest([p.runtime_version, p.host, v.commit[:10]]) AS text
    FROM recent_points p JOIN store.timeline v USING (version_id)
    UNION ALL
    SELECT series_id, age, replace(field.fullkey[3:], '"', ''), regexp_replace(field.atom ->> '$', '\s+', ' ', 'g')[:60]
    FROM extras, json_tree(extra) field WHERE field.atom IS NOT NULL
), context_columns AS (
    SELECT series_id, name, max(text) FILTER (age = 2) AS old, max(text) FILTER (age = 1) AS new,
           list(text ORDER BY age) FILTER (age > 1) AS earlier
    FROM cells WHERE text IS NOT NULL GROUP BY ALL
)
SELECT series_id, name, old, new,
       -- With a single earlier point, only a fraction gives itself away as one more measurement.
       if(len(earlier) = 1, name <> 'runtime version' AND regexp_full_match(new, '-?[0-9]+\.[0-9]{2,}(e.*)?'),
          NOT list_bool_or([pair[1] = pair[2] FOR pair IN list_zip(earlier[:-2], earlier[2:])])) AS is_routine,
       NOT is_routine AND list_unique(earlier) = 1 AND len(new) <= 40
           -- Any number may differ between two points, so it takes more to put one in a title.
           AND (len(earlier) > 1 OR name = 'runtime version' OR TRY_CAST(new AS DOUBLE) IS NULL) AS is_telling
FROM context_columns WHERE old <> new;

-- What else changed when a series got worse, for the same list: `notes` are sentences, `suspects` end a title, and
-- `main_note` is the sentence about the first suspect.
CREATE MACRO store.changed_with(slowdowns) AS TABLE
WITH windows AS (
    SELECT w.series_id, w.last_good_at, w.first_bad_at, lower(s.model) AS model, lower(s.device) AS device, s.runtime
    FROM (SELECT unnest(slowdowns, max_depth := 2)) w JOIN store.series s USING (series_id)
), edits AS (
    SELECT kind, path, version_at, time_source, commit, lower(model) AS model, lower(device) AS device, runtime,
           content_id
    FROM store.timeline WHERE kind IN ('graph', 'tuning', 'catalog')
    QUALIFY content_id <> lag(content_id) OVER (PARTITION BY source, lineage ORDER BY seq)
), sentences AS (
    SELECT series_id, coalesce(list_position(['runtime version', 'host', 'commit'], name), 7) AS place,
           CASE WHEN name = 'commit' THEN format('The last good result came with commit {}, the first bad one with {}.', old, new)
                WHEN place < 3 THEN format('The {} went from {} to {}.', name, old, new)
                ELSE format('The column {} went from {} to {}.', name, old, new) END AS sentence,
           if(is_telling, format('with {} {}', name, new), NULL) AS suspect
    FROM store.changed_context(slowdowns)
    -- A range of commits or versions is worth knowing even where each night has its own.
    WHERE NOT is_routine OR name IN ('runtime version', 'commit')
    UNION ALL
    SELECT series_id, 3 + list_position(['graph', 'tuning', 'catalog'], kind),
           concat('The ', if(kind = 'tuning', 'tuning log', kind), ' ', path, ' changed on ', version_at::DATE,
                  ' (commit ' || commit[:10] || ')', '.'),
           'after an edit of ' || path
    FROM windows w
    -- A file that only a run dates may have changed at any time since the run before.
    JOIN edits e ON version_at > last_good_at AND version_at::DATE <= first_bad_at::DATE + (time_source = 'run')::INTEGER
    WHERE CASE kind
        WHEN 'graph' THEN coalesce(e.model = w.model, list_contains(store.names_in(path), w.model))
        WHEN 'tuning' THEN coalesce(e.device = w.device, true) AND coalesce(e.model = w.model, true)
            AND (e.device = w.device OR e.model = w.model OR contains(lower(path), w.device) OR contains(lower(path), w.model))
        -- An ncnn catalog cannot slow a result of ONNX Runtime. A runtime of another name may use any catalog.
        ELSE coalesce(e.runtime = w.runtime, nullif(regexp_extract(lower(w.runtime), 'ncnn|mxnet|onnx|tflite|openvino|tvm'), '')
                      = (SELECT any_value(framework) FROM store.parts p JOIN store.catalog_rows USING (part_id)
                         WHERE p.content_id = e.content_id), true) END
)
SELECT series_id, list(sentence ORDER BY place, sentence DESC)[:6] AS notes,
       (list(suspect ORDER BY place, sentence DESC) FILTER (suspect IS NOT NULL))[:6] AS suspects,
       first(sentence ORDER BY place, sentence DESC) FILTER (suspect IS NOT NULL) AS main_note
FROM sentences GROUP BY series_id;

-- For each benchmark that has regressed, a profile of its model and device from before the slowdown and a slower one
-- from after it.
CREATE VIEW store.spanning_profiles AS
WITH spans AS (
    SELECT s.series_id, p.path, p.version_id AS new_id, arg_max(old.version_id, old.seq) AS old_id,
           p.last_value / arg_max(t.iteration_s, old.seq) AS ratio, p.runtime = s.runtime AS same_runtime
    FROM store.profile_series p
    JOIN store.standings s ON s.model = p.model AND s.device IS NOT DISTINCT FROM p.device
    JOIN store.timeline old ON old.source = p.source AND old.lineage = p.lineage
    JOIN store.timed_profiles t ON t.version_id = old.version_id
    WHERE s.kind = 'benchmark' AND s.regressed AND p.unit_jump_at IS NULL
      AND old.version_at::DATE < s.first_bad_at::DATE AND p.last_at::DATE >= s.first_bad_at::DATE
    GROUP BY s.series_id, p.path, p.version_id, p.last_value, same_runtime
)
FROM spans WHERE ratio > 1.02
QUALIFY row_number() OVER (PARTITION BY series_id ORDER BY same_runtime DESC NULLS LAST, ratio DESC, path) = 1;
