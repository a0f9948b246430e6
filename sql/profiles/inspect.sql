-- What `zooaudit inspect` says of a profile.
SELECT framework, device, (SELECT count(*) FROM profiles) AS operators, iterations, iteration_s, spread,
       (SELECT sum(total_s) FROM profiles) AS total_s,
       (SELECT map_from_entries(list((operator, seconds) ORDER BY seconds DESC, operator)[:8])
        FROM (SELECT coalesce(op_type, name) AS operator, sum(iteration_s) AS seconds FROM profiles GROUP BY ALL)
        WHERE seconds IS NOT NULL) AS costliest_s
FROM profile_totals;
