-- title: A budget matches no series
-- category: coverage
-- severity: warning
-- advice: Compare the globs and the unit of the [[budget]] with `SELECT model, device, runtime, metric, unit FROM series`.
-- reads: any
SELECT budget AS subject, budget NOT IN (SELECT budget FROM store.budgeted) AS failed,
       format('the budget of {} matches no series in {}, so it guards nothing', budget, unit) AS message,
       'budgets that match nothing' AS cause, 'No series for {n} budget{s}' AS title
FROM store.budgets;
