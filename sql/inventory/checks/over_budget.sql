-- title: A series or a model's file is over its budget
-- category: regression
-- severity: warning
-- advice: Bring it back within the limit, or change the [[budget]] in the config.
-- reads: any
SELECT series_id, version_id, line, if(series_id IS NULL, metric, subject) AS subject, budget AS key, NOT kept AS failed,
       CASE WHEN failed THEN concat(
                if(series_id IS NULL, metric, b.subject), ': ', quantity(value, unit), ' on ' || measured_at::DATE,
                ', and its budget is at ', if(bound = 'max', 'most ', 'least '), quantity(amount, unit),
                ', since ' || reference || ' has ' || quantity(reference_value, unit))
            ELSE reason END AS message,
       'budget ' || budget AS cause,
       if(series_id IS NULL, '{n} model file{s}', '{n} series') || ' outside the budget of ' || budget AS title,
       if(value > 0 AND amount > 0, greatest(value / amount, amount / value), NULL) AS size,
       if(failed, json_object('after', value, 'limit', amount, 'unit', unit), NULL) AS details
FROM budgets b;
