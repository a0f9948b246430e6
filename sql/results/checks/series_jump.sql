-- title: A series that is too short to compare made a large jump
-- category: regression
-- severity: note
-- advice: Watch it: it alerts if the new level holds once the series has enough history.
-- params: threshold = 0.25
-- reads: benchmark
SELECT series_id, version_id, line, name AS subject, 'jump' AS key, jump > 1 + $threshold AS failed,
       CASE WHEN failed THEN format('{}: {} is {:.2f} times {} than before, but {} are too few to tell', name,
                                    quantity(last_value, unit), jump, store.comparative(unit, true), counted(nights, 'night'))
            ELSE 'no earlier value to divide by' END AS message,
       last_at AS since, jump AS size
FROM series
WHERE kind = 'benchmark' AND NOT compared AND unit_jump_at IS NULL AND higher_is_better IS NOT NULL
  AND series_id NOT IN (SELECT series_id FROM store.unit_jumps);
