-- title: A scheduled run did not take place
-- category: coverage
-- severity: warning
-- advice: See why the scheduler or its machine was down, or what killed the run. This run has caught up.
-- params: grace_minutes = 30
WITH scheduled_runs AS (
    -- A failed run sends its own mail. A killed run cannot, so it counts as missed.
    SELECT run_id, as_of, finished_at, next_due_at, lag(next_due_at) OVER (ORDER BY run_id) AS due_at
    FROM store.runs WHERE command = 'run' AND (status <> 'interrupted' OR run_id = $run_id)
)
SELECT 'run due ' || strftime(due_at, '%Y-%m-%d %H:%M') AS subject, subject AS cause, due_at AS since,
       epoch(as_of - due_at) > 60 * $grace_minutes AS failed,
       format('the run due at {} UTC did not take place, and there was none until {}',
              strftime(due_at, '%Y-%m-%d %H:%M'), strftime(as_of, '%Y-%m-%d %H:%M')) AS message,
       'The run due at ' || strftime(due_at, '%Y-%m-%d %H:%M') || ' UTC did not take place' AS title
FROM scheduled_runs
-- The finding stays until the next run is due, so that running twice changes nothing.
WHERE due_at IS NOT NULL
  AND (next_due_at > $as_of OR run_id > (SELECT max(run_id) FROM scheduled_runs WHERE finished_at IS NOT NULL));
