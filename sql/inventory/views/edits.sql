-- Whether a point was measured before a version of its model's file came. A run knows that only to the day before.
CREATE MACRO store.is_before(measured_at, point, version) AS
CASE WHEN version.time_source = 'run' THEN point.run_id < version.run_id OR measured_at::DATE < version.version_at::DATE - 1
     ELSE measured_at::DATE < version.version_at::DATE AND (point.commit = version.commit) IS NOT true END;

-- A change of a result as people say it: 2.7 times faster, accuracy down 0.8 points.
CREATE MACRO store.effect(metric, earlier, later, unit, higher_is_better) AS
CASE WHEN store.comparative(unit, true) = 'slower' AND earlier > 0 AND later > 0 AND higher_is_better IS NOT NULL
         THEN concat(if(metric IN ('latency', 'throughput', 'iteration_time'), NULL, metric || ' '),
                     store.figure(greatest(later / earlier, earlier / later), 2), ' times ',
                     store.comparative(unit, (later < earlier) = higher_is_better))
     ELSE concat(metric, if(later > earlier, ' up ', ' down '),
                 if(unit = '%', store.figure(abs(later - earlier), 2) || ' points',
                    format('from {} to {}', quantity(earlier, unit), quantity(later, unit)))) END;

-- For a list of {old_id, new_id}, two versions of a model: how its precision and size changed, and its results with them.
CREATE MACRO store.edit_words(pairs) AS TABLE
WITH edits AS MATERIALIZED (
    SELECT DISTINCT pair.old_id, pair.new_id FROM (SELECT unnest(pairs) AS pair)
), sides AS MATERIALIZED (
    -- Weights that are larger than the lead file lie in other files.
    SELECT version_id, precision, size + if(weights_bytes > size, weights_bytes, 0) AS bytes
    FROM store.version_parts
    JOIN (SELECT part_id, weights_bytes FROM store.model_rows UNION ALL SELECT part_id, weights_bytes FROM store.checkpoint_rows)
        USING (part_id)
    LEFT JOIN store.precisions((SELECT list(old_id) || list(new_id) FROM edits)) USING (version_id)
    WHERE version_id IN (SELECT unnest([old_id, new_id]) FROM edits)
), versions AS (
    SELECT e.*, n.source, n.lineage, arg_min(v, v.seq) AS first_new, arg_max(v, v.seq) AS last_new
    FROM edits e JOIN store.timeline o ON o.version_id = e.old_id JOIN store.timeline n ON n.version_id = e.new_id
    JOIN (SELECT source, lineage, seq, time_source, run_id, version_at, commit FROM store.timeline) v
        ON v.source = n.source AND v.lineage = n.lineage AND v.seq > o.seq AND v.seq <= n.seq
    GROUP BY ALL
), measured AS (
    -- A result that is labelled fp32 before the edit and int8 after it is two series, and still one benchmark.
    SELECT old_id, new_id, s.device, s.runtime, s.metric, s.unit, s.higher_is_better, store.without_precision(s.variant) AS labels,
           arg_max(p.value, p.measured_at) FILTER (f.is_first_file AND store.is_before(p.measured_at, t, first_new)) AS before,
           arg_max(p.value, p.measured_at) FILTER (f.is_fresh AND NOT store.is_before(p.measured_at, t, last_new)) AS after,
           greatest(max(min_change), 3 * max(noise), if(store.comparative(s.unit, true) = 'slower', 0.1, 0.001)) AS least_change
    FROM versions
    JOIN (SELECT series_id, p.source, p.lineage, bool_or(until_run IS NULL AND NOT stale) AS is_fresh,
                 min(from_run) = min(min(from_run)) OVER (PARTITION BY series_id) AS is_first_file
          FROM store.series_files f JOIN store.places p ON p.source = f.source AND p.path = f.model_path
          GROUP BY series_id, p.source, p.lineage) f
        USING (source, lineage)
    JOIN store.series s USING (series_id)
    JOIN store.series_states USING (series_id)
    JOIN store.points p USING (series_id)
    JOIN (SELECT version_id, run_id, commit FROM store.timeline) t ON t.version_id = p.version_id
    GROUP BY old_id, new_id, s.device, s.runtime, s.metric, s.unit, s.higher_is_better, labels
), largest_effects AS (
    -- The largest change of each metric, so that ten devices do not crowd out the accuracy.
    SELECT old_id, new_id, unit <> 's' AS comes_later,
           concat(store.effect(metric, before, after, unit, higher_is_better),
                  if(store.comparative(unit, true) = 'slower', ' on ' || device, NULL)) AS text
    FROM measured WHERE abs(after - before) > least_change * abs(before)
    QUALIFY row_number() OVER (PARTITION BY old_id, new_id, metric ORDER BY abs(after / before - 1) DESC, device, labels) = 1
), effects AS (
    SELECT old_id, new_id, string_agg(text, '; ' ORDER BY comes_later, text) AS effects
    FROM (FROM largest_effects QUALIFY row_number() OVER (PARTITION BY old_id, new_id, comes_later ORDER BY text) <= 3)
    GROUP BY ALL
)
SELECT old_id, new_id, effects,
       CASE WHEN o.precision = n.precision THEN NULL
            WHEN o.precision SIMILAR TO '(fp|bf)(16|32|64)' AND n.precision NOT SIMILAR TO '(fp|bf)(16|32|64)'
                THEN 'quantized' || if(n.precision = 'packed', '', ' to ' || n.precision)
            ELSE format('converted from {} to {}', o.precision, n.precision) END AS conversion,
       if(abs(n.bytes - o.bytes) >= 0.05 * o.bytes AND greatest(o.bytes, n.bytes) >= 20000,
          quantity(o.bytes, 'bytes') || ' to ' || quantity(n.bytes, 'bytes'), NULL) AS sizes
FROM edits JOIN sides o ON o.version_id = old_id JOIN sides n ON n.version_id = new_id LEFT JOIN effects USING (old_id, new_id);
