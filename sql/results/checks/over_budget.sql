-- title: A series is over its budget
-- category: regression
-- severity: warning
-- advice: Bring it back within the limit, or change the [[budget]] in the config.
-- reads: any
SELECT series_id, version_id, line, name AS subject, budget AS key,
       if(unit_jump_at IS NULL, if(bound = 'max', last_value > amount, last_value < amount), NULL) AS failed,
       CASE WHEN failed THEN format('{}: {} on {}, and its budget is at {} {}', name, quantity(last_value, unit),
                                    last_at::DATE, if(bound = 'max', 'most', 'least'), quantity(amount, unit))
            ELSE 'its unit has probably changed' END AS message,
       'budget ' || budget AS cause, '{n} series outside the budget of ' || budget AS title,
       if(last_value > 0 AND amount > 0, greatest(last_value / amount, amount / last_value), NULL) AS size,
       if(failed, json_object('after', last_value, 'limit', amount, 'unit', unit), NULL) AS details
FROM store.budgeted;
