-- The names in a path: its folders and its file, without extensions.
CREATE MACRO store.names_in(path) AS
list_transform(string_split(lower(path), '/'), lambda part: regexp_replace(part, '(-symbol)?(\.[a-z][a-z0-9]*)*$', ''));

-- What else changed when a series got worse, as sentences, for a list of {series_id, last_good_at, first_bad_at}.
CREATE MACRO store.changed_with(slowdowns) AS TABLE
WITH windows AS (
    SELECT w.series_id, w.last_good_at, w.first_bad_at, lower(s.model) AS model, lower(s.device) AS device, s.runtime
    FROM (SELECT unnest(slowdowns, max_depth := 2)) w JOIN store.series s USING (series_id)
), ends AS (
    SELECT w.series_id, arg_min(context, measured_at) AS old, arg_max(context, measured_at) AS new
    FROM (SELECT series_id, unnest([last_good_at, first_bad_at]) AS measured_at FROM windows) w
    JOIN (SELECT series_id, measured_at, {runtime_version: p.runtime_version, host: p.host, commit: v.commit} AS context
          FROM store.points p JOIN store.timeline v USING (version_id)) USING (series_id, measured_at)
    GROUP BY ALL
), edits AS (
    SELECT kind, path, version_at, time_source, commit, lower(model) AS model, lower(device) AS device, runtime
    FROM store.timeline WHERE kind IN ('graph', 'tuning', 'catalog')
    QUALIFY content_id <> lag(content_id) OVER (PARTITION BY source, lineage ORDER BY seq)
), sentences AS (
    SELECT series_id, 0 AS place, unnest([
               'The runtime version went from ' || nullif(old.runtime_version, new.runtime_version) || ' to ' || new.runtime_version || '.',
               'The host went from ' || nullif(old.host, new.host) || ' to ' || new.host || '.',
               'The last good result came with commit ' || nullif(old.commit, new.commit)[:10]
                   || ', the first bad one with ' || new.commit[:10] || '.']) AS sentence
    FROM ends
    UNION ALL
    SELECT series_id, list_position(['graph', 'tuning', 'catalog'], kind),
           concat('The ', if(kind = 'tuning', 'tuning log', kind), ' ', path, ' changed on ', version_at::DATE,
                  ' (commit ' || commit[:10] || ')', '.')
    FROM windows w
    -- A file that only a run dates may have changed at any time since the run before.
    JOIN edits e ON version_at > last_good_at AND version_at::DATE <= first_bad_at::DATE + (time_source = 'run')::INTEGER
    WHERE CASE kind
        WHEN 'graph' THEN coalesce(e.model = w.model, list_contains(store.names_in(path), w.model))
        WHEN 'tuning' THEN coalesce(e.device = w.device, true) AND coalesce(e.model = w.model, true)
            AND (e.device = w.device OR e.model = w.model OR contains(lower(path), w.device) OR contains(lower(path), w.model))
        ELSE coalesce(e.runtime = w.runtime, true) END
)
SELECT series_id, list(sentence ORDER BY place, sentence DESC)[:6] AS notes
FROM sentences WHERE sentence IS NOT NULL GROUP BY series_id;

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
