-- title: Weights are NaN or infinite
-- category: validation
-- severity: error
-- advice: Save the model again from a sound state. Infinities alone often come from a cast to float16 that overflowed.
-- reads: weights
WITH judged AS (
    -- A mask holds minus infinity on purpose, and so does a single number that is a bound or a fill value.
    SELECT *, nans > 0 AND NOT (elements = 1 AND infinities = 1)
              AND NOT (nans = minus_infinities AND (nans + zeros = elements OR name ILIKE '%mask%')) AS is_bad
    FROM tensors
), totals AS (
    SELECT version_id, count(*) FILTER (is_bad) AS bad, count(*) FILTER (nans IS NULL AND dtype <> 'string') AS unscanned,
           bool_and(nans = infinities) FILTER (is_bad) AS only_infinite,
           list(format('{} ({:,} of {:,})', name, nans, elements) ORDER BY nans DESC, name) FILTER (is_bad) AS names
    FROM judged GROUP BY version_id
)
SELECT version_id, 'weights' AS subject, CASE WHEN bad > 0 THEN true WHEN unscanned = 0 THEN false END AS failed,
       if(only_infinite, 'infinite values', 'NaN or infinite values') || ' in ' || counted(bad, 'tensor') AS what,
       if(bad > 0, what || ': ' || some_of(names, 3), 'some of its tensors could not be scanned') AS message,
       if(only_infinite, 'warning', NULL) AS severity, bad AS size, '{path} has ' || what AS title
FROM totals;
