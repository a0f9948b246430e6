-- One row per limit of the config and series or model file that it applies to.
-- subject: The series in a few words, or the file's path.
-- model: The model.
-- precision: Its precision.
-- metric: What is measured; file_size, parameters and macs come from the file.
-- value: The newest value, in unit; NULL if the file does not tell it.
-- unit: The unit: s for every time.
-- bound: max or min.
-- amount: The limit, in unit. For `within`, it follows from reference_value.
-- kept: The value is inside the limit; NULL if that cannot be told, and reason says why.
-- reason: Why it cannot be told.
-- reference: For `within`, the series or file that it is compared with.
-- reference_value: That one's newest value.
-- measured_at: When the value was measured, UTC; NULL for a file.
-- source: Source of the file that has the value.
-- path: That file.
-- version_id: Its version.
CREATE VIEW budgets AS
WITH subjects AS MATERIALIZED (
    SELECT s.name AS subject, f.model, s.model AS stated_model, f.precision, s.device, s.runtime, s.metric,
           store.without_precision(s.variant) AS labels, s.last_value AS value, s.unit, s.higher_is_better,
           s.last_at AS measured_at, if(s.unit_jump_at IS NULL, NULL, 'its unit has probably changed') AS doubt,
           series_id, s.source, s.path, s.line, s.version_id
    FROM store.standings s JOIN store.series_files f USING (series_id) WHERE f.until_run IS NULL
    UNION ALL BY NAME
    SELECT path AS subject, model, model AS stated_model, precision, framework,
           unnest(['file_size', 'parameters', 'macs']) AS metric, unnest([bytes, parameters, macs])::DOUBLE AS value,
           unnest(['bytes', 'count', 'count']) AS unit, false AS higher_is_better, source, path, version_id
    FROM store.variants WHERE until_run IS NULL AND is_newest AND status <> 'rejected'
), held AS (
    SELECT s.*, b.budget, b.bound, b.amount, b.of_precision, b.of_device, b.of_runtime
    FROM store.budgets b
    JOIN subjects s
      ON (b.bound = 'within' OR s.unit = b.unit) AND if(s.series_id IS NULL, s.metric = b.metric, s.metric GLOB b.metric)
     AND (coalesce(s.stated_model, '') GLOB b.model OR s.model GLOB b.model)
     AND coalesce(s.device, '') GLOB b.device AND coalesce(s.runtime, '') GLOB b.runtime
     AND lower(coalesce(s.precision, '')) GLOB coalesce(b.precision, '*')
), compared AS (
    -- Of several series the best counts. A file is held to the largest, since the others may be parts of the model.
    SELECT h.budget, h.subject, h.metric, h.series_id, h.version_id,
           first({subject: r.subject, value: r.value}
                 ORDER BY r.framework IS DISTINCT FROM h.framework,
                          if(r.higher_is_better OR r.series_id IS NULL, -r.value, r.value), r.subject) AS other
    FROM held h
    JOIN subjects r ON r.model = h.model AND r.metric = h.metric AND r.unit IS NOT DISTINCT FROM h.unit
                   AND r.labels IS NOT DISTINCT FROM h.labels AND (r.series_id IS NULL) = (h.series_id IS NULL)
    WHERE h.bound = 'within' AND r.value IS NOT NULL AND r.doubt IS NULL
      AND if(h.of_precision IS NULL, r.precision IS NOT DISTINCT FROM h.precision, lower(r.precision) GLOB h.of_precision)
      AND if(h.of_device IS NULL, r.device IS NOT DISTINCT FROM h.device, r.device GLOB h.of_device)
      AND if(h.of_runtime IS NULL, r.runtime IS NOT DISTINCT FROM h.runtime, r.runtime GLOB h.of_runtime)
    GROUP BY ALL
), limits AS (
    SELECT h.* REPLACE (
               CASE WHEN bound <> 'within' THEN bound WHEN higher_is_better THEN 'min' ELSE 'max' END AS bound,
               CASE WHEN bound <> 'within' THEN amount
                    WHEN higher_is_better THEN other.value - abs(other.value) * amount / 100
                    WHEN NOT higher_is_better THEN other.value + abs(other.value) * amount / 100 END AS amount),
           other.subject AS reference, other.value AS reference_value
    FROM held h
    LEFT JOIN compared c ON c.budget = h.budget AND c.subject = h.subject AND c.metric = h.metric
                        AND c.version_id = h.version_id AND c.series_id IS NOT DISTINCT FROM h.series_id
)
SELECT budget, subject, model, precision, device, runtime, metric, value, unit, bound, amount,
       CASE WHEN value IS NULL THEN 'its file does not tell'
            WHEN amount IS NOT NULL THEN doubt
            WHEN reference IS NULL THEN 'there is no variant to compare it with'
            ELSE 'it is not known which way is better' END AS reason,
       -- 79.2 is within 1% of 80, whatever the last bits of the product are.
       if(reason IS NULL, if(bound = 'max', value - amount, amount - value) <= 1e-12 * abs(amount), NULL) AS kept,
       reference, reference_value, measured_at, series_id, source, path, line, version_id
FROM limits;
