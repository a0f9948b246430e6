-- title: A budget matches no series
-- category: coverage
-- severity: warning
-- advice: Compare the globs and the unit of the [[budget]] with `SELECT model, precision, device, runtime, metric, unit FROM scorecard`.
-- reads: any
SELECT budget AS subject, NOT coalesce(has_limit, false) AS failed,
       format('the budget of {} {}, so it guards nothing', budget,
              CASE WHEN has_limit IS NOT NULL THEN 'cannot be held: ' || reason
                   WHEN metric IN ('file_size', 'parameters', 'macs') THEN 'matches no model'
                   WHEN bound = 'within' THEN 'matches no series'
                   ELSE 'matches no series in ' || unit END) AS message,
       'budgets that match nothing' AS cause, 'No series for {n} budget{s}' AS title
FROM store.budgets
LEFT JOIN (SELECT budget, bool_or(amount IS NOT NULL AND value IS NOT NULL) AS has_limit, min(reason) AS reason
           FROM budgets GROUP BY budget) USING (budget);
