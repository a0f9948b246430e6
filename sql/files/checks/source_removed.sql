-- title: A source is no longer audited
-- category: coverage
-- severity: warning
-- advice: Put it back in the config, or accept to retire it. Its files then leave the views, and their history stays.
-- params: days = 7
-- baseline: source
-- A run that names its zoos may leave a source out on purpose, so there it is only missed after some days.
SELECT source, source AS subject,
       CASE WHEN last_run = $run_id THEN false
            WHEN getvariable('audits_whole_config') OR epoch($as_of - r.as_of) > $days * 86400 THEN true END AS failed,
       if(failed, format('source {} was last audited on {}', source, r.as_of::DATE), 'not part of this run') AS message,
       'Source ' || source || ' is no longer audited' AS title
FROM store.sources LEFT JOIN store.runs r ON r.run_id = last_run;
