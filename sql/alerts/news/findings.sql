-- For each of the incidents $ids and each check: how many findings there are, and the $most worst of them.
-- With $pooled, the incidents count as one, numbered 0, and each gives one finding before any gives a second.
-- The findings that $own names come first.
WITH members AS (
    -- Of an incident that has ended, the findings that it had last.
    FROM store.findings WHERE incident_id IN (SELECT unnest($ids::INTEGER[]))
    QUALIFY closed_run IS NOT DISTINCT FROM first(closed_run) OVER (
        PARTITION BY incident_id ORDER BY closed_run DESC NULLS FIRST)
), worsened AS (
    SELECT incident_id, min(run_id) AS news_run FROM store.incident_events WHERE untold
    GROUP BY incident_id HAVING bool_and(event = 'worsened')
), placed AS (
    SELECT *, if($pooled, 0, incident_id) AS pool, check_name || ' ' || key IN (SELECT unnest($own::VARCHAR[])) AS is_own,
           row_number() OVER (PARTITION BY check_name, incident_id ORDER BY size DESC, path, line, key) AS turn,
           -- A message about findings that joined must show those, even if the ones told before are worse.
           coalesce(first_run >= news_run, false) AS joined
    FROM members LEFT JOIN worsened USING (incident_id)
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY pool, check_name ORDER BY is_own DESC, if($pooled, turn, 0), joined DESC,
                                 store.gravity(severity) DESC, size DESC, path, line, key) AS rank
    FROM placed
)
SELECT pool, check_name, coalesce(any_value(c.title), check_name), arg_max(f.severity, store.gravity(f.severity)),
       any_value(c.advice), count(*) AS findings, count(DISTINCT f.path),
       list((details, incident_id, subject, message, f.path, line, v.commit, series_id) ORDER BY rank)
           FILTER ($most IS NULL OR rank <= $most)
FROM ranked f LEFT JOIN store.check_results c USING (check_name) LEFT JOIN store.versions v USING (version_id)
GROUP BY pool, check_name
-- Within an incident its slowdowns come first. Across incidents, checks go by size as incidents do.
ORDER BY max(store.gravity(f.severity)) DESC, bool_or(f.category = 'regression' AND NOT $pooled) DESC,
         coalesce(max(f.size) FILTER (f.category = 'regression' AND $pooled), 1 + log10(findings)) DESC, check_name;
