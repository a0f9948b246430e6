-- title: A source is gone or suddenly empty
-- category: coverage
-- severity: error
-- advice: Check its mount, address and credentials. Nothing was deleted from the warehouse.
SELECT source, source AS subject, source AS key, if(last_run = $run_id, trouble IS NOT NULL, NULL) AS failed,
       if(last_run = $run_id, format('source {} was not audited: {}', source, trouble), 'not part of this run') AS message,
       'Source ' || source || ' could not be audited' AS title
FROM sources;
