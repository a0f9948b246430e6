-- title: A tuning log probably changed its unit
-- category: format_drift
-- severity: warning
-- advice: TVM writes seconds; mend whatever wrote or converted the log, or accept if the new costs are true.
-- reads: tuning
-- baseline: tuning
-- grows: quietly
WITH logs AS (
    SELECT version_id, max(unit_factor) AS factor, count(ratio) AS compared,
           count(*) FILTER (pow(1000, store.thousands(ratio)) = unit_factor) AS jumped,
           format('about {:,} times {}', round(greatest(factor, 1 / factor))::BIGINT, if(factor > 1, 'larger', 'smaller')) AS jump
    FROM tuning_changes GROUP BY version_id
)
SELECT version_id, 'unit of costs' AS subject, if(compared > 0, factor IS NOT NULL, NULL) AS failed,
       if(failed, format('the costs of {} of {} are {}: probably a change of unit', jumped, counted(compared, 'workload'), jump),
          'no workload in common with an earlier version of the log') AS message,
       'unit of tuning logs ' || factor AS cause, '{n} tuning log{s} with costs ' || jump AS title,
       if(failed, json_object('ratio', factor), NULL) AS details
FROM logs;
